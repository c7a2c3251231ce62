import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from helpers import ISOGLOSS, isogloss, noise, results, table, write_audio, write_files

# Like Kaldi's run.pl, it gives the words to a shell, and starts all jobs at once.
OWN_LAUNCHER = """#!/usr/bin/env bash
range=${1#JOB=} log=$2
shift 2
for job in $(seq "${range%:*}" "${range#*:}"); do
  words=$(printf '"%s" ' "${@//JOB/$job}")
  env PATH=/usr/bin:/bin bash -c "echo threads $OMP_NUM_THREADS; $words" &>"${log//JOB/$job}" &
done
for job in $(jobs -p); do wait "$job" || exit 1; done
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def slurm():
    if os.geteuid() or not all(map(shutil.which, ("slurmd", "slurmctld", "munged"))):
        pytest.skip("it needs root, and Slurm's and MUNGE's daemons")
    with ExitStack() as stack:
        ports = [str(stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]) for _ in range(3)]
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        daemons = subprocess.Popen([Path(__file__).with_name("loopback_slurm.sh"), folder, *ports])
        try:
            wait_for(lambda: Path(folder, "second.pid").exists() and ask("sinfo", "-ho", "%t") == "idle", 30)
            yield
        finally:
            daemons.terminate()
            daemons.wait()


@pytest.fixture
def words(tmp_path, tiny_encoder):
    """A run with four shards of audio to embed."""
    for number in range(16):
        write_audio(tmp_path / "corpus" / f"v{number % 2}" / f"s{number}" / "a.wav", noise(30, number))
    return ["run", "--recipe", "custom", "--corpus", tmp_path / "corpus", "--encoder", tiny_encoder]


def test_local_jobs_never_outnumber_the_cores(tmp_path):
    script = f"touch {tmp_path}/on.JOB; sleep 0.2; ls {tmp_path} | grep -c on; rm {tmp_path}/on.JOB"
    isogloss(
        "launch", "JOB=1:4", tmp_path / "log" / "JOB", "sh", "-c", script, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    assert {log.read_text().split("\n")[2] for log in (tmp_path / "log").iterdir()} == {"1"}


@pytest.mark.long
def test_any_number_of_jobs_and_any_launcher_give_one_result(words, slurm, tmp_path):
    (own := write_files(tmp_path, {"run.pl": OWN_LAUNCHER}) / "run.pl").chmod(0o755)
    words += ["--analyses", "did", "--set", "did.systems=mfcc,encoder", "--set", "did.network.epochs=2"]
    words += ["--set", "did.network.steps=10", "--set", "did.bootstrap=100"]
    ways = {"one": [], "four": ["--nj", 4, "--cmd", own], "slurm": ["--nj", 2, "--cmd", "slurm --max-jobs-run 2"]}
    for name, options in ways.items():
        isogloss(*words, *options, "--workdir", tmp_path / name)
        assert results(tmp_path / name) == results(tmp_path / "one")
        for file in ("dump/embed/layer3_max.ark", "exp/did/rich/mfcc/model/model.safetensors"):
            assert (tmp_path / name / file).read_bytes() == (tmp_path / "one" / file).read_bytes()
    threads = max(1, len(os.sched_getaffinity(0)) // 4)
    assert (tmp_path / "four/exp/log/embed.4.log").read_text().startswith(f"threads {threads}\n")


@pytest.mark.slow
def test_a_killed_shard_is_named_and_alone_redone(words, slurm, tmp_path):
    words += ["--workdir", work := tmp_path / "work", "--stop-stage", "embed", "--nj", "2", "--cmd", "slurm"]
    run = subprocess.Popen([ISOGLOSS, *words], stderr=subprocess.PIPE, text=True)
    wait_for((work / "exp/log/embed.2.log").exists)
    ask("scancel", wait_for(lambda: ask("squeue", "-ho", "%F")).split()[0] + "_2")
    assert f"1 of 2 jobs failed. See {work}/exp/log/embed.2.log" in run.communicate()[1] and run.returncode
    isogloss(*words)
    logs = [(work / f"exp/log/embed.{job}.log").read_text() for job in (1, 2)]
    assert "This job has 0 of its 2 shards left" in logs[0] and "This job has 2 of its 2 shards left" in logs[1]


@pytest.mark.slow
def test_stopping_a_run_cancels_its_jobs_and_a_refusal_is_explained(slurm, tmp_path):
    launcher = subprocess.Popen([ISOGLOSS, "slurm", "JOB=1:2", tmp_path / "JOB.log", "sleep", "600"])
    wait_for((tmp_path / "2.log").exists)
    launcher.send_signal(signal.SIGTERM)
    launcher.wait()
    wait_for(lambda: not ask("squeue", "-h"), 30)
    assert "Slurm refused" in isogloss("slurm", "--gpu", 1, tmp_path / "log", "true", fails=True).stderr


@pytest.mark.slow
def test_two_nodes_train_one_network_and_stop_together(words, slurm, tmp_path):
    words += ["--workdir", work := tmp_path / "work", "--analyses", "did", "--stop-stage", "fhvae"]
    for setting in ("did.systems=z1", "fhvae.shape.width=16", "fhvae.epochs=2", "fhvae.steps=10"):
        words += ["--set", setting]
    assert "needs a scheduler" in isogloss(*words, "--num-nodes", 2, fails=True).stderr
    words += ["--num-nodes", "2", "--cmd", "slurm"]
    run = subprocess.Popen([ISOGLOSS, *words, "--set", "fhvae.epochs=9999"])
    wait_for((work / "exp/log/fhvae.1.log").exists)
    run.terminate()
    run.wait()
    wait_for(lambda: not ask("squeue", "-h"), 60)
    isogloss(*words)
    log = (work / "exp/log/fhvae.1.log").read_text()
    # Each node took five of an epoch's ten batches.
    assert "srun" in log and re.search(r"2epoch results: \[train\].*?total_count=10,", log)
    assert len(table(work / "exp/fhvae/z1.scp")) >= 16

    failing = "sh", "-c", '[ "$SLURM_NODEID" = 0 ] && sleep 600'
    done = isogloss("slurm", "--num_nodes", 2, tmp_path / "log", "srun", *failing, fails=True, timeout=120)
    assert f"See {tmp_path}/log" in done.stderr
