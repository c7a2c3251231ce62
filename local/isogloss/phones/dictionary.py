"""Finding a transcript's words in a dictionary, whose own spelling says what is a letter and whether case matters."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from isogloss.phones.lexicon import Lexicon, look_up
from isogloss.phones.words import is_note, is_punctuation, normal_form, tokens_of

_APOSTROPHES = str.maketrans("’‘‑", "''-")
# The share of entries from which on a mark is a letter, or a capital within a word is a letter of its own.
_AS_LETTER, _AS_CASE = 0.01, 0.1
_MOST_STRIPPED, _LONGEST_TOKEN = 4, 200


class Dictionary:
    def __init__(self, entries: Lexicon) -> None:
        self.entries = entries
        letters = Counter(letter for word in entries for letter in set(word))
        self._letters = {letter for letter, count in letters.items() if count >= _AS_LETTER * len(entries)}
        self.marks = {letter for letter in self._letters if is_punctuation(letter) and letter not in "()."}
        """Those that serve as letters, such as a colon for length."""
        with_capitals = sum(any(map(str.isupper, word[1:])) and not word.isupper() for word in entries)
        self._case_matters = with_capitals > max(_AS_CASE * len(entries), 1)
        self._is_turkic = "ı" in self._letters
        self._by_loose_form: dict[str, str] = {}
        for word in sorted(entries, key=lambda word: not word.islower()):
            self._by_loose_form.setdefault(self._key(word), word)
        self._by_capitals = {word.upper(): word for word in entries if "ß" in word}
        self._words_in = functools.cache(self._split)

    def words(self, text: str) -> list[str]:
        """Each is spelt as its entry is, if it has one."""
        tokens = tokens_of(text)
        # In a transcript of capitals, US is us.
        is_shouted = text.isupper() and len(tokens) > 1 and not self._case_matters
        if tokens and tokens[-1].endswith(".") and self._entry(bare := tokens[-1][:-1], is_shouted):
            tokens[-1] = bare
        return [word for token in tokens for word in self._words_in(token, is_shouted)]

    def _loose(self, word: str) -> str:
        word = word.translate(_APOSTROPHES)
        if self._case_matters:
            return word
        return normal_form(word.replace("I", "ı") if self._is_turkic else word)

    def _key(self, word: str) -> str:
        """ʼ is a letter, and is never taken off, but people type an apostrophe for it."""
        return self._loose(word).replace("ʼ", "'")

    def _entry(self, word: str, is_shouted: bool = False) -> str | None:
        if not is_shouted and look_up(self.entries, word):
            return word
        return self._by_loose_form.get(self._key(word)) or self._by_capitals.get(word)

    def _split(self, token: str, is_shouted: bool) -> list[str]:
        """As little as possible is taken off: first marks at its edges, then marks within it, hyphens and clitics."""
        if is_note(token) or len(token) > _LONGEST_TOKEN:
            return [token]
        if entry := next(filter(None, (self._entry(form, is_shouted) for form in _stripped(token))), None):
            return [entry]
        plain = token.translate(_APOSTROPHES)
        marks = {mark for mark in plain if is_punctuation(mark) and mark not in "'-"}
        breaks = "|".join(["--", *map(re.escape, marks - self.marks)])
        if len(parts := re.split(breaks, plain)) > 1 or len(parts := plain.split("-")) > 1:
            return [word for part in parts if part for word in self._words_in(part, is_shouted)]
        bare = plain.lstrip("".join(marks | {"'"})).rstrip("'")
        return self._with_clitics(bare, is_shouted) if bare else []

    def _with_clitics(self, word: str, is_shouted: bool) -> list[str]:
        """As in MFA, a clitic is an entry that starts or ends with an apostrophe, such as l' or 's."""
        if entry := self._entry(word, is_shouted):
            return [entry]
        for at in (found.start() for found in re.finditer("'", word)):
            if at and word[at + 1 :] and (clitic := self._entry(word[: at + 1], is_shouted)):
                return [clitic, *self._words_in(word[at + 1 :], is_shouted)]
        host, _, ending = word.rpartition("'")
        if host and (clitic := self._entry(f"'{ending}", is_shouted)):
            return [*self._words_in(host, is_shouted), clitic]
        return [self._loose(word)]


def _stripped(token: str) -> Iterator[str]:
    """The token, and then with ever more of the marks at its edges taken off. Quotes go as a pair."""
    plain = token.translate(_APOSTROPHES)
    before, after = (
        len([*itertools.takewhile(is_punctuation, side[:_MOST_STRIPPED])]) for side in (plain, plain[::-1])
    )

    def quotes(first: int, last: int) -> int:
        return ("'" in plain[:first]) + ("'" in plain[len(plain) - last :])

    cuts = itertools.product(range(before + 1), range(after + 1))
    for first, last in sorted(cuts, key=lambda cut: (quotes(before, after) == 2 and quotes(*cut) == 1, sum(cut))):
        yield token[first : len(token) - last]
