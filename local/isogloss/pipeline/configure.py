"""A run's recipe, corpora and settings: those that its workdir remembers, under those that the call names."""

import io
import json
import logging
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from isogloss.corpora.recipes import find_recipe, short_name
from isogloss.errors import IsoglossError
from isogloss.pipeline.memory import FORMAT_VERSION, MEMORY_FILE, Memory, read_memory
from isogloss.pipeline.settings import Settings, all_settings
from isogloss.runtime.text import write_json, write_text
from isogloss.settings import KeyPath
from isogloss.settings.conf import RECIPE_SECTIONS, Conf, flattened, nested
from isogloss.steps.stamps import with_new_paths

_ENCODERS = ("embed.encoder", "recognizer.encoder", "quinphones.encoder")
_MAY_BE_PATHS = (
    *(*_ENCODERS, "g2p.dictionary", "g2p.model", "g2p.phone_map"),
    *("recognize.model", "recognize.phone_map", "recognize.scoring_map", "align.mfa_model", "probe.questions"),
    *("align.phone_maps", "quinphones.map_encoders"),
)
# These mean what they say, even beside a file of that name.
_KEYWORDS = ("corpus", "train", "cmudict")
_CORPORA = ("corpus", "standard_corpus")

log = logging.getLogger(__name__)

type _Flat = dict[KeyPath, object]


class Run(NamedTuple):
    memory: Memory
    settings: Settings
    named: list[str]
    """The settings that the command line names, such as embed.encoder."""
    is_old_or_moved: bool

    def write(self, folder: Path) -> None:
        write_json(folder / MEMORY_FILE.name, self.memory)
        text, yaml = io.StringIO(), YAML(typ="safe", pure=True)
        yaml.sort_base_mapping_type_on_output, yaml.default_flow_style, yaml.width = False, None, 120  # type: ignore[assignment]
        yaml.dump(self.settings.model_dump(mode="json"), text)
        write_text(folder / "run.yaml", f"# Written by each run. Change it with --set or --conf.\n{text.getvalue()}")

    @property
    def corpus_problem(self) -> str:
        """What would stop stage 1."""
        recipe, corpus, standard = self.memory["recipe"], self.memory["corpus"], self.memory["standard_corpus"]
        if not corpus and not (find_recipe(recipe) / "local" / "download.sh").exists():
            return f"the recipe {Path(recipe).name} cannot fetch its corpus. Give --corpus DIR. {self.settings.access}"
        for option, folder in {"corpus": corpus, "standard-corpus": standard}.items():
            if folder and not Path(folder).is_dir():
                return f"the {option.replace('-', ' ')} {folder} is not a folder. Correct --{option}."
        return ""


def resolve(options: Namespace) -> Run:
    """Writes nothing."""
    workdir = Path(options.workdir or find_recipe(options.recipe or "demo")).expanduser().resolve()
    stored = read_memory(workdir)
    last = stored and with_new_paths(stored, stored["workdir"], str(workdir))
    recipe = find_recipe(options.recipe or (last["recipe"] if last else "demo"))
    kept = _kept(last, recipe, options.unset) if last else {}
    corpora = {name: _corpus(getattr(options, name) or kept.get((f"--{name}",)), workdir) for name in _CORPORA}

    (conf := Conf()).add_recipe(recipe)
    conf.given.clear()
    conf.add(nested({k: v for k, v in kept.items() if not k[0].startswith("--")}), str(workdir / MEMORY_FILE))
    remembered, conf.given = conf.given, set()
    named = _add_options(conf, options, recipe) + [f"{name}_folder" for name in _CORPORA if getattr(options, name)]
    changed = conf.given | {(f"--{name}",) for name in ("recipe", *_CORPORA) if getattr(options, name)}
    given = remembered | conf.given
    values = dict(flattened(all_settings(conf).model_dump(mode="json")))
    for key in _MAY_BE_PATHS:
        conf.set(key, _absolute(values[tuple(key.split("."))]), "the settings")
    settings = all_settings(conf)

    if used := [_as_option(key, value) for key, value in kept.items() if key not in changed]:
        log.info("As before in this workdir (--unset drops one): %s", " ".join(used))
    memory = Memory(
        format_version=FORMAT_VERSION,
        workdir=str(workdir),
        recipe=short_name(recipe),
        corpus=corpora["corpus"],
        standard_corpus=corpora["standard_corpus"],
        settings=nested({k: v for k, v in flattened(settings.model_dump(mode="json")) if k in given}),
    )
    return Run(
        memory,
        settings,
        named,
        bool(stored and (stored["format_version"], stored["workdir"]) != (FORMAT_VERSION, str(workdir))),
    )


