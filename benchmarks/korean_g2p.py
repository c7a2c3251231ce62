"""Phone and word error of a G2P model that MFA trains on nine tenths of a dictionary's words, on the other tenth."""

import argparse
import random
import sys
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from isogloss.phones import g2p_model
from isogloss.phones.lexicon import read_lexicon
from isogloss.phones.maps import PhoneMap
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

    def errors(fold: PhoneMap) -> tuple[float, float]:
        """Per cent of words and of phones, for one pronunciation against the dictionary's closest."""
        pairs = ([(fold(phones), fold(said[word])) for phones in entries[word]] for word in unseen)
        closest = [min((Levenshtein.distance(*pair), len(pair[0])) for pair in own) for own in pairs]
        edits, phones = map(sum, zip(*closest, strict=True))
        return 100 * sum(edits > 0 for edits, _ in closest) / len(closest), 100 * edits / phones

    print("in the paper's 17 vowels: word error {:.2f}%, phone error {:.2f}%".format(*errors(PhoneMap("korean_mfa"))))
    words, phones = errors(PhoneMap(None))
    return verdict(f"in the dictionary's phones: word error {words:.2f}%, phone error", phones, 1.5, at_most=True)


if __name__ == "__main__":
    sys.exit(not main())
