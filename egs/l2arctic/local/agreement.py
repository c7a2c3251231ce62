"""How well a recogniser's changes agree with the experts': agreement.py DATA HEARD

DATA is what stage 1 wrote, and HEARD has lines of `utterance phones`.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from experts import expert_pairs

from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.tables import read_table
from isogloss.errors import IsoglossError, run_command
from isogloss.phones.alignment import aligned_phones
from isogloss.phones.maps import NO_PHONE

FEWEST_TOKENS, COMMON, CONFIRMED = 20, 0.15, 0.05


class Token(NamedTuple):
    speaker: str
    canonical: str
    by_experts: str
    by_recognizer: str


class Agreement(NamedTuple):
    precision: float
    recall: float
    f1: float
    r: float
    """Over each speaker's changes that either side heard."""
    common: int
    confirmed: int


def tokens_of(data: DataDir, heard: Mapping[str, str]) -> Iterator[Token]:
    for utterance in data.utterances:
        if utterance not in heard:
            raise IsoglossError(f"{utterance} was not recognised. Give the text of all of data/all.")
        experts = list(expert_pairs(Path(data["labels.scp"][utterance])))
        pairs = aligned_phones([canonical for canonical, _ in experts], heard[utterance].split())
        for (canonical, said), (_, found) in zip(experts, (p for p in pairs if p[0] != NO_PHONE), strict=True):
            # The experts have no flap, and write it as its stop.
            yield Token(
                data["utt2spk"][utterance], canonical, said, canonical if found == "ɾ" and canonical in "td" else found
            )


def agreement(tokens: Sequence[Token]) -> Agreement:
    totals = Counter(token[:2] for token in tokens)
    experts = Counter((*token[:2], token.by_experts) for token in tokens if token.by_experts != token.canonical)
    found = Counter((*token[:2], token.by_recognizer) for token in tokens if token.by_recognizer != token.canonical)
    both = sum(token.canonical not in (token.by_experts, token.by_recognizer) for token in tokens)
    changes = [change for change in experts | found if totals[change[:2]] >= FEWEST_TOKENS]
    true, said = (np.array([counts[change] / totals[change[:2]] for change in changes]) for counts in (experts, found))
    return Agreement(
        both / max(found.total(), 1),
        both / max(experts.total(), 1),
        2 * both / max(found.total() + experts.total(), 1),
        float(np.corrcoef(true, said)[0, 1]) if len(set(true)) > 1 and len(set(said)) > 1 else float("nan"),
        int((said >= COMMON).sum()),
        int(((said >= COMMON) & (true >= CONFIRMED)).sum()),
    )


def main() -> None:
    folder, heard = Path(sys.argv[1]), read_table(Path(sys.argv[2]))
    data = load_data_dir(folder / "all", needed=("utt2spk", "utt2split", "labels.scp"))
    print("| speakers | tokens | F1 | precision | recall | r of rates | common changes confirmed |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for split, name in {"dev": "design", "test": "held out"}.items():
        if tokens := list(tokens_of(data.subset(u for u, own in data["utt2split"].items() if own == split), heard)):
            found, speakers = agreement(tokens), len({token.speaker for token in tokens})
            figures = " | ".join(f"{figure:.2f}" for figure in (found.f1, found.precision, found.recall, found.r))
            confirmed = f"{found.confirmed} of {found.common} ({found.confirmed / max(found.common, 1):.0%})"
            print(f"| {speakers} {name} | {len(tokens):,} | {figures} | {confirmed} |")


if __name__ == "__main__":
    run_command(main)
