"""Usage: score.py SCORES UTT2LANG. Accuracy, EER and minimum Cavg, with scikit-learn."""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_curve

from scripts.reading import table

classes, *rows = map(str.split, Path(sys.argv[1]).read_text().splitlines())
labels = table(Path(sys.argv[2]))
scores = np.array([row[1:] for row in rows], float)
truth = np.array([classes.index(labels[row[0]]) for row in rows])
is_target = truth[:, None] == np.arange(len(classes))
false_alarms, hits, _ = roc_curve(is_target.ravel(), scores.ravel())
eer = false_alarms[np.abs(false_alarms + hits - 1).argmin()]
by_class = np.repeat(1 / np.bincount(truth)[truth], len(classes))
false_alarms, hits, _ = roc_curve(is_target.ravel(), scores.ravel(), sample_weight=by_class)
print(np.mean(scores.argmax(1) == truth), eer, (false_alarms + 1 - hits).min() / 2)
