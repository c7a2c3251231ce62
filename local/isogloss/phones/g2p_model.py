"""MFA's G2P models: training one from a dictionary, and applying one without losing a letter."""

import hashlib
import json
import logging
import math
import shutil
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from rapidfuzz.distance import Levenshtein

from isogloss.phones import mfa
from isogloss.phones.hangul import to_jamo
from isogloss.phones.lexicon import Lexicon, write_lexicon
from isogloss.phones.maps import Phones
from isogloss.runtime.machine import cache_folder, core_count
from isogloss.runtime.text import read_json, write_json

# Han characters have no case, and no normalisation changes them.
_FIRST_STAND_IN = 0x4E00
# Aligning one letter at a time, where MFA would take up to two, is faster and more accurate on Korean.
_TRAINING = ("--phonetisaurus", "--grapheme_order", "1")
_RAREST_SCRIPT = 0.01
log = logging.getLogger(__name__)


def is_spelt_out(word: str, marks: Container[str] = ()) -> bool:
    """Digits and symbols do not say how they were read, unless they are `marks` that serve as letters."""
    return all(unicodedata.category(one)[0] in "LM" or one in "'-\u200c\u200d" or one in marks for one in word)


def training_entries(lexicon: Lexicon, marks: Container[str] = ()) -> Lexicon:
    """Hangul becomes jamo. A few words in a foreign script would teach the model to guess at it."""
    entries = {to_jamo(word): variants for word, variants in lexicon.items() if is_spelt_out(word, marks)}
    scripts = Counter(script for word in entries for script in _scripts(word))
    native = {script for script, count in scripts.items() if count >= _RAREST_SCRIPT * len(entries)}
    return {word: variants for word, variants in entries.items() if _scripts(word) <= native}


def spelling_in(letters: Collection[str], word: str) -> str | None:
    """The word in a model's letters: as it is, as jamo, or decomposed. MFA would skip any other letter in silence."""
    forms = (word, to_jamo(word), unicodedata.normalize("NFD", word))
    return next((form for form in forms if all(letter in letters for letter in form)), None)


def train(entries: Lexicon) -> Path:
    """A Phonetisaurus-style model, kept in the cache. MFA sees a stand-in for each letter, so that it changes none."""
    name = hashlib.sha256(json.dumps([mfa.VERSION, _TRAINING, entries], sort_keys=True).encode()).hexdigest()
    kept = cache_folder() / "g2p" / f"{name}.zip"
    if kept.exists():
        return kept
    log.warning("Training a G2P model on %d words with MFA (once; slow for a large dictionary)", len(entries))
    stand_ins = {ord(letter): _FIRST_STAND_IN + n for n, letter in enumerate(sorted(set("".join(entries))))}
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="isogloss-mfa") as private:
        folder = Path(private)
        write_lexicon(
            folder / "words.dict", {word.translate(stand_ins): variants for word, variants in entries.items()}
        )
        arguments = ["train_g2p", str(folder / "words.dict"), str(folder / "g2p.zip"), *_TRAINING]
        remedy = "Check g2p.dictionary, or give g2p.model a trained model."
        mfa.run(
            folder / "work", "mfa", *arguments, "--num_jobs", str(core_count()), doing="training G2P", remedy=remedy
        )
        _restore_letters(folder / "g2p.zip", folder / "restored.zip", {new: old for old, new in stand_ins.items()})
        shutil.copy(folder / "restored.zip", staging := kept.with_suffix(f".{folder.name}"))
    return staging.replace(kept)


def letters_of(model: Path) -> set[str]:
    return set(mfa.metadata(model, "g2p.model").get("graphemes", ()))


def pronounce(model: Path, spellings: Iterable[str]) -> dict[str, Phones]:
    """Each spelling's best pronunciation, which is empty where the model has none."""
    with tempfile.TemporaryDirectory(prefix="isogloss-mfa") as private:
        folder = Path(private)
        write_json(folder / "words.json", sorted(spellings))
        files = [Path(__file__).with_name("mfa_worker.py"), model, folder / "words.json", folder / "phones.json"]
        mfa.run(folder / "work", "python", "-s", "-P", *files, doing="G2P", remedy="Check g2p.model.")
        return {spelling: _consensus(found) for spelling, found in read_json(folder / "phones.json").items()}


def _consensus(candidates: list[tuple[list[str], float]]) -> Phones:
    """The candidate with the fewest expected phone errors."""
    least = min((cost for _, cost in candidates), default=0)

    def risk(phones: list[str]) -> float:
        return sum(math.exp(least - cost) * Levenshtein.distance(phones, other) for other, cost in candidates)

    return tuple(min((phones for phones, _ in candidates), key=risk, default=()))


def _scripts(word: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in word if letter.isalpha()}


def _restore_letters(model: Path, restored: Path, letters: dict[int, int]) -> None:
    with ZipFile(model) as old, ZipFile(restored, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith("meta.json"):
                content = json.dumps(json.loads(content), ensure_ascii=False).translate(letters).encode()
            elif Path(name).stem == "graphemes":
                content = content.decode().translate(letters).encode()
            new.writestr(name, content)
