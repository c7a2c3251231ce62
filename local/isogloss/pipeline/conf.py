"""Layered settings: conf/, then the recipe's YAML, then the user's, then the command line."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap

from isogloss import ROOT
from isogloss.align.settings import AlignSettings
from isogloss.corpora.settings import DataSettings
from isogloss.did.settings import (
    BottleneckSettings,
    ChannelSettings,
    DidSettings,
    FeatureSettings,
    FhvaeSettings,
    IvectorSettings,
)
from isogloss.encoders.settings import EmbedSettings
from isogloss.errors import IsoglossError
from isogloss.landscape.settings import LandscapeSettings
from isogloss.mismatch.settings import MismatchSettings
from isogloss.phones.settings import G2pSettings
from isogloss.probe.settings import ProbeSettings, QuinphoneSettings
from isogloss.recognizer.settings import RecognizerSettings, RecognizeSettings
from isogloss.report.settings import ReportSettings
from isogloss.runtime.text import read_text
from isogloss.settings import KeyPath, Listed, Section, validated

_STAGE_SECTIONS = (
    "data",
    "embed",
    "landscape",
    "g2p",
    "recognizer",
    "recognize",
    "mismatch",
    "align",
    "quinphones",
    "probe",
    "channel",
    "features",
    "fhvae",
    "bottleneck",
    "ivectors",
    "did",
    "report",
)
# A recipe's default.yaml decides which keys these hold.
_RECIPE_SECTIONS = ("download", "corpus")
_LARGEST_FILE = 1 << 20


class Settings(Section):
    title: str
    analyses: Listed[Literal["landscape", "mismatch", "probe", "did"]]
    seed: NonNegativeInt
    synthetic: bool
    keep_decoded: bool
    access: str
    download: dict[str, Any]
    corpus: dict[str, Any]
    data: DataSettings
    embed: EmbedSettings
    landscape: LandscapeSettings
    g2p: G2pSettings
    recognizer: RecognizerSettings
    recognize: RecognizeSettings
    mismatch: MismatchSettings
    align: AlignSettings
    quinphones: QuinphoneSettings
    probe: ProbeSettings
    channel: ChannelSettings
    features: FeatureSettings
    fhvae: FhvaeSettings
    bottleneck: BottleneckSettings
    ivectors: IvectorSettings
    did: DidSettings
    report: ReportSettings


class Conf:
    """Remembers where each value was written, so that an error can name the place."""

    def __init__(self, assignments: Iterable[str] = ()) -> None:
        self._values: dict[str, Any] = {name: {} for name in (*_STAGE_SECTIONS, *_RECIPE_SECTIONS)}
        self._origins: dict[KeyPath, str] = {}
        for name, prefix in {"run": (), **{name: (name,) for name in _STAGE_SECTIONS}}.items():
            path = ROOT / "conf" / f"{name}.yaml"
            self._merge(read_yaml(path), prefix, str(path), open_sections=None)
        for assignment in assignments:
            self.assign(assignment)

    def add_file(self, path: Path, defines_recipe: bool = False) -> None:
        self._merge(read_yaml(path), (), str(path), _RECIPE_SECTIONS if defines_recipe else ())

    def set(self, key: str, value: object, origin: str) -> None:
        *sections, name = key.split(".")
        nested: dict[str, Any] = {name: value}
        for section in reversed(sections):
            nested = {section: nested}
        self._merge(nested, (), origin, open_sections=())

    def assign(self, assignment: str) -> None:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise IsoglossError(f"--set {assignment}: write KEY=VALUE, such as embed.layers=8.")
        self.set(key, _parse(value, "--set"), "--set")

    def resolve(self) -> Settings:
        return validated(Settings, self._values, lambda path: self._origins.get(path, "the settings"))

    def _merge(self, new: Mapping[Any, Any], prefix: KeyPath, source: str, open_sections: KeyPath | None) -> None:
        """Only `open_sections` may gain keys. None opens all."""
        known = self._values
        for section in prefix:
            known = known[section]
        for key, value in new.items():
            path, line = (*prefix, str(key)), _line_of(new, key)
            origin = self._origins[path] = f"{source}:{line}" if line else source
            if key not in known and open_sections is not None and not (prefix and prefix[0] in open_sections):
                close = difflib.get_close_matches(str(key).lower(), known, n=1)
                remedy = f"Did you mean {close[0]}?" if close else f"The keys there are: {', '.join(known) or 'none'}."
                raise IsoglossError(f"{origin}: unknown setting {'.'.join(path)}. {remedy}")
            if isinstance(known.setdefault(str(key), {} if isinstance(value, Mapping) else None), dict):
                if not isinstance(value, Mapping | None):
                    raise IsoglossError(f"{origin}: {'.'.join(path)} is a section. Put `key: value` lines under it.")
                self._merge(value or {}, path, source, open_sections)
            else:
                known[str(key)] = value


def _line_of(mapping: Mapping[Any, Any], key: object) -> int | None:
    place = (mapping.lc.data or {}).get(key) if isinstance(mapping, CommentedMap) else None
    return place[0] + 1 if place else None


def read_yaml(path: Path) -> Mapping[Any, Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise IsoglossError(f"{path} is over 1 MB, too large for settings. Give a YAML file of overrides.")
    content = _parse(read_text(path), str(path))
    if not isinstance(content, Mapping | None):
        raise IsoglossError(
            f"{path}:1: settings are `key: value` lines, with a space after the colon. Correct the file."
        )
    return content or {}


def _parse(text: str, source: str) -> Any:
    try:
        return YAML().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).split("\n")[0]
        raise IsoglossError(f"{place}: not valid YAML ({problem}). Correct it; indent with spaces.") from error
