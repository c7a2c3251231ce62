import numpy as np
import pytest

from helpers import isogloss, noise, results, run_here, table, write_audio, write_files
from isogloss.align.corpus import boundary_error
from isogloss.align.with_ctc import _align
from isogloss.data.ctm import Mark
from isogloss.data.praat import read_textgrid
from isogloss.runtime.text import read_json


def test_boundary_error_covers_the_phones_in_both():
    truth = [Mark("a", 0, 0.1), Mark("x", 0.1, 0.2), Mark("b", 0.2, 0.3), Mark("c", 0.3, 0.4)]
    found = boundary_error([(truth, [Mark("a", 0.01, 0.1), Mark("b", 0.17, 0.3), Mark("d", 0.3, 0.4)])])
    assert (found["onsets"], found["mean_ms"], found["within_20_ms"]) == (2, pytest.approx(20), 0.5)


def test_ctc_takes_the_variant_that_was_said_and_splits_between_spikes():
    scores = np.log(np.eye(4, dtype=np.float32)[[0, 1, 0, 0, 3, 0, 3, 0]] + 1e-4)
    marks, words = _align(scores, ["", "a", "b", "c"], ["x", "y"], {"x": [("a", "b"), ("a", "c")], "y": [("c",)]})
    assert [(word.token, round(word.end, 2)) for word in words] == [("x", 0.11), ("y", 0.16)]
    assert [(mark.token, round(mark.end, 2)) for mark in marks] == [("a", 0.06), ("c", 0.11), ("c", 0.16)]
    assert _align(scores[:2], ["", "a", "b", "c"], ["x"], {"x": [("c", "c")]}) == "too short for its 2 phones"


@pytest.mark.slow
def test_mfa_finds_the_demos_planted_boundaries(kaldi, finished_demo, tmp_path, monkeypatch):
    if not (kaldi / "mfa").exists():
        pytest.skip("MFA is not on PATH")
    monkeypatch.setenv("ISOGLOSS_MFA", str(kaldi.parent))
    monkeypatch.setattr("isogloss.align.with_mfa._SCHEDULE", {"training": [{"monophone": {"num_iterations": 12}}]})
    data = finished_demo / "data"
    words = data / "all", tmp_path, "--dictionary", data / "lexicon.txt", "--test", data / "test"
    run_here("align", *words, "--set", "align.use_labels=false")
    utterance, text = next(iter(table(data / "all" / "text").items()))
    grid = read_textgrid(tmp_path / "textgrids" / f"{utterance}.TextGrid")
    assert [tier.name for tier in grid] == ["words", "phones"]
    assert [mark.token for mark in grid[0].marks] == text.split()
    error = read_json(tmp_path / "results.json")["boundary_error"]
    assert error["onsets"] > 200
    assert error["median_ms"] < 30


@pytest.mark.slow
def test_austrian_runs_from_hts_labels_to_a_report(tmp_path, tiny_encoder):
    corpus, generator, rows = tmp_path / "corpus", np.random.default_rng(0), ["Folder;Speaker;Variety;Sex;Files"]
    for speaker, variety in [("ana", "GOI"), ("ana", "SAG"), ("bo", "GOI"), ("cy", "SAG"), ("di", "SAG")]:
        rows.append(f"GIDS\\{speaker};{speaker};{variety};weiblich;{variety}_*")
        for name in (f"{variety}_{number}" for number in range(6)):
            phones = ["sil", *generator.choice(["a", "E", "m", "N", "P2h"], 15), "sil"]
            lines = (f"{n * 600000} {(n + 1) * 600000} x^x-{phone}+x=x@1_1/A:0\n" for n, phone in enumerate(phones))
            write_files(corpus / "GIDS" / speaker / "labels" / "full", {f"{name}.lab": "".join(lines)})
            write_audio(
                corpus / "GIDS" / speaker / "wav" / f"{name}.wav", noise(0.5 if name == "GOI_5" else 1.02, len(rows))
            )
    write_files(
        corpus,
        {
            "speakers.csv": "\r\n".join(rows),
            "questions.hed": 'QS "C-Nasal" {*-m+*,*-N+*}\nQS "C-Rare" {*-P2h+*,*-Y+*}\n',
        },
    )
    isogloss(
        "run",
        "--recipe",
        "austrian",
        "--corpus",
        corpus,
        "--encoder",
        tiny_encoder,
        "--workdir",
        work := tmp_path / "work",
    )
    assert set(table(work / "exp/align/dropped").values()) == {
        "its phones run to 0.96 s, past the end of its audio at 0.50 s"
    }
    found = results(work)["probe"]
    assert (found["chunks"], len(found["layers"])) == (28 * 3, 4)
    assert found["phone_sets"]["goi"] == ["E", "N", "P2h", "a", "m"]
    named = {
        one["name"] for kind in ("features", "dropped") for one in found["default"][kind] if one["group"] == "class"
    }
    assert named == {"Nasal", "Rare"}
    assert (work / "exp/figures/probe_tsne.svg").exists()
    assert "| goi | 0.89 / " in (work / "exp" / "RESULTS.md").read_text()
