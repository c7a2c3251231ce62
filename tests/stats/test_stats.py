import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import accuracy_score, f1_score

from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.calibration import LogLoss


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_figures_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    speakers = np.arange(len(truth))
    found = SpeakerBootstrap(speakers, truth, 100, 0).evaluate(speakers, truth, predicted, list("abcd"))
    assert found["macro_f1"]["value"] == pytest.approx(
        f1_score(truth, predicted, labels=[*set(truth)], average="macro")
    )
    assert found["accuracy"]["value"] == pytest.approx(accuracy_score(truth, predicted))


def test_intervals_cover_the_truth_when_speakers_differ():
    generator, speakers = np.random.default_rng(0), np.repeat(np.arange(40), 50)
    truth, covered = speakers % 2, []
    for seed in range(200):
        right = generator.random(len(truth)) < generator.beta(2.8, 1.2, 40)[speakers]
        bootstrap = SpeakerBootstrap(speakers, truth, 300, seed)
        accuracy = bootstrap.evaluate(speakers, truth, np.where(right, truth, 1 - truth), ["a", "b"])["accuracy"]
        covered.append(accuracy["low"] <= 0.7 <= accuracy["high"])
    assert 0.9 <= np.mean(covered) <= 0.99


def test_calibration_undoes_a_planted_scale_and_offset():
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 1.5, (20_000, 3))
    truth = (softmax(logits, axis=1).cumsum(1) < generator.random((len(logits), 1))).sum(1)
    fitted = LogLoss(truth, speakers=10_000).fit(4 * logits + [2, 0, 0])
    assert fitted.scale == pytest.approx(0.25, rel=0.05)
    np.testing.assert_allclose(fitted.offsets, [-0.5, 0, 0], atol=0.06)
