import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from sklearn.metrics import roc_curve

from helpers import command, isogloss, write_files
from isogloss.did.scores import Scores, read_scores, write_scores
from isogloss.did.scoring import score_file
from isogloss.errors import IsoglossError
from isogloss.stats.detection import Trials, likelihood_ratios

LABELS = "a x\nb y\nc y\n"
TABLE = "x y\na 2 1\nb 0.5 1\nc 3 -1\n"


def score(folder, text):
    write_files(folder, {"scores": text, "utt2lang": LABELS})
    return score_file(folder / "scores", folder / "utt2lang")


def figures(scores, truth, as_given=True):
    found = Trials(scores, truth, as_given).estimates(np.arange(len(truth)), 2, 0)
    return {name: one["value"] for name, one in found.items()}


def test_the_published_mgb3_baseline(real_data, tmp_path):
    folder = real_data / "mgb3_qcri_dialectid"
    rows = [line.split() for line in (folder / "hypothesis").read_text().splitlines()]
    write_files(tmp_path, {"scores": "1 2 3 4 5\n" + "".join(f"{row[0]} {' '.join(row[2:])}\n" for row in rows)})
    found = json.loads(isogloss("score", tmp_path / "scores", folder / "reference", "--json").stdout)
    assert [found[name] for name in ("accuracy", "eer", "min_cavg")] == pytest.approx([57.28, 25.54, 24.59], abs=0.005)


def test_an_utterances_offset_changes_no_figure(tmp_path):
    generator, truth = np.random.default_rng(0), np.arange(600) % 3
    scores, offsets = generator.normal(4 * np.eye(3)[truth]), generator.normal(-3000, 500, (600, 1))
    names = [f"u{n:03d}" for n in range(600)]
    write_files(tmp_path, {"utt2lang": "".join(f"{u} {'xyz'[k]}\n" for u, k in zip(names, truth, strict=True))})

    def scored(values, **options):
        write_scores(tmp_path / "scores", names, Scores(list("xyz"), values))
        found = score_file(tmp_path / "scores", tmp_path / "utt2lang", **options)
        return [found[name] for name in ("accuracy", "eer", "min_cavg", "actual_cavg")]

    accuracy, *errors = shifted = scored(scores + offsets)
    assert shifted == pytest.approx(scored(scores)) and accuracy > 99 and max(errors) < 1
    assert scored(scores + offsets, as_given=True)[1] > 45


def test_likelihood_ratios_equal_their_definition_however_far_apart_the_scores():
    scores = np.random.default_rng(0).normal(size=(4, 50, 4)) * np.array([0, 1, 30, 1e4])[:, None, None]
    scores = scores.reshape(-1, 4)
    others = np.transpose([logsumexp(np.delete(scores, k, axis=1), axis=1, b=1 / 3) for k in range(4)])
    np.testing.assert_allclose(likelihood_ratios(scores), scores - others, atol=1e-9)


def test_one_speaker_gets_no_interval_and_a_missing_speaker_is_named(tmp_path):
    write_files(tmp_path, {"utt2spk": "a s\nb s\nc s\n"})
    assert set(score(tmp_path, TABLE)["intervals"].values()) == {None}
    printed = isogloss("score", tmp_path / "scores", tmp_path / "utt2lang", "--against", tmp_path / "scores").stdout
    assert printed.startswith("accuracy\t66.67\n") and "[" not in printed
    write_files(tmp_path, {"utt2spk": "a s\nb s\n"})
    with pytest.raises(IsoglossError, match="utt2lang:3: c has no speaker"):
        score(tmp_path, TABLE)


def test_eer_equals_kaldis_and_scikit_learns(kaldi):
    truth = np.arange(3000) % 3
    scores = np.random.default_rng(0).normal(is_target := np.eye(3)[truth])
    eer = figures(scores, truth)["eer"]
    lines = "".join(f"{s} {'target' if t else 'nontarget'}\n" for s, t in zip(scores.flat, is_target.flat, strict=True))
    assert 100 * eer == pytest.approx(float(command(kaldi / "compute-eer", "-", input=lines).stdout), abs=0.05)
    alarms, hits, _ = roc_curve(is_target.ravel(), scores.ravel())
    assert eer == pytest.approx(np.interp(0, alarms + hits - 1, alarms))


@given(st.lists(st.tuples(st.integers(0, 2), *[st.integers(-3, 3)] * 3), max_size=12))
def test_cavg_equals_its_definition(rows):
    rows = np.array([(0, 1, 0, 0), (1, 0, 0, 1), (2, 0, 1, 2), *rows])
    truth, scores = rows[:, 0], rows[:, 1:] * [1, 1.1, 1.3] + [0.01, 0, 0.03]

    def cavg(accepted):
        misses = np.mean([1 - accepted[truth == t, t].mean() for t in range(3)])
        return (misses + np.mean([accepted[truth == n, t].mean() for t, n in itertools.permutations(range(3), 2)])) / 2

    odds = np.exp(scores)
    expected = (
        min(cavg(scores >= threshold) for threshold in scores.flat),
        cavg(odds > (odds.sum(1)[:, None] - odds) / 2),
    )
    found = figures(scores, truth)
    assert (found["min_cavg"], found["actual_cavg"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffutt\ty\tx\r\nc\t-1\t3\r\n\r\nb\t1\t0.5\r\na\t1\t2",
        ",x,y\na,2,1\nb,0.5,1\nc,3,-1\n",
        "x a 2\ny a 1\nx b 0.5\ny b 1\nx c 3\ny c -1\n",
        "a x 2\na y 1\nb x 0.5\nb y 1\nc x 3\nc y -1\n",
    ],
)
def test_every_layout_gives_the_same_figures(tmp_path, text):
    assert score(tmp_path, text) == score(tmp_path, TABLE)
    assert score(tmp_path, text)["accuracy"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("c 3 -1\n", ""), "utt2lang:3: c has no score"),
        (TABLE + "a 2 1\n", "scores:5: a is scored again"),
        (TABLE + "d 2 1\n", "scores:5: d is not in"),
        (TABLE.replace("x y", "x z"), "scores:1: no utterance .* is z"),
        (TABLE.replace("x y", "x x"), "scores:1: a class is named twice"),
        (TABLE.replace("0.5", "NaN"), "scores:3: 'NaN' is not a finite number"),
        (TABLE.replace("0.5", "0,5"), "scores:3: '0,5' .* decimal point"),
        (TABLE.replace("0.5 ", ""), "scores:3: 1 scores for 2 classes"),
        (TABLE.removeprefix("x y\n"), "scores:1: the header is missing"),
        ("x a 2\ny a 1\nx b 0.5\ny b 1\nx c 3\n", "utt2lang:3: c has no score .* for y"),
    ],
)
def test_faulty_scores_are_refused_with_their_line(tmp_path, text, message):
    with pytest.raises(IsoglossError, match=message):
        score(tmp_path, text)


@pytest.mark.parametrize("options", [{}, {"sep": "\t"}, {"sep": ";"}, {"quoting": 1}, {"encoding": "utf-16"}])
@pytest.mark.parametrize("numbered", [False, True])
def test_scores_are_read_as_pandas_writes_them(tmp_path, options, numbered):
    frame = pd.DataFrame({"north": [1.5, -2], "south": [0, 1e-05]}, index=["u1", "u2"])
    (frame.reset_index() if numbered else frame).to_csv(tmp_path / "scores", **options)
    labels, values = read_scores(tmp_path / "scores", {"u1": "north", "u2": "south"}, tmp_path / "utt2lang")
    assert labels == ["north", "south"] and values.tolist() == frame.to_numpy().tolist()
