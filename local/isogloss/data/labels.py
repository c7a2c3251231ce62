"""Turning names as people write them into ids that Kaldi's files can hold."""

import re
import unicodedata


def label_id(name: str) -> str:
    """Names that differ only in case, spacing, punctuation or Unicode form get one id."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    letters = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in folded)
    return re.sub(" +", "_", letters.strip())
