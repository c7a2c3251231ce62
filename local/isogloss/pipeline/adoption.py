"""Bringing a workdir that has moved, or that has stamps of format 1, up to date. No result changes."""

import logging
from pathlib import Path

from isogloss.corpora.recipes import find_recipe
from isogloss.pipeline.memory import MEMORY_FILE, Memory, read_memory
from isogloss.runtime.code import code_digest
from isogloss.runtime.text import read_json, write_json
from isogloss.steps.stamps import Stamp, read_stamp, relocate, stamp_files

log = logging.getLogger(__name__)


def adopt(workdir: Path) -> None:
    """It is safe to do again after a crash."""
    if not (memory := read_memory(workdir)):
        return
    if memory["format_version"] == 1:
        for path in _stamps_in(workdir):
            if read_json(path)["format_version"] == 1 and (stamp := read_stamp(path)):
                _upgrade(stamp, path, workdir, memory)
    if memory["workdir"] != str(workdir):
        log.info("This workdir was at %s. Its scp files now point here", memory["workdir"])
        relocate(_stamps_in(workdir), memory["workdir"], str(workdir))


def _stamps_in(workdir: Path) -> list[Path]:
    folders = [workdir / "downloads", workdir / "data"]
    for top in ("dump", "exp"):
        for folder, inner, _ in (workdir / top).walk(follow_symlinks=True):
            inner[:] = [name for name in inner if not name.startswith(".") and name not in ("audio", "textgrids")]
            folders.append(folder)
    return [path for folder in folders for path in stamp_files(folder)]


def _upgrade(stamp: Stamp, path: Path, workdir: Path, memory: Memory) -> None:
    """Some stages were one step then, and are several now. Each gets its part of the stamp."""
    stamp["provenance"]["recipe"] = Path(memory["recipe"]).name
    stamp["provenance"]["synthetic"] = read_json(workdir / MEMORY_FILE)["settings"]["synthetic"]
    if path.name == ".download.json" and Path(memory["recipe"]).name == memory["recipe"]:
        # A corpus is not fetched again for an upgrade.
        stamp["fingerprint"]["code"] = code_digest([find_recipe(memory["recipe"]) / "local" / "download.sh"])
    parts: dict[Path, Stamp] = {}
    for name, written in stamp["files"].items():
        folder, step = _new_owner(path.stem[1:], Path(name))
        part = parts.setdefault(path.parent / folder / f".{step}.json", {**stamp, "files": {}})
        part["folder"] = str((path.parent / folder).resolve())
        part["files"][str(Path(name).relative_to(folder))] = written
    # The old stamp goes last.
    for place in sorted(parts, key=lambda place: place == path):
        write_json(place, parts[place])
    if path not in parts:
        path.unlink()


def _new_owner(stage: str, file: Path) -> tuple[str, str]:
    """The subfolder and the name of the step that now writes a stage's file."""
    match stage, file.parts:
        case "channel_embed", _:
            return "", "embed"
        case "recognize" | "channel_phones", ["analysis" | "test" | "data" as folder, *_]:
            return folder, "recognize"
        case "fhvae" | "bottleneck" | "ivectors", [top, *_] if top != "model":
            return "", "extract"
        case "train_did", ["curves", _, system, *_] | [_, system, *_]:
            return "", f"train_did.{system}"
    return "", stage
