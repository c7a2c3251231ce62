"""Giving every word its phones or a reason: the dictionary first, then a G2P model."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from isogloss.data.sheets import write_sheet
from isogloss.errors import NOTE, IsoglossError
from isogloss.phones import g2p_model, mfa
from isogloss.phones.dictionary import Dictionary
from isogloss.phones.lexicon import Lexicon, cmu_dictionary, look_up, read_lexicon, write_lexicon
from isogloss.phones.maps import WORD_BREAK, PhoneMap
from isogloss.phones.results import Lacking, in_words
from isogloss.phones.settings import G2pSettings
from isogloss.phones.words import is_note

_COMMONEST = 10
log = logging.getLogger(__name__)


@dataclass
class Pronunciations:
    lexicon: Lexicon = field(default_factory=dict)
    """In IPA."""
    guessed: set[str] = field(default_factory=set)
    """The words that the G2P model pronounced."""
    unknown: dict[str, str] = field(default_factory=dict)
    """Why each of the others has no phones."""

    def why_unusable(self, words: Collection[str]) -> str | None:
        """One word without phones costs the whole utterance, since its sounds would be pinned on its neighbours."""
        unknown = next((word for word in words if word in self.unknown), None)
        return f"a word has no phones: {unknown}" if unknown else None if words else "it has no transcript"

    def phones(self, words: Iterable[str]) -> str:
        """Each word's first pronunciation, with | between words."""
        return f" {WORD_BREAK} ".join(" ".join(self.lexicon[word][0]) for word in words)

    def write_lexicons(self, out: Path) -> None:
        write_lexicon(out / "lexicon.txt", self.lexicon)
        write_lexicon(out / "guessed.txt", {word: self.lexicon[word] for word in self.guessed})

    def lacking(self, counts: Counter[str]) -> Lacking:
        """What the dictionary lacks, of words that occur so often. Notes are no words."""
        words = {word: count for word, count in counts.items() if not is_note(word) and word[0] not in "[<{"}
        lacked = sorted((-count, word) for word, count in words.items() if word in self.guessed or word in self.unknown)
        return {
            "share": -sum(count for count, _ in lacked) / max(sum(words.values()), 1),
            "commonest": {word: -count for count, word in lacked[:_COMMONEST]},
        }

    def write(self, out: Path, counts: Counter[str]) -> None:
        """`counts` says how often each word occurs."""
        unknown = [(w, counts[w], self.unknown[w]) for w in sorted(self.unknown, key=lambda w: (-counts[w], w))]
        write_sheet(out / "unknown_words.tsv", ("word", "count", "reason"), unknown)
        self.write_lexicons(out)
        log.log(NOTE, "%s", in_words(self.lacking(counts)))
        if unknown:
            log.warning(
                "%d words have no phones, such as %s; unknown_words.tsv lists them", len(unknown), unknown[0][0]
            )


class Pronouncer:
    def __init__(self, settings: G2pSettings, corpus_lexicon: Path) -> None:
        self._settings = settings
        path = _dictionary_file(settings.dictionary, corpus_lexicon)
        entries = read_lexicon(path) if path else {}
        if settings.dictionary == "cmudict":
            # Its 's is the letter's name, which no possessive sounds like.
            del entries["'s"]
        self._dictionary = Dictionary(entries)
        self._to_ipa = PhoneMap(settings.phone_map or ("arpabet" if settings.dictionary == "cmudict" else None))

    def words(self, text: str) -> list[str]:
        return self._dictionary.words(text)

    def pronounce(self, words: Collection[str]) -> Pronunciations:
        """MFA is touched only if some word needs it and could get phones from it."""
        found, missing = Pronunciations(), []
        raw = {word: look_up(self._dictionary.entries, word) for word in words}
        for word in (word for word, variants in raw.items() if not variants):
            if is_note(word):
                found.unknown[word] = "it is a note in brackets"
            elif not g2p_model.is_spelt_out(word, self._dictionary.marks):
                found.unknown[word] = "it holds a digit or a symbol"
            elif not self._settings.model:
                found.unknown[word] = "it is not in the dictionary, and g2p.model is off"
            else:
                missing.append(word)
        if missing:
            guessed = self._guess(missing, found.unknown)
            raw, found.guessed = raw | guessed, set(guessed)
        for word in raw.keys() - found.unknown.keys():
            if variants := list(filter(None, dict.fromkeys(map(self._to_ipa, raw[word])))):
                found.lexicon[word] = variants
            else:
                found.unknown[word] = "G2P gave it no phones"
        found.guessed &= found.lexicon.keys()
        return found

    def _guess(self, words: list[str], unknown: dict[str, str]) -> Lexicon:
        name = str(self._settings.model)
        if name == "train":
            model, entries = None, g2p_model.training_entries(self._dictionary.entries, self._dictionary.marks)
            letters = set("".join(entries))
        else:
            model = mfa.fetch("g2p", name) if name.startswith(mfa.RELEASED) else Path(name)
            letters = g2p_model.letters_of(model)
        spellings = {word: spelling for word in words if (spelling := g2p_model.spelling_in(letters, word))}
        unknown |= {word: "it holds letters that the G2P model lacks" for word in words if word not in spellings}
        said = g2p_model.pronounce(model or g2p_model.train(entries), set(spellings.values())) if spellings else {}
        return {word: [said[spelling]] for word, spelling in spellings.items()}


def _dictionary_file(name: str | None, corpus_lexicon: Path) -> Path | None:
    if name is None:
        return None
    if name.startswith(mfa.RELEASED):
        return mfa.fetch("dictionary", name)
    path = {"cmudict": cmu_dictionary(), "corpus": corpus_lexicon}.get(name, Path(name))
    if not path.is_file():
        cause = f"there is no {path}" if name == "corpus" else f"{name} is not a file"
        raise IsoglossError(
            f"no dictionary: {cause}. Set g2p.dictionary (--dictionary) to a file, or to cmudict for English."
        )
    return path
