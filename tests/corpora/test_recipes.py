"""The recipes on invented corpora. Those that have their own tests elsewhere are named in ELSEWHERE."""

import re
import shlex
import shutil
import sys
from collections import Counter

import pytest

import layouts
from helpers import command, isogloss, recipe_script, results, table, write_files
from isogloss import ROOT
from isogloss.data.checks import load_data_dir
from isogloss.pipeline.settings import all_settings
from isogloss.report.sections.published import Published
from isogloss.settings.conf import Conf, read_yaml

RECOGNIZER = ["recognizer.frozen_layers=0", "recognizer.trained_layers=0", "recognizer.epochs=12"]
RECOGNIZER += ["recognizer.head_learning_rate=0.02", "recognizer.batch_size=2", "recognizer.speeds=1"]
NETWORK = ["did.network.shape.filters=8,8,8,8", "did.network.epochs=1", "did.network.steps=2", "did.network.average=1"]
FEW_VOICES = ["embed.layers=1", "only_supported=false", "landscape.thin_varieties=map"]
# By recipe, the settings that shrink it and the analyses that it must report.
RUNS = {
    "speech_accent_archive": (["did.systems=encoder"], ["landscape", "did"]),
    "timit": (RECOGNIZER, ["mismatch", "probe"]),
    "zeroth_korean": ([*RECOGNIZER, "data.match_voices=false", "g2p.dictionary=corpus/words.dict"], ["mismatch"]),
    "openslr83": (["embed.layers=1"], ["landscape"]),
    "common_voice": (FEW_VOICES, ["landscape"]),
    "aihub_dialect": (FEW_VOICES, ["landscape"]),
    "adi17": (["embed.layers=1", *NETWORK], ["did"]),
    "pangloss": ([], ["landscape"]),
}
ELSEWHERE = {"demo", "custom", "austrian", "aihub_senior", "mgb3", "voxangeles", "l2arctic", "TEMPLATE"}


def listed(name, folder, *assignments):
    module, conf = recipe_script(name), Conf()
    if not (folder / "corpus").exists():
        getattr(layouts, name)(folder / "corpus")
    conf.add_file(ROOT / "egs" / name / "conf" / "default.yaml", defines_recipe=True)
    for assignment in assignments:
        conf.assign(assignment)
    settings = module.Settings(**all_settings(conf).corpus) if hasattr(module, "Settings") else None
    shutil.rmtree(out := folder / "out", ignore_errors=True)
    module.prepare(folder / "corpus", out, settings)
    return load_data_dir(out, ("wav.scp", "utt2lang")), table(out / "dropped"), table(out / "excluded")


def test_every_recipe_is_run_and_says_how_to_get_its_corpus():
    for script in ROOT.glob("egs/*/local/data.sh"):
        recipe, conf = script.parents[1], Conf()
        conf.add_file(recipe / "conf" / "default.yaml", defines_recipe=True)
        assert recipe.name in RUNS.keys() | ELSEWHERE or script.with_name("fixture.py").exists()
        assert (
            script.with_name("download.sh").exists()
            or all_settings(conf).access
            or script.with_name("fixture.py").exists()
        )
    assert "LDC93S1" in isogloss("run", "--recipe", "timit", "--dry-run", "true", fails=True).stderr


def test_published_tables_are_whole():
    for recipe in ("pangloss", "aihub_senior", "austrian", "mgb3"):
        for one in Published(**read_yaml(ROOT / "egs" / recipe / "published.yaml")).tables:
            assert {len(values) for values in one.rows.values()} == {len(one.columns)}
            if one.figures == "landscape.similarity":
                assert [sum(filter(None, row)) for row in one.rows.values()] == pytest.approx([100] * 13, abs=0.4)


def test_openslr83_keeps_the_commas_of_its_prompts(tmp_path):
    data, *_ = listed("openslr83", tmp_path)
    assert set(data["text"].values()) == {'Well, "no," she said'}
    assert (data["utt2lang"]["irm_00484-0123"], data["spk2gender"]["wef_03484"]) == ("irish", "f")


def test_common_voice_takes_speakers_of_one_accent(tmp_path):
    data, _, excluded = listed("common_voice", tmp_path)
    assert set(data["utt2lang"].values()) == {"india_and_south_asia_india_pakistan_sri_lanka", "scottish_english"}
    assert (len(data.utterances), len(set(excluded.values())), set(data["text"].values())) == (40, 3, {'"Go, he said'})


def test_a_comma_parts_common_voices_accents_only_between_labels():
    labels = recipe_script("common_voice")._labels
    plate, india = "Rioplatense: Argentina, Uruguay", "India and South Asia (India,Pakistan)"
    assert labels(plate, [plate]) == [plate] and labels("Irish, Welsh", ["Irish", "Welsh"]) == ["Irish", "Welsh"]
    assert labels(f"{plate},{india}", []) == labels(f"{plate}|{india}", []) == [plate, india]


def test_aihub_dialect_cuts_conversations_and_cleans_their_markup(tmp_path):
    data, dropped, excluded = listed("aihub_dialect", tmp_path)
    assert [data["text"][f"djsr1_{u}"] for u in ("1-00000", "2-00001")] == ["가꼬 왔다", ""]
    assert (data["segments"]["djsr1_2-00001"], data["utt2lang"]["djsr1_2-00001"]) == ("djsr1 1 1.9", "jeolla")
    assert (dropped, len(excluded)) == ({"dksr9": "it has no JSON label"}, 6)


