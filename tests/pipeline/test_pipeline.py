import fcntl
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from helpers import ISOGLOSS, command, due, isogloss, noise, results, states, table, write_audio, write_files
from isogloss import ROOT
from isogloss.steps.output import Output

FINGERPRINT = {"settings": {}, "inputs": {"data": "1"}, "code": "1"}


def test_a_run_leaves_what_the_docs_promise(finished_demo):
    rows = re.findall(r"^\| \d+ .*\|(.*)\|$", (ROOT / "docs/stages.md").read_text(), re.MULTILINE)
    promised = {path for row in rows for path in re.findall(r"`((?:data|dump|exp|downloads)/[\w./]*)`", row)}
    # The small demo has no systems that need these two.
    assert {path for path in promised if not (finished_demo / path).exists()} == {"exp/bottleneck/", "exp/ivectors/"}
    for name in ("landscape/model/model.json", "mismatch/findings.tsv", "recognize/results.json", "log/embed.1.log"):
        assert (finished_demo / "exp" / name).stat().st_size
    provenance = results(finished_demo)["landscape"]["provenance"]
    assert provenance["settings"]["landscape"]["landscape"]["folds"] == 3
    assert "torch" in provenance["versions"]["embed"]
    assert str(finished_demo) not in (finished_demo / "exp" / "results.json").read_text()
    assert "synthetic speech" in (finished_demo / "exp" / "RESULTS.md").read_text()
    command(ROOT / "utils" / "validate_data_dir.sh", "--no-feats", finished_demo / "data" / "train")


def test_an_unchanged_rerun_does_nothing(finished_demo, small_demo):
    done = command("./run.sh", *small_demo[2:], "--workdir", finished_demo, cwd=ROOT / "egs" / "demo")
    assert not due(done) and len(states(done)) == 23
    assert done.stdout == f"Report: {finished_demo}/exp/report.html\n"


@pytest.mark.slow
def test_a_run_killed_in_every_stage_ends_as_an_unbroken_one(finished_demo, small_demo, tmp_path):
    words = [str(word) for word in (ISOGLOSS, "run", *small_demo, "--workdir", tmp_path, "--nj", 2)]
    signs_of_work = {
        "download": "downloads/.partial.download/wav/*.wav",
        "data": "data/.partial.data/.scratch/listed/utt2spk",
        "embed": "dump/embed/.partial.embed/.scratch/*/[0-9]",
        "landscape": "exp/landscape/.partial.landscape/skipped",
        "g2p": "exp/g2p/.partial.g2p/.begun",
        "train_recognizer": "exp/recognizer/.partial.train_recognizer/.scratch/epochs/3epoch.pth",
        "recognize": "exp/recognize/analysis/.partial.recognize/.scratch/*/0",
        "mismatch": "exp/mismatch/.partial.mismatch/dropped",
        "align": "exp/align/.partial.align/.begun",
        "quinphones": "dump/quinphones/.partial.quinphones/.scratch/0/*/0",
        "probe": "exp/probe/.partial.probe/default.tsv",
        "channel": "dump/channel/.partial.channel/audio/*.flac",
        "features": "dump/features/.partial.features/.begun",
        "fhvae": "exp/fhvae/.partial.fhvae/.scratch/epochs/2epoch.pth",
        "train_did": "exp/did/.partial.train_did.mfcc/.scratch/shards/1",
        "score_did": "exp/did/.partial.score_did/left_out",
        "report": "exp/.partial.report/.begun",
    }
    finished_first = []
    for stage, pattern in signs_of_work.items():
        stamp = tmp_path / re.sub(r"\.partial(\.[^/]+)/.*", r"\1.json", pattern)
        run = subprocess.Popen(words, start_new_session=True, stderr=subprocess.DEVNULL)
        while not any(tmp_path.glob(pattern)) and not stamp.exists():
            assert run.poll() is None, f"the run ended before {stage}"
            time.sleep(0.005)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        finished_first += [stage] * stamp.exists()
    # On a busy machine, a short stage can end between two looks.
    assert len(finished_first) <= 3, finished_first
    assert states(command(*words))["report"] == "running (resuming)"
    assert results(tmp_path) == results(finished_demo)
    assert not list(tmp_path.rglob(".partial*"))


