"""Turning names as people write them into ids that Kaldi's files can hold."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

_SPACING = re.compile(r"[\s\u200b\ufeff]+|(?<=\w)[-_]+(?=\w)")


@functools.lru_cache(maxsize=4096)
def label_id(name: str) -> str:
    """Names that differ only in case, spacing, punctuation or Unicode form get one id."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    letters = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in folded)
    return re.sub(" +", "_", letters.strip())


def safe_ids(names: Iterable[str], exact: bool = False) -> dict[str, str]:
    """Each name's id. Names share one only if they differ in case, spacing or Unicode form alone; never, if `exact`.

    Hyphens and underscores within a name count as spaces. Ids that would clash, as for C+ and C-, are numbered.
    """
    alike: dict[str, list[str]] = {}
    for name in sorted(set(names)):
        folded = unicodedata.normalize("NFKC", name).casefold()
        alike.setdefault(name if exact else _SPACING.sub("", folded), []).append(name)
    ids, taken = dict[str, str](), dict[str, Iterator[int]]()
    for _, spellings in sorted(alike.items()):
        safe = stem = min(map(label_id, spellings)) or "x"
        while safe in taken:
            safe = f"{stem}_{next(taken[stem])}"
        taken[safe] = itertools.count(2)
        ids |= dict.fromkeys(spellings, safe)
    return ids
