"""What a workdir remembers, in exp/run.json: its recipe, its corpora, and the settings that were given for it."""

from pathlib import Path
from typing import TypedDict

from isogloss import ROOT
from isogloss.corpora.recipes import short_name
from isogloss.errors import IsoglossError
from isogloss.pipeline.settings import all_settings
from isogloss.runtime.provenance import Values
from isogloss.runtime.text import read_json, read_record
from isogloss.settings.conf import Conf, flattened, nested

FORMAT_VERSION = 2
MEMORY_FILE = Path("exp/run.json")


class Memory(TypedDict):
    format_version: int
    """Of the stored file."""
    workdir: str
    recipe: str
    corpus: str | None
    standard_corpus: str | None
    settings: Values
    """Only those that were given."""


def read_memory(workdir: Path) -> Memory | None:
    if not (path := workdir / MEMORY_FILE).exists():
        return None
    memory = read_record(path, Memory)
    if read_json(path).get("format_version") not in (1, FORMAT_VERSION):
        raise IsoglossError(f"{path} was written by a newer isogloss. Upgrade, or use another folder.")
    return _from_format_1(memory) if memory["format_version"] == 1 else memory


def _from_format_1(memory: Memory) -> Memory:
    """It holds the recipe's path and all settings. Those that differ from the recipe's were given."""
    stored, conf = Path(memory["recipe"]), Conf()
    # That release's copy of a shipped recipe calls modules that are gone, so today's takes its place.
    came_with_it = stored.parent.name == "egs" and (not stored.exists() or (stored.parents[1] / "utils").exists())
    conf.add_recipe(recipe := shipped if came_with_it and (shipped := ROOT / "egs" / stored.name).exists() else stored)
    defaults = dict(flattened(all_settings(conf).model_dump(mode="json")))
    given = {key: value for key, value in flattened(memory["settings"]) if defaults.get(key, ...) != value}
    return memory | {"recipe": short_name(recipe), "settings": nested(given)}
