"""Run by MFA's own Python: mfa_worker.py MODEL WORDS.json OUT.json

`mfa g2p` normalises its word list, which turns jamo back into syllables, and then reports success with an empty
file. MFA's generator, called directly, takes the words as they are.
"""

import json
import sys
from pathlib import Path

from montreal_forced_aligner.g2p.generator import PyniniGenerator
from pynini.lib.rewrite import Error

_CANDIDATES = 10


def candidates(generator: PyniniGenerator, word: str) -> list[tuple[list[str], float]]:
    """Pronunciations with their negative log probabilities."""
    try:
        return [(one.pronunciation.split(), float(one.score)) for one in generator.rewriter(word)]
    except Error:
        return []


def main(model: Path, words: Path, out: Path) -> None:
    generator = PyniniGenerator(g2p_model_path=model, num_pronunciations=_CANDIDATES)
    generator.setup()
    # Otherwise the whole model is copied and sorted for each word, which takes 200 times as long.
    generator.fst.arcsort("ilabel")
    out.write_text(json.dumps({word: candidates(generator, word) for word in json.loads(words.read_text())}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
