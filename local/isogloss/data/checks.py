"""Whether a data dir is sound. Nothing here opens audio."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from isogloss.data.datadir import INVERSES, PARTIAL_FILES, DataDir, Key, Segment
from isogloss.data.tables import locate, numbered_rows, read_table
from isogloss.errors import raise_problems

_FIX = "Run utils/fix_data_dir.sh."
_RESERVED_WORD = re.compile(r"(?<!\S)(<s>|</s>|#0)(?!\S)")


def _is_one_word(value: str) -> bool:
    return len(value.split()) == 1


def _is_duration(value: str) -> bool:
    return 0 < float(value) < math.inf


def _is_place(value: str) -> bool:
    latitude, longitude = map(float, value.split() or (0, 0))
    return abs(latitude) <= 90 and abs(longitude) <= 180


# Each test may also raise ValueError.
_VALUE_RULES: dict[str, tuple[Callable[[str], object], str]] = {
    "utt2spk": (_is_one_word, "one speaker id, without spaces"),
    "utt2lang": (_is_one_word, "one variety, without spaces"),
    "utt2accent": (_is_one_word, "one variety, without spaces"),
    "utt2split": (lambda value: value in ("train", "dev", "test"), "train, dev or test"),
    "utt2uniq": (_is_one_word, "one utterance id"),
    "utt2source": (_is_one_word, "one recording id"),
    "utt2place": (_is_place, "`latitude longitude` in degrees with a decimal point, or nothing"),
    "lang2group": (_is_one_word, "one group, without spaces"),
    "spk2gender": (lambda value: value in ("m", "f"), "m or f"),
    "spk2age": (lambda value: 0 <= float(value) < 150, "an age in years, or no line"),
    "utt2dur": (_is_duration, "seconds above 0"),
    "reco2dur": (_is_duration, "seconds above 0"),
    "utt2num_frames": (lambda value: int(value) > 0, "a whole number above 0"),
    "wav.scp": (lambda value: value[:1] not in ("", "~"), "a path without ~, or a command that ends in |"),
    "segments": (Segment.parse, "`recording start end`, in seconds with a decimal point, and start before end"),
}


def load_data_dir(path: Path, needed: Collection[str]) -> DataDir:
    """Read a data dir whose tables agree, in any order and with any line endings."""
    data = DataDir.read(path)
    raise_problems(missing_files(data, path, needed))
    raise_problems(value_problems(data, path))
    raise_problems(key_problems(data, path))
    return data


def missing_files(data: DataDir, path: Path, needed: Collection[str]) -> list[str]:
    return [f"{path / name} is missing or empty. Create it." for name in needed if not data.tables.get(name)]


def value_problems(data: DataDir, path: Path) -> list[str]:
    problems = []
    for name in sorted(_VALUE_RULES.keys() & data.tables.keys()):
        _, expected = _VALUE_RULES[name]
        wrong = {value for value in set(data[name].values()) if not has_sound_value(name, value)}
        complaints = {
            key: f"{key} has {value!r}. Give {expected}." for key, value in data[name].items() if value in wrong
        }
        problems += locate(path / name, complaints)
    return problems


def key_problems(data: DataDir, path: Path) -> list[str]:
    """Keys that a file lacks or has to spare. lang2group may list more varieties than occur."""
    problems = []
    for name, table in data.tables.items():
        kind = data.key_of(name)
        owners = data.owners(kind)
        source = {Key.SPEAKER: "utt2spk", Key.VARIETY: "utt2lang"}.get(kind, data.utterance_file)
        source = "segments" if kind is Key.RECORDING and "segments" in data else source
        lacking = {
            utterance: f"{kind} {key} has no line in {name}. Add one, or run utils/fix_data_dir.sh to drop it."
            for utterance, key in owners.items()
            if key not in table and name not in PARTIAL_FILES
        }
        spare = set() if kind is Key.VARIETY else table.keys() - set(owners.values())
        problems += locate(path / source, lacking)
        problems += locate(path / name, {key: f"{kind} {key} is not in {source}. {_FIX}" for key in spare})
    return problems


def kaldi_problems(data: DataDir, path: Path, speaker_order: bool, printable: bool) -> Iterator[str]:
    """What isogloss reads all the same, but Kaldi's programs do not."""
    for name in [*data.tables, *INVERSES]:
        if (path / name).exists():
            yield from _layout_problems(path / name)
    derived = data.with_inverses()
    for name, source in INVERSES.items():
        if (path / name).exists():
            stored = {key: " ".join(sorted(value.split())) for key, value in read_table(path / name).items()}
            if stored != derived.get(name):
                yield f"{path / name} is not the inverse of {source}. {_FIX}"
    if not (path / "spk2utt").exists():
        yield f"{path / 'spk2utt'} is missing. {_FIX}"
    if speaker_order:
        yield from speaker_order_problems(data, path)
    yield from locate(path / "text", dict(_text_complaints(data, printable)))


def speaker_order_problems(data: DataDir, path: Path) -> list[str]:
    speaker = data["utt2spk"]
    for first, second in itertools.pairwise(data.utterances):
        if speaker[first] > speaker[second]:
            complaint = (
                f"{first} sorts before {second}, but speaker {speaker[first]} sorts after {speaker[second]}. "
                "Rename utterances to start with their speaker and a hyphen."
            )
            return locate(path / "utt2spk", {second: complaint})
    return []


def _layout_problems(path: Path) -> Iterator[str]:
    raw = path.read_bytes()
    faults = {
        "a byte order mark": 0 if raw.startswith(b"\xef\xbb\xbf") else -1,
        "a carriage return": raw.find(b"\r"),
        "an empty line": (b"\n" + raw).find(b"\n\n"),
        "no newline at the end": len(raw) if raw and not raw.endswith(b"\n") else -1,
    }
    for fault, position in faults.items():
        if position >= 0:
            yield f"{path}:{raw.count(b'\n', 0, position) + 1}: {fault}. {_FIX}"
    previous = ""
    for number, key, _ in numbered_rows(path):
        if key <= previous:
            yield f"{path}:{number}: {key} is {'repeated' if key == previous else 'out of byte order'}. {_FIX}"
            break
        previous = key


def _text_complaints(data: DataDir, printable: bool) -> Iterator[tuple[str, str]]:
    for utterance, text in data.tables.get("text", {}).items():
        if ("<" in text or "#" in text) and (word := _RESERVED_WORD.search(text)):
            yield utterance, f"{word[1]} is reserved by Kaldi. Remove it."
        elif printable and not text.isprintable():
            # Joiners are part of Persian and Indic spelling.
            for odd in [letter for letter in text if not letter.isprintable() and letter not in "\t\u200c\u200d"][:1]:
                yield utterance, f"U+{ord(odd):04X} is not printable. Replace it, or pass --non-print."


def has_sound_value(file: str, value: str) -> bool:
    try:
        return bool(_VALUE_RULES[file][0](value))
    except ValueError:
        return False
