"""What release d36c0ba stored.

format1.tar.xz is its workdir of a small demo, which is synthetic speech, with an encoder of random weights. Most audio
and the large arks are left out. answers.json holds what that release's models made of the one recording.
"""

import json
import tarfile
from pathlib import Path

import kaldiio
import pytest
from rapidfuzz.distance import Levenshtein

from helpers import due, isogloss, results, run_here, table, write_files
from isogloss import api

RECORDING = "downloads/wav/voice001-north_hill-001.wav"
# Today's intervals differ from that release's, and so does all that follows from a system's calibration. It had
# no controls.
REVISED = {"low", "high", "support", "pairs", "claim", "band", "withheld", "tangles"}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(tmp_path / "old")
    return tmp_path / "old"


def figures(value):
    """Each leaf of some results by its path, without the record of how they were made."""
    if isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        if "det" in value:
            entries = [("paper", value["paper"])]
        kept = ((key, inner) for key, inner in entries if key not in {"provenance", "settings", *REVISED})
        return {(key, *path): leaf for key, inner in kept for path, leaf in figures(inner).items()}
    return {(): value}


def test_its_models_give_the_answers_that_they_gave(old):
    answers = json.loads((old / "answers.json").read_text())
    # The others are too weak to favour any variety.
    for model in ("exp/did/poor/encoder/model", "exp/did/rich/encoder/model", "exp/did/rich/mfcc/model"):
        [found] = api.identify(old / model, [old / RECORDING], encoder=str(old / "encoder"))
        expected = answers["identify"][model]
        assert found == pytest.approx(expected, abs=(max(expected.values()) - min(expected.values())) / 20)
    data = write_files(old / "one", {"wav.scp": f"one {old / RECORDING}\n"})
    run_here("features", data, old / "frames")
    run_here("extract", old / "exp/fhvae/model", old / "frames", old / "latents")
    assert kaldiio.load_scp(str(old / "latents/svector.scp"))["one"] == pytest.approx(answers["svector"], abs=2e-3)
    run_here("recognize", old / "exp/recognizer/model", data, old / "heard", "--encoder", old / "encoder")
    heard, stored = table(old / "heard/text")["one"], table(old / "exp/recognize/analysis/text")[Path(RECORDING).stem]
    # Processors differ in their arithmetic, which can move a phone of so weak a recogniser.
    assert stored and Levenshtein.normalized_distance(heard.split(), stored.split()) < 0.35


def test_later_stages_build_on_its_workdir_and_give_its_results(old):
    before = results(old)
    assert f"{before['landscape']['default']['snippet']['macro_f1']['value']:.3f}" in isogloss("compare", old).stdout
    for first, last in [(3, 3), (7, 7), (13, 14)]:
        done = isogloss("run", "--stage", first, "--stop-stage", last, cwd=old)
        assert "an earlier release made it" in done.stderr and "other settings" not in done.stderr
    assert figures(results(old)) == pytest.approx(figures(before), abs=1e-3)
    assert not list(old.rglob(".backup"))
    assert len(kaldiio.load_scp(str(old / "dump/embed/layer3_mean.scp"))[f"{Path(RECORDING).stem}-0000"]) == 32
    assert "voice001" not in (old / "exp/report.html").read_text()


def test_every_file_of_its_stamps_belongs_to_a_step_of_today(old):
    def stamped():
        stamps = {path: json.loads(path.read_text()) for path in old.rglob(".*.json")}
        return {path.parent / name: path.name for path, stamp in stamps.items() for name in stamp["files"]}

    before = stamped()
    isogloss("run", "--stage", "report", cwd=old)
    assert stamped().keys() >= {path for path, stamp in before.items() if stamp != ".report.json"}
    forecast = due(isogloss("run", "--dry-run", "true", cwd=old))
    assert not [name for name, state in forecast.items() if "first run" in state]
    # Its corpus would not be made again, but for the audio that is left out.
    assert forecast["download"].endswith("was edited or removed)")