def test_a_crash_while_publishing_is_finished_later_and_spares_foreign_files(tmp_path, monkeypatch):
    output = Output(write_files(tmp_path, {"a": "the user's", "notes": "keep"}), "stage")
    output.begin(FINGERPRINT)
    write_files(output.staging, {"a": "1", "b": "2"})
    real_replace = os.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(os, "replace", lambda old, new: 1 / 0 if new.name == "b" else real_replace(old, new))
        output.publish(FINGERPRINT, {})
    output.settle()
    assert output.why_due(FINGERPRINT) is None
    assert [(tmp_path / name).read_text() for name in ("a", "b", "notes")] == ["1", "2", "keep"]
    assert [path.read_text() for path in tmp_path.glob(".backup/*/a")] == ["the user's"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--stage", "landscape"], "Run again with --stage 1"),
        (["--stage", "embedd"], "no stage embedd"),
        (["--set", "landscape.fold=3"], "unknown setting landscape.fold. Did you mean folds?"),
        (["--conf", "mine.yaml"], "mine.yaml:2: embed.snippet_seconds is -1"),
        (["--recipe", "speech_accent_archive"], "Give --corpus"),
        (["--recipe", "nowhere"], "no recipe nowhere"),
        (["--cmd", "absent.pl"], "absent.pl is not on PATH"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, options, message):
    write_files(tmp_path, {"mine.yaml": "\ufeffembed:\r\n  snippet_seconds: -1\r\n"})
    assert message in isogloss("run", *options, cwd=tmp_path, fails=True).stderr
    assert not (tmp_path / "data").exists()


def test_a_second_run_in_one_workdir_is_refused(finished_demo, small_demo):
    with (finished_demo / "exp" / ".lock").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another run" in isogloss("run", *small_demo, "--workdir", finished_demo, fails=True).stderr


def test_a_recipe_from_the_template_lists_bad_files_and_fails_on_many(tmp_path):
    recipe, corpus = shutil.copytree(ROOT / "egs" / "TEMPLATE", tmp_path / "mine"), tmp_path / "my corpus"
    files = [write_audio(corpus / f"v{n % 2}" / f"s{n}" / "a.wav", noise(1)) for n in range(10)]
    files[0].write_bytes(b"")
    words = ["run", "--recipe", recipe, "--corpus", corpus, "--workdir", tmp_path / "work", "--stop_stage", "data"]
    isogloss(*words)
    assert table(tmp_path / "work/data/dropped") == {"s0-v0-a": "empty: it has no bytes"}
    for path in files[:5]:
        path.write_bytes(b"junk")
    assert "5 of 10 utterances are unusable" in isogloss(*words, fails=True).stderr
    assert len(table(tmp_path / "work/data/all/utt2spk")) == 9


def test_launch_follows_kaldis_convention(tmp_path):
    done = isogloss("launch", "JOB=1:3", tmp_path / "JOB.log", "bash", "-c", "echo job JOB; [ JOB != 2 ]", fails=True)
    assert f"1 of 3 jobs failed. See {tmp_path}/2.log" in done.stderr
    assert "\njob 3\n" in (tmp_path / "3.log").read_text()


def test_a_changed_recording_or_label_file_makes_the_alignment_stale(finished_demo, tmp_path):
    options = "--workdir", finished_demo, "--dry-run", "true", "--stage", "align", "--stop-stage", "align"
    assert states(isogloss("run", *options)) == {"align": "up to date"}
    for path in (finished_demo / "downloads/phones.ctm", next(finished_demo.glob("downloads/wav/*.wav"))):
        kept = shutil.copy2(path, tmp_path / "kept")
        try:
            path.write_bytes(path.read_bytes() + b" ")
            assert states(isogloss("run", *options)) == {"align": "would run (inputs changed)"}
        finally:
            shutil.copy2(kept, path)
