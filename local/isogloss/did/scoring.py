"""`isogloss score`: a score file's figures in per cent, with intervals."""

from pathlib import Path
from typing import Any

import numpy as np

from isogloss.data.tables import read_table
from isogloss.did.scores import read_scores
from isogloss.errors import IsoglossError
from isogloss.stats.bootstrap import SpeakerBootstrap, interval
from isogloss.stats.detection import FIGURES, Trials

_REPLICATES = 500


def score_file(path: Path, utt2lang: Path) -> dict[str, Any]:
    """Intervals resample the speakers of a utt2spk beside `utt2lang`, if it has them all, and otherwise utterances."""
    labels = read_table(utt2lang)
    if len(set(labels.values())) < 2 or not all(labels.values()):
        raise IsoglossError(f"{utt2lang}:1: give `utterance class` lines, of two classes or more.")
    scores, utterances = read_scores(path, labels, utt2lang), sorted(labels)
    truth = np.searchsorted(scores.classes, [labels[utterance] for utterance in utterances])
    speaker_of = read_table(beside) if (beside := utt2lang.with_name("utt2spk")).exists() else {}
    by_speaker = labels.keys() <= speaker_of.keys()
    units = np.unique([speaker_of[u] if by_speaker else u for u in utterances], return_inverse=True)[1]
    trials, bootstrap = Trials(scores.values, truth), SpeakerBootstrap(units, truth, _REPLICATES, seed=0)
    figures = 100 * np.array([trials.figures(weights) for weights in bootstrap.item_weights(units)])
    return dict(zip(FIGURES, figures[0].tolist(), strict=True)) | {
        "intervals": dict(zip(FIGURES, interval(figures[1:]).T.tolist(), strict=True)),
        "resampled": "speakers" if by_speaker else "utterances",
        "utterances": len(utterances),
        "classes": scores.classes,
    }
