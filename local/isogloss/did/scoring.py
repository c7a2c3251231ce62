"""`isogloss score`: a score file's figures in per cent, with intervals."""

from pathlib import Path

import numpy as np

from isogloss.data.checks import value_problems
from isogloss.data.datadir import DataDir
from isogloss.data.tables import Table, locate, read_table
from isogloss.did.results import FileScores
from isogloss.did.scorer import Scorer
from isogloss.did.scores import read_scores
from isogloss.errors import IsoglossError, raise_problems
from isogloss.stats.detection import has_fixed_sum
from isogloss.stats.intervals import Estimate

_REPLICATES = 500


def score_file(path: Path, utt2lang: Path, against: Path | None = None, as_given: bool = False) -> FileScores:
    """A utt2spk beside `utt2lang` makes the intervals count speakers, and a utt2dur adds figures by duration."""
    labels = read_table(utt2lang)
    if len(set(labels.values())) < 2 or not all(labels.values()):
        raise IsoglossError(f"{utt2lang}:1: give `utterance class` lines, of two classes or more.")
    scores, utterances = read_scores(path, labels, utt2lang), sorted(labels)
    truth = np.searchsorted(scores.classes, [labels[utterance] for utterance in utterances])
    speakers, seconds = (_beside(utt2lang, name, labels) for name in ("utt2spk", "utt2dur"))
    scorer = Scorer(truth, speakers or utterances, _REPLICATES, seed=0)
    as_given = as_given or has_fixed_sum(scores.values)
    figures = scorer.figures(scores.values, as_given)
    return {
        "accuracy": figures["accuracy"]["value"],
        "eer": figures["eer"]["value"],
        "min_cavg": figures["min_cavg"]["value"],
        "actual_cavg": figures["actual_cavg"]["value"],
        "intervals": {name: _ends(one) for name, one in figures.items()},
        "resampled": "speakers" if speakers else "utterances",
        "thresholded": "the scores as given" if as_given else "likelihood ratios",
        "utterances": len(utterances),
        "classes": scores.classes,
        "confusion": scorer.confusion(scores.values),
        "det": scorer.det(scores.values, as_given),
        "by_duration": scorer.by_duration(scores.values, np.array(seconds, float), as_given) if seconds else {},
        "against": scorer.compare(scores.values, read_scores(against, labels, utt2lang).values) if against else None,
    }


def _ends(found: Estimate) -> list[float] | None:
    return None if found["low"] is None or found["high"] is None else [found["low"], found["high"]]


def _beside(utt2lang: Path, name: str, labels: Table) -> list[str]:
    """The table's values in key order, if it has every utterance."""
    table = read_table(path) if (path := utt2lang.with_name(name)).exists() else {}
    if lacking := labels.keys() - table.keys():
        # To go on without the speakers would narrow every interval.
        if table and name == "utt2spk":
            raise_problems(locate(utt2lang, {u: f"{u} has no speaker in {path}. Add it." for u in lacking}))
        return []
    raise_problems(value_problems(DataDir({name: table}), utt2lang.parent))
    return [table[utterance] for utterance in sorted(labels)]
