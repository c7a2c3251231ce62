import json
import shutil

import kaldiio
import pytest

from helpers import due, isogloss, noise, table, write_audio, write_files


@pytest.fixture
def first(tmp_path):
    """The options of a first call."""
    for number in range(6):
        write_audio(tmp_path / "corpus" / f"v{number % 2}" / f"ann{number}" / "a.wav", noise(1, number))
    return "run", "--recipe", "custom", "--corpus", tmp_path / "corpus", "--workdir", tmp_path / "work"


def remembered(workdir):
    return json.loads((workdir / "exp/run.json").read_text())


@pytest.mark.slow
def test_a_later_call_changes_only_what_it_names(first, tmp_path, tiny_encoder):
    def again(*options, **how):
        return isogloss("run", "--workdir", work, "--stop-stage", 1, *options, **how)

    work, conf = tmp_path / "work", write_files(tmp_path, {"mine.yaml": "report: {anonymous: true}\nseed: 5\n"})
    given = "--conf", conf / "mine.yaml", "--set", "landscape.folds=3", "--analyses", "landscape"
    isogloss(*first, *given, "--encoder", tiny_encoder.name, "--stop-stage", 1, cwd=tiny_encoder.parent)
    (conf / "mine.yaml").unlink()
    before = remembered(work)
    assert before["settings"]["embed"] == {"encoder": str(tiny_encoder)}

    done = again()
    assert not due(done) and remembered(work) == before
    assert all(part in done.stderr for part in ("--recipe custom", "report.anonymous=true", "landscape.folds=3"))
    assert due(again("--set", "seed=6")) == {"data": "running (settings changed)"}
    assert remembered(work)["settings"] == before["settings"] | {"seed": 6}

    assert "landscape.folds is 1" in again("--set", "landscape.folds=1", fails=True).stderr
    again("--unset", "encoder", "--unset", "landscape")
    assert remembered(work)["settings"] == {"analyses": ["landscape"], "seed": 6, "report": {"anonymous": True}}
    assert "drops nothing" in again("--unset", "report.anonimous", "--dry-run", "true").stderr
    again("--unset", "all")
    assert remembered(work) == before | {"settings": {}}
    assert "Give --corpus" in again("--unset", "corpus", fails=True).stderr
    assert len(table(work / "data/all/utt2spk")) == 6


def test_a_refused_call_is_not_remembered(first, tmp_path, tiny_encoder):
    isogloss(*first, "--stop-stage", 1, "--encoder", tiny_encoder)
    before = remembered(tmp_path / "work")
    done = isogloss(*first, "--stage", 2, "--set", "data.few_speakers=2", fails=True)
    assert "stage 1 data ran with data.few_speakers = 5, not 2. Run again with --stage 1." in done.stderr
    assert remembered(tmp_path / "work") == before


def test_a_copied_workdir_is_current_and_points_only_to_itself(finished_demo, tmp_path):
    work = shutil.copytree(finished_demo, tmp_path / "new place", symlinks=True)
    assert not due(isogloss("run", cwd=work))
    for scp in work.rglob("*.scp"):
        assert f" {finished_demo}/" not in scp.read_text() and f" {work}/" in scp.read_text(), scp
    ours, theirs = (kaldiio.load_scp(str(folder / "exp/fhvae/z1.scp")) for folder in (work, finished_demo))
    assert all((ours[key] == theirs[key]).all() for key in theirs)