def _kept(last: Memory, recipe: Path, unset: list[str]) -> _Flat:
    """What is remembered and not dropped. The keys of the recipe and the corpora are their options."""
    options = {"recipe": last["recipe"], "corpus": last["corpus"], "standard_corpus": last["standard_corpus"]}
    kept: _Flat = {(f"--{name}",): value for name, value in options.items() if value}
    kept |= flattened(last["settings"])
    if short_name(recipe) != last["recipe"] and (gone := [key for key in kept if key[0] in RECIPE_SECTIONS]):
        log.warning("Forgot %s, which belonged to the recipe %s", ", ".join(map(".".join, gone)), last["recipe"])
        kept = {key: value for key, value in kept.items() if key not in gone}
    for name in unset:
        groups = {"encoder": [*_ENCODERS, "quinphones.map_encoders"], "all": list(last["settings"])}
        groups |= {one: [f"--{one}"] for one in _CORPORA}
        starts = [tuple(one.split(".")) for one in groups.get(name.replace("-", "_"), [name])]
        if not (gone := [key for key in kept if any(key[: len(start)] == start for start in starts)]):
            log.warning("--unset %s drops nothing, since this workdir does not remember it", name)
        kept = {key: value for key, value in kept.items() if key not in gone}
    return kept


def _add_options(conf: Conf, options: Namespace, recipe: Path) -> list[str]:
    if options.conf:
        conf.add_file(_find_conf(options.conf, recipe))
    named = [assignment.partition("=")[0] for assignment in options.set]
    for assignment in options.set:
        conf.assign(assignment)
    for key, option in {"analyses": "analyses", **dict.fromkeys(_ENCODERS, "encoder")}.items():
        if value := getattr(options, option):
            conf.set(key, value, f"--{option}")
            named.append(key)
    if options.encoder:
        conf.set("quinphones.map_encoders", [], "--encoder")
    return named


def _as_option(key: KeyPath, value: object) -> str:
    if key[0].startswith("--"):
        return f"{key[0].replace('_', '-')} {value}"
    return f"{'.'.join(key)}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"


def _absolute(value: object) -> object:
    """Jobs run in the workdir, where a relative path would mean something else."""
    if isinstance(value, list):
        return list(map(_absolute, value))
    is_path = isinstance(value, str) and value and value not in _KEYWORDS and Path(value).expanduser().exists()
    return str(Path(str(value)).expanduser().resolve()) if is_path else value


def _find_conf(name: str, recipe: Path) -> Path:
    for path in (Path(name).expanduser(), recipe / "conf" / f"{name}.yaml", recipe / name):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in recipe.glob("conf/*.yaml")))
    raise IsoglossError(f"no conf {name}. Give --conf a YAML file, or one of: {known}")


def _corpus(given: object, workdir: Path) -> str | None:
    if not given:
        return None
    corpus = Path(str(given)).expanduser().resolve()
    if workdir.is_relative_to(corpus) or any(corpus.is_relative_to(workdir / part) for part in ("data", "exp")):
        raise IsoglossError(f"the run would write into the corpus {corpus}. Give another --workdir.")
    return str(corpus)
