import fcntl
import os
import subprocess

import kaldiio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ISOGLOSS, isogloss, noise, run_here, table, write_audio, write_files
from isogloss.errors import IsoglossError
from isogloss.runtime.jobs import Job, Shards


@pytest.fixture
def data(tmp_path):
    """Three shards of audio."""
    paths = [write_audio(tmp_path / f"{number}.wav", noise(70, number)) for number in range(3)]
    return write_files(tmp_path / "data", {"wav.scp": "".join(f"u{path.stem} {path}\n" for path in paths)})


def features(folder):
    return {key: np.array(matrix) for key, matrix in kaldiio.load_scp(str(folder / "mfcc.scp")).items()}


@given(st.lists(st.floats(0.1, 200), max_size=30), st.integers(1, 9), st.integers(1, 3))
def test_jobs_share_out_every_shard_once(tmp_path_factory, seconds, jobs, together):
    shards, done = Shards.by_duration(list(enumerate(seconds)), tmp_path_factory.getbasetemp() / "absent"), []
    for number in range(1, jobs + 1):
        shards.compute(Job(number, jobs), "", lambda due: done.extend(due) or due, together)
    assert [item for number in done for item in shards.items[number]] == list(range(len(seconds)))


def test_the_last_job_writes_the_output_whichever_it_is(data, tmp_path):
    run_here("features", data, tmp_path / "whole")
    for number in (3, 1, 1):
        run_here("features", data, out := tmp_path / "shared", "--job", f"{number}/3")
        assert not (out / "mfcc.scp").exists()
    run_here("features", data, out, "--job", "2/3")
    together = [subprocess.Popen([ISOGLOSS, "features", data, tmp_path / "at once", f"--job={n}/4"]) for n in "1234"]
    assert [job.wait() for job in together] == [0] * 4
    for folder in (out, tmp_path / "at once"):
        np.testing.assert_equal(features(folder), features(tmp_path / "whole"))
        assert not list(folder.glob(".partial*"))


def test_a_repeat_notices_each_kind_of_change(data, tmp_path, caplog):
    def works(*options):
        caplog.clear()
        run_here("features", data, out, "--config", conf, "--kind", "mfcc", *options)
        return "is up to date" not in caplog.text

    caplog.set_level("INFO", "isogloss")
    out, conf = tmp_path / "out", write_files(tmp_path, {"my.yaml": "features: {dither: 2}"}) / "my.yaml"
    assert (works(), works(), works("--force", "true"), works("--force", "false")) == (True, False, True, False)
    changes = [
        lambda: conf.write_text("features: {dither: 3}"),
        lambda: write_audio(tmp_path / "0.wav", noise(3)),
        lambda: (data / "segments").write_text("a u0 0 1\nb u1 0 1\nc u2 0 1\n"),
        lambda: next(out.glob("arks/*/vad.ark")).unlink(),
    ]
    for change in changes:
        change()
        assert (works(), works()) == (True, False)
    conf.write_text("features: {dither: 3.0}\nfhvae: {epochs: 1}")
    os.utime(data / "wav.scp")
    assert not works()


def test_a_moved_output_is_kept_and_points_to_its_new_place(data, tmp_path):
    run_here("features", data, tmp_path / "old")
    before, new = features(tmp_path / "old"), (tmp_path / "old").rename(tmp_path / "new")
    assert "is up to date" in isogloss("features", data, new).stderr
    np.testing.assert_equal(features(new), before)


def test_a_second_run_of_one_step_is_refused(data, tmp_path):
    with (write_files(tmp_path / "out", {}) / ".features.lock").open("a") as held:
        fcntl.lockf(held, fcntl.LOCK_EX, 0, 1)
        assert "another run" in isogloss("features", data, tmp_path / "out", fails=True).stderr


def test_an_output_never_replaces_an_input(tmp_path):
    data = write_files(tmp_path, {"text": "a The cat.\n"})
    with pytest.raises(IsoglossError, match="which is an input"):
        run_here("g2p", data, data, "--dictionary", "cmudict")
    assert table(data / "text") == {"a": "The cat."}
