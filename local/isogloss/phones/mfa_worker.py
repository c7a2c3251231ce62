"""Run by MFA's own Python: mfa_worker.py MODEL WORDS.json OUT.json

`mfa g2p` normalises its word list, which turns jamo back into syllables, and then reports success with an empty
file. MFA's generator, called directly, takes the words as they are.
"""

import json
import sys
from pathlib import Path

from montreal_forced_aligner.g2p.generator import PyniniGenerator
from pynini.lib.rewrite import Error


def best_phones(generator: PyniniGenerator, word: str) -> list[str]:
    try:
        found = generator.rewriter(word)
    except Error:
        return []
    return min(found, key=lambda one: one.score).pronunciation.split() if found else []


def main(model: Path, words: Path, out: Path) -> None:
    generator = PyniniGenerator(g2p_model_path=model, num_pronunciations=1)
    generator.setup()
    out.write_text(json.dumps({word: best_phones(generator, word) for word in json.loads(words.read_text())}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
