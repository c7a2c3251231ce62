import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score

from isogloss.stats.calibration import LogLoss
from isogloss.stats.classification import classification, mean_rate
from isogloss.stats.detection import Trials
from isogloss.stats.intervals import is_above, with_interval
from isogloss.stats.paired import compare_accuracy
from isogloss.stats.rates import error_rate


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_figures_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    speakers = np.arange(len(truth))
    found = classification(speakers, truth, predicted, list("abcd"))
    assert found["macro_f1"]["value"] == pytest.approx(
        f1_score(truth, predicted, labels=[*set(truth)], average="macro")
    )
    assert found["accuracy"]["value"] == pytest.approx(accuracy_score(truth, predicted))


@pytest.mark.parametrize(("right", "speakers"), [(0, 2), (2, 2), (1, 3), (11, 12), (80, 100)])
def test_with_one_utterance_a_speaker_the_interval_is_clopper_and_pearsons(right, speakers):
    found = mean_rate(np.arange(speakers), np.arange(speakers) < right).estimate()
    assert (found["low"], found["high"]) == pytest.approx(tuple(binomtest(right, speakers).proportion_ci()), abs=1e-6)


def test_speakers_who_agree_do_not_make_a_figure_certain():
    speakers = np.arange(200) // 20
    truth = speakers // 2
    found = classification(speakers, truth, (truth + (np.arange(200) % 5 == 0)) % 5, list("abcde"))
    for figure in (found["accuracy"], found["macro_f1"], found["classes"]["a"]["f1"]):
        assert figure["low"] < 0.7 < figure["value"] == pytest.approx(0.8) and figure["high"] > 0.84


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2), *[st.integers(0, 2)] * 3), min_size=1, max_size=20))
def test_an_interval_has_width_around_its_value_or_there_is_none(rows):
    rows = np.array(rows)
    speakers, truth, scores = np.unique(rows[:, 0], return_inverse=True)[1], rows[:, 1], rows[:, 2:] * 1.0
    found = classification(speakers, truth, scores.argmax(1), list("abc"), cross_validated=True)
    figures = [
        found["accuracy"],
        *Trials(scores, truth, as_given=False).estimates(speakers, 20, 0).values(),
        compare_accuracy(speakers, scores[:, 0] > 0, scores[:, 1] > 0),
        error_rate(np.bincount(speakers, scores[:, 0]), np.bincount(speakers)),
    ]
    assert all((one["low"] is None) == (speakers.max() == 0) for one in figures)
    for one in [*figures, found["macro_f1"], *(of_class["f1"] for of_class in found["classes"].values())]:
        if one["low"] is not None:
            assert one["low"] - 1e-9 <= one["value"] <= one["high"] + 1e-9 and one["high"] - one["low"] > 1e-3


def test_one_speaker_gives_no_interval_and_no_claim():
    truth = np.array([0, 0, 0, 1, 1])
    found = classification(np.array([0, 1, 1, 2, 2]), truth, truth, ["a", "b"])
    assert found["macro_f1"] == found["classes"]["b"]["f1"] == {"value": 1, "low": None, "high": None}
    assert is_above(found["classes"]["a"]["f1"], 0) and not is_above(found["macro_f1"], 0)
    assert with_interval(error_rate(np.array([30]), np.array([20])), ".0%") == "150%"


def test_the_ends_of_an_interval_never_read_the_same():
    assert with_interval({"value": 80, "low": 79.7, "high": 80.2}, ".0f") == "80.0 [79.7, 80.2]"


def test_calibration_undoes_a_planted_scale_and_offset():
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 1.5, (20_000, 3))
    truth = (softmax(logits, axis=1).cumsum(1) < generator.random((len(logits), 1))).sum(1)
    fitted = LogLoss(truth, speakers=10_000).fit(4 * logits + [2, 0, 0])
    assert fitted.scale == pytest.approx(0.25, rel=0.05)
    np.testing.assert_allclose(fitted.offsets, [-0.5, 0, 0], atol=0.06)
