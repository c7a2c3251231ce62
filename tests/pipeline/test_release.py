import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import kaldiio
import numpy as np
import pytest

from helpers import command, isogloss, results, talk, write_audio, write_files
from isogloss import ROOT, api


def test_the_examples_of_the_api_run(finished_demo, tmp_path, monkeypatch, capsys):
    for name in ("downloads", "data", "exp"):
        (tmp_path / name).symlink_to(finished_demo / name)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)), found := {})
    fusion = results(finished_demo)["did"]["conditions"]["rich"]["systems"]["fusion"]
    assert found["figures"]["accuracy"] == pytest.approx(fusion["default"]["all"]["accuracy"]["value"])
    assert sum(found["first"].values()) == pytest.approx(1) and (tmp_path / "my_mismatch/findings.tsv").exists()


def test_the_api_embeds_as_the_command_does_and_names_a_bad_file(tiny_encoder, tmp_path):
    audio = [write_audio(tmp_path / f"{name}.wav", talk(1, seed)) for seed, name in enumerate("ba")]
    write_files(tmp_path / "data", {"wav.scp": "".join(f"{path.stem} {path}\n" for path in audio)})
    isogloss("embed", tmp_path / "data", tmp_path / "out", "--encoder", tiny_encoder)
    theirs = dict(kaldiio.load_ark(str(tmp_path / "out" / "layer3_max.ark")))
    np.testing.assert_allclose(api.embed(audio, tiny_encoder, pooling="max"), [theirs["b"], theirs["a"]], atol=1e-4)
    with pytest.raises(api.IsoglossError, match=r"gone\.wav: cannot open"):
        api.embed([*audio, "gone.wav"], tiny_encoder)


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("egs/*/*.md")]:
        for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert heading in {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in titles}, page


@pytest.mark.slow
def test_the_wheel_runs_the_demo_outside_the_checkout(small_demo, tmp_path):
    """The dependencies are borrowed from this environment, whose own isogloss stays out of reach."""
    uv, venv = ROOT / ".tools" / "uv" / "bin" / "uv", tmp_path / "my env"
    command(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    command(uv, "venv", "--python", sys.executable, venv)
    command(uv, "pip", "install", "--no-deps", "--python", venv, next(tmp_path.glob("*.whl")))
    (packages := next(venv.glob("lib/*/site-packages"))).joinpath("borrowed.pth").write_text(site.getsitepackages()[0])
    options = {"cwd": write_files(tmp_path / "empty folder", {}), "env": {"PATH": os.defpath, "HOME": str(Path.home())}}
    command(venv / "bin" / "isogloss", "run", *small_demo, "--analyses", "landscape", **options)
    assert list(results(options["cwd"])) == ["landscape"]
    assert str(packages) in (options["cwd"] / "exp" / "log" / "data.log").read_text()
    shipped = {path.parents[1].name for path in packages.glob("isogloss/share/egs/*/local/data.sh")}
    assert shipped >= {"custom", "mgb3", "TEMPLATE"} and not list(packages.glob("isogloss/share/egs/*/exp"))
    command(venv / "bin" / "isogloss", "new-recipe", "mine", **options)
    assert (options["cwd"] / "mine" / "local" / "prepare.py").exists()


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=50m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("it needs the right to mount a file system")
    yield disk
    command("umount", "--lazy", disk)


def corpus_in(folder):
    for number in range(12):
        write_audio(folder / f"v {number % 2}" / f"s {number}" / "a b.wav", talk(1, number))
    return "run", "--recipe", "custom", "--analyses", "landscape", "--corpus", folder


@pytest.mark.slow
def test_a_full_disk_is_named_and_costs_no_earlier_result(small_disk, tiny_encoder, tmp_path):
    work = small_disk / "work"
    words = *corpus_in(tmp_path / "corpus"), "--encoder", tiny_encoder, "--workdir", work
    isogloss(*words)
    before = {path: path.read_bytes() for path in (work / "exp/report.html", work / "dump/embed/layer1_mean.ark")}
    for room in (0, 100_000):
        (small_disk / "filler").write_bytes(b"")
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        done = isogloss(*words, "--set", "embed.snippet_seconds=0.1", fails=True)
        assert re.search("is full|No space left", done.stderr)
        assert all(path.read_bytes() == content for path, content in before.items())
    (small_disk / "filler").unlink()
    isogloss(*words, "--set", "embed.snippet_seconds=0.1")
    assert results(work)["landscape"]["snippets"] == 120


@pytest.mark.slow
def test_a_read_only_corpus_needs_no_writing(small_disk, tiny_encoder, tmp_path):
    words = corpus_in(small_disk / "my corpus")
    command("mount", "-o", "remount,ro", small_disk)
    isogloss(*words, "--encoder", tiny_encoder, "--workdir", tmp_path / "my work")
    assert results(tmp_path / "my work")["landscape"]["snippets"] == 12


def test_an_encoder_that_cannot_be_fetched_is_named(tmp_path):
    write_files(tmp_path, {"wav.scp": f"a {write_audio(tmp_path / 'a.wav', talk(1))}"})
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    assert "--encoder" in isogloss("embed", tmp_path, tmp_path / "out", env=offline, fails=True).stderr
