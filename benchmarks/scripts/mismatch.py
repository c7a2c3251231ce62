"""Usage: mismatch.py DATA CANONICAL RECOGNIZED REFERENCE. Kaldi's align-text, then chi-squared tests."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from scipy.stats import chi2_contingency

from scripts.reading import table

data, canonical, recognized, reference = sys.argv[1:]
varieties, pairs, phones = table(Path(data, "utt2lang")), Counter(), Counter()
aligned = subprocess.run(
    ["align-text", f"ark:{canonical}", f"ark:{recognized}", "ark,t:-"], capture_output=True, text=True, check=True
)
for utterance, _, steps in (line.partition(" ") for line in aligned.stdout.splitlines()):
    pairs.update((varieties[utterance], *step.split()) for step in steps.split(";"))
for (variety, phone, _), count in pairs.items():
    phones[variety, phone] += count
for variety, phone, heard in list(pairs):
    counts = [[pairs[own, phone, heard], phones[own, phone] - pairs[own, phone, heard]] for own in (variety, reference)]
    if variety != reference and phone != heard and all(rest for _, rest in counts):
        print(variety, phone, heard, chi2_contingency(counts).pvalue)
