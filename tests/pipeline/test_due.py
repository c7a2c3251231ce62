"""A step is due when its inputs, its own settings or its code change, and only then."""

import os
import shlex
import shutil

import pytest

from helpers import ISOGLOSS, command, due, isogloss, states
from isogloss import ROOT

AUDIO = {"embed", "train_recognizer", "recognize", "recognize_test", "quinphones", "channel_embed", "channel_phones"}


def forecast(workdir, *options, **how):
    """What is due of itself, rather than if an earlier step's output changes."""
    found = due(isogloss("run", "--workdir", workdir, "--dry-run", "true", *options, **how))
    return {name: state.removeprefix("would run ") for name, state in found.items() if "if the output" not in state}


@pytest.fixture
def checkout(tmp_path):
    """A copy of the source, and the environment in which `isogloss` runs it."""
    for part in ("local", "conf", "utils", "egs/demo/local", "egs/demo/conf", "egs/TEMPLATE"):
        shutil.copytree(ROOT / part, tmp_path / "checkout" / part)
    return tmp_path / "checkout", os.environ | {"PYTHONPATH": str(tmp_path / "checkout/local")}


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("landscape.bootstrap=200", {"landscape": "(settings changed)"}),
        ("landscape.fusion=1", {"landscape": "(settings changed)", "train_did": "(settings changed: encoder)"}),
        ("did.network.epochs=3", {"train_did": "(settings changed: mfcc, z1)"}),
        ("did.bootstrap=200", {"score_did": "(settings changed)"}),
        ("did.word_units=100", {}),
        ("recognize.scoring_map=timit39", {"recognize_test": "(settings and inputs changed)"}),
        ("recognizer.least_kept=0.9", {"g2p": "(settings changed)"}),
        ("report.anonymous=true", {"report": "(settings and inputs changed)"}),
    ],
)
def test_a_setting_makes_only_its_own_stage_stale(finished_demo, assignment, expected):
    assert forecast(finished_demo, "--set", assignment) == expected


@pytest.mark.slow
def test_an_edit_makes_stale_the_steps_that_run_that_code(finished_demo, checkout):
    root, environment = checkout
    edits = {
        "egs/demo/local/sentences.py": {"download"},
        "egs/demo/local/prepare.py": {"data"},
        "local/isogloss/encoders/families/wav2vec2.py": AUDIO | {"align"},
        "local/isogloss/did/fhvae/training.py": {"fhvae"},
        "local/isogloss/did/features/spectra.py": {"features"},
        "local/isogloss/did/systems/phonotactic.py": {"train_did"},
        "local/isogloss/mismatch/context.py": {"mismatch"},
        "local/isogloss/report/page.css": {"report"},
        "local/isogloss/pipeline/slurm.py": set(),
    }
    for name, expected in edits.items():
        text = (root / name).read_text()
        (root / name).write_text(f"{text}\n")
        assert forecast(finished_demo, env=environment).keys() == expected, name
        (root / name).write_text(text)
    for path in root.glob("local/isogloss/commands/[a-z]*.py"):
        path.write_text(f"{path.read_text()}\n")
    every_line = forecast(finished_demo, "--force", "true").keys()
    assert forecast(finished_demo, env=environment).keys() == every_line - {"download"} and len(every_line) == 21


@pytest.mark.slow
def test_force_redoes_the_chosen_stages_and_their_like_output_leaves_the_rest(finished_demo, tmp_path):
    work = shutil.copytree(finished_demo, tmp_path / "work", symlinks=True)
    done = isogloss("run", "--stage", "embed", "--stop-stage", 2, "--force", "true", "--nj", 2, cwd=work)
    assert states(done) == {"embed": "running (forced)"}
    assert "and keeping 0" in (work / "exp/log/embed.2.log").read_text()
    assert forecast(work) == {}


def test_an_edited_input_stops_later_stages_from_mixing_old_and_new(finished_demo, tmp_path):
    work = shutil.copytree(finished_demo, tmp_path / "work", symlinks=True)
    ctm = work / "exp/align/ctm"
    ctm.write_text(ctm.read_text().partition("\n")[2])
    done = isogloss("run", "--stage", "report", cwd=work, fails=True)
    assert "the input of stage 9 quinphones has changed since it ran. Run again with --stage 9." in done.stderr
    assert forecast(work) == {"align": "(ctm was edited or removed)", "quinphones": "(inputs changed)"}


def test_the_command_at_the_head_of_each_log_runs_as_it_is(finished_demo, tmp_path):
    logs = list(finished_demo.glob("exp/log/*.log"))
    assert len(logs) == 21
    bare = {"PATH": os.defpath, "HOME": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}
    for log in logs:
        head = log.read_text().partition("\n")[0].removeprefix("# ")
        assert shlex.split(head)[0] == str(ISOGLOSS)
        said = command("bash", "-c", head, cwd=finished_demo, env=bare).stderr
        assert "is up to date" in said and " numpy\n" not in said, head


def test_a_new_stage_is_one_module_and_one_stanza(checkout, tmp_path):
    root, environment = checkout
    guide = (ROOT / "docs/architecture.md").read_text().partition("## Adding a stage")[2]
    module, stanza = (guide.partition(f"```{language}\n")[2].partition("```")[0] for language in ("python", "sh"))
    (root / "local/isogloss/commands/count_speakers.py").write_text(module)
    with (root / "utils/pipeline.sh").open("a") as pipeline:
        pipeline.write(stanza)
    command(ISOGLOSS.with_name("python"), root / "egs/TEMPLATE/local/fixture.py", tmp_path / "corpus")
    run = "run", "--recipe", "TEMPLATE", "--corpus", tmp_path / "corpus", "--workdir", tmp_path / "work"
    isogloss(*run, "--stop-stage", 1, env=environment)
    for state in ("running (first run)", "up to date"):
        assert states(isogloss(*run, "--stage", "speakers", env=environment)) == {"speakers": state}
    assert (tmp_path / "work/exp/speakers/count").read_text() == "8\n"