def test_adi17_takes_whole_videos_and_cut_segments(tmp_path):
    data, dropped, _ = listed("adi17", tmp_path)
    assert data["segments"]["-a_train1_000100-000190"] == "-a_train1 1 1.9"
    assert data["segments"]["-a_dev1_000100-000190"].endswith(" 0 -1")
    assert (list(dropped), data.has_speaker_labels) == (["gone_000000-000090"], False)


def test_pangloss_finds_the_varieties_among_subjects_and_places(tmp_path):
    data, _, excluded = listed("pangloss", tmp_path)
    groups = {"yongning_na": "na", "lataddi_na": "na", "laze": "laze"}
    assert data["lang2group"] == groups | dict.fromkeys(["montemitro", "san_felice_del_molise"], "na_našu")
    assert (sorted(excluded), excluded["t0"]) == (["t0", "t11", "t17", "t5"], "it is a word list")


def test_pangloss_reads_real_catalogues_and_annotations(real_data, tmp_path):
    shutil.copytree(real_data / "pangloss_samples", tmp_path / "corpus")
    data, _, excluded = listed("pangloss", tmp_path)
    assert (list(data["utt2lang"].values()), list(excluded)) == (["yongning_na"], ["crdo_twh_t19_sound_rec"])
    (tmp_path / "corpus/dialects.csv").write_text(
        "file;variety\ncrdo-TWH_T19_SOUND_rec.mp3;Tai Dón\ncrdo-NRU_F5_HINAMI;Na\n"
    )
    data, dropped, _ = listed("pangloss", tmp_path, "corpus.sentences=true")
    assert {speaker: len(own.split()) for speaker, own in data.with_inverses()["spk2utt"].items()} == {
        "guo_geiruo": 10,
        "nong_van_chom": 13,
    }
    first = "nong_van_chom-crdo_twh_t19_sound_rec-0001"
    assert (data.segment(first).end, data["text"][first][:9], dropped) == (7.719345, "an˨˨ ni˧˩", {})


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RUNS)
def test_a_recipe_runs_to_a_report(recipe, tiny_encoder, tmp_path):
    getattr(layouts, recipe)(tmp_path / "corpus")
    assignments, analyses = RUNS[recipe]
    options = [word for assignment in assignments for word in ("--set", assignment)]
    isogloss(
        "run",
        "--recipe",
        recipe,
        "--corpus",
        "corpus",
        "--encoder",
        tiny_encoder,
        *options,
        "--workdir",
        "work",
        cwd=tmp_path,
    )
    found, report = results(tmp_path / "work"), (tmp_path / "work/exp/RESULTS.md").read_text()
    assert list(found) == analyses
    if recipe == "pangloss":
        ours = found["landscape"]["paper"]
        assert f"| laze | 0.96 / {ours['utterance_split']['classes']['laze']['precision']:.2f} |" in report
        assert f"| file_name_control | 0.45 / {ours['file_name_control']['macro']['f1']:.2f} |" in report
        assert f"| 72.4 / {ours['similarity']['per_cent'][4][0]:.1f} |" in report and "| naxi | 0.99 / – |" in report


@pytest.mark.slow
def test_the_guide_adds_a_corpus_outside_the_checkout(tiny_encoder, tmp_path):
    guide = (ROOT / "docs/recipes.md").read_text()
    calls, prepare, conf, fixture = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)[:4]
    new, smoke = (shlex.split(line)[1:] for line in calls.splitlines())
    isogloss(*new, cwd=tmp_path)
    files = {"local/prepare.py": prepare, "conf/default.yaml": conf, "local/fixture.py": fixture}
    recipe = write_files(tmp_path / new[-1], files)
    assert isogloss(*smoke, "--encoder", tiny_encoder, cwd=tmp_path).stdout.endswith("PASSED\n")
    command(sys.executable, recipe / "local/fixture.py", tmp_path / "corpus")
    options = "--recipe", new[-1], "--corpus", "corpus", "--workdir", "work", "--stop-stage", "data"
    isogloss("run", *options, "--set", "corpus.oldest=60", cwd=tmp_path)
    assert table(tmp_path / "work/data/excluded") == {"speaker7-story": "its speaker is over 60"}
    assert Counter(table(tmp_path / "work/data/all/utt2lang").values()) == {"north_coast": 4, "uplands": 3}


@pytest.mark.slow
def test_a_new_recipe_and_the_guides_pass_their_smoke_tests(tiny_encoder, tmp_path):
    isogloss("new-recipe", tmp_path / "mine")
    assert "exists" in isogloss("new-recipe", tmp_path / "mine", fails=True).stderr
    for recipe in (tmp_path / "mine", ROOT / "egs" / "voxangeles"):
        assert isogloss("smoke-test", recipe, "--encoder", tiny_encoder).stdout.endswith("PASSED\n")


@pytest.mark.slow
def test_voxangeles_is_fetched_and_its_unknown_speakers_support_no_claim(real_data, tiny_encoder, tmp_path):
    mirror = (real_data / "voxangeles" / "data" / "audited_aligned").as_uri()
    options = "--set", f"download.base={mirror}", "--encoder", tiny_encoder, "--workdir", tmp_path
    isogloss("run", "--recipe", "voxangeles", *options)
    found = results(tmp_path)
    assert len(table(tmp_path / "data/all/utt2spk")) == 258
    assert found["landscape"]["default"] is None and "skipped" in found["probe"]["default"]
