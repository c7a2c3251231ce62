"""Phone and word error of a G2P model that MFA trains on nine tenths of a dictionary's words, on the other tenth."""

import argparse
import random
import sys
import time
from pathlib import Path

from isogloss.phones import g2p_model
from isogloss.phones.alignment import edit_distance
from isogloss.phones.lexicon import read_lexicon
from timing import machine, verdict


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", type=Path, help="korean_jamo_mfa.dict, v2.0.0")
    entries = g2p_model.training_entries(read_lexicon(parser.parse_args().dictionary))
    unseen = set(random.Random(0).sample(sorted(entries), len(entries) // 10))
    started = time.perf_counter()
    model = g2p_model.train({word: variants for word, variants in entries.items() if word not in unseen})
    said = g2p_model.pronounce(model, unseen)
    print(
        f"{machine()}: {len(entries) - len(unseen)} words, {len(unseen)} unseen, {time.perf_counter() - started:.0f} s"
    )
    closest = [min((edit_distance(phones, said[word]), len(phones)) for phones in entries[word]) for word in unseen]
    print(f"word error, per cent: {100 * sum(edits > 0 for edits, _ in closest) / len(closest):.2f}")
    edits, phones = map(sum, zip(*closest, strict=True))
    return verdict("phone error, per cent", 100 * edits / phones, 1.5, at_most=True)


if __name__ == "__main__":
    sys.exit(not main())
