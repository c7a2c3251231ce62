"""Usage: landscape.py DATA STORE. Nested validation by speaker over all arks and four penalties, with scikit-learn."""

import sys
from pathlib import Path

import kaldiio
import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scripts.reading import table

data, store = map(Path, sys.argv[1:])
owners = table(store / "utt2uniq").values()
labels, speakers = (np.array(list(map(table(data / name).get, owners))) for name in ("utt2lang", "utt2spk"))
views = [np.array([vector for _, vector in kaldiio.load_ark(str(path))]) for path in store.glob("layer*.ark")]
predicted = labels.copy()
for train, test in StratifiedGroupKFold(5).split(labels, labels, speakers):
    searches = [
        GridSearchCV(
            make_pipeline(StandardScaler(), RidgeClassifier()),
            {"ridgeclassifier__alpha": [penalty * view.shape[1] for penalty in (0.03, 0.1, 0.3, 1)]},
            scoring="f1_macro",
            cv=StratifiedGroupKFold(4),
            n_jobs=-1,
        ).fit(view[train], labels[train], groups=speakers[train])
        for view in views
    ]
    best = np.argmax([search.best_score_ for search in searches])
    predicted[test] = searches[best].predict(views[best][test])
print(f1_score(labels, predicted, average="macro"))
