"""Each step on its own, outside any workdir, with no more input than it says it needs."""

import json
import shlex
import shutil

import kaldiio
import pytest

from helpers import isogloss, results, run_here, table, write_files
from isogloss import api, commands
from isogloss.data.ctm import read_ctm
from isogloss.data.praat import read_textgrid
from isogloss.errors import IsoglossError


def only(source, folder, *names):
    """A data dir with some of another's files."""
    return write_files(folder, {name: (source / name).read_text() for name in names})


@pytest.mark.parametrize("name", commands.names())
def test_the_example_in_each_help_is_a_call_that_it_takes(name, capsys):
    with pytest.raises(SystemExit):
        commands.steps_of([name, "--help"])
    example = shlex.split(capsys.readouterr().out.partition("Example:")[2].strip().splitlines()[-1])
    assert example[:2] == ["isogloss", name]
    assert {step.why_due() for step in commands.steps_of(example[1:])} == {"first run"}


def test_g2p_takes_a_word_list_or_a_data_dir(tmp_path):
    write_files(tmp_path, {"words": "\ufeffCat\r\n\r\nice cream\r\nb52\r\n", "text": "a The cat.\nb 3 cats\n"})
    run_here("g2p", tmp_path / "words", tmp_path / "list", "--dictionary", "cmudict")
    assert table(tmp_path / "list/phones") == {"Cat": "k æ t", "ice_cream": "aɪ s | k ɹ i m"}
    assert table(tmp_path / "list/dropped") == {"b52": "a word has no phones: b52"}
    run_here("g2p", tmp_path, tmp_path / "dir", "--dictionary", "cmudict")
    assert (table(tmp_path / "dir/phones"), list(table(tmp_path / "dir/dropped"))) == ({"a": "ð ə | k æ t"}, ["b"])
    assert "the\tð i\n" in (tmp_path / "dir/lexicon.txt").read_text()


def test_recognize_needs_only_wav_scp_and_hears_what_the_pipeline_heard(finished_demo, tmp_path):
    sets, model = finished_demo / "exp/g2p", finished_demo / "exp/recognizer/model"
    data = only(sets / "test", tmp_path / "data", "wav.scp")
    run_here("recognize", model, data, out := tmp_path / "out", "--canonical", sets / "test/phones")
    assert table(out / "text") == table(finished_demo / "exp/recognize/test/text")
    assert (out / "ctm").read_text() == (finished_demo / "exp/recognize/test/ctm").read_text()
    ours, theirs = json.loads((out / "results.json").read_text()), results(finished_demo)["mismatch"]["recognizer"]
    assert ours["test"]["per"]["value"] == pytest.approx(theirs["test"]["per"]["value"])


def test_g2p_and_mismatch_alone_find_the_pipelines_contexts(finished_demo, tmp_path):
    """On the phones that were really said, so that there are findings. Some words get a second pronunciation."""
    work = shutil.copytree(finished_demo, tmp_path / "work", symlinks=True)
    isogloss("run", "--stage", 4, "--stop-stage", 4, cwd=work)
    said = read_ctm(shutil.copy(work / "downloads/phones.ctm", work / "exp/recognize/analysis/ctm"))
    heard = work / "exp/recognize/analysis/text"
    heard.write_text("".join(f"{name} {' '.join(mark.token for mark in marks)}\n" for name, marks in said.items()))
    for lexicon in (work / "data/lexicon.txt", work / "exp/g2p/lexicon.txt"):
        lexicon.write_text(f"{lexicon.read_text()}the\td ə\n")
    head = (work / "exp/log/mismatch.1.log").read_text().partition("\n")[0]
    isogloss(*shlex.split(head)[2:], cwd=work)
    expected = json.loads((work / "exp/mismatch/results.json").read_text())["default"]["findings"]

    run_here("g2p", work / "data/all", tmp_path / "g2p", "--dictionary", work / "data/lexicon.txt")
    data = only(work / "data/all", tmp_path / "data", "utt2spk", "utt2lang")
    found = api.mismatch(data, tmp_path / "g2p/phones", heard, tmp_path / "out", "standard")
    keys = ("variety", "canonical", "recognized", "position", "after", "before", "hits", "tokens")
    assert [[one[key] for key in keys] for one in found] == [[one[key] for key in keys] for one in expected]
    assert any(one["position"] != "any" for one in found)


def test_align_writes_words_and_phones_in_the_recordings_time(finished_demo, tmp_path):
    source = finished_demo / "data/all"
    (utterance, path), text = next(iter(table(source / "wav.scp").items())), table(source / "text")
    files = {"wav.scp": f"rec {path}\n", "segments": "a rec 0.1 -1\nb rec 0.1 -1\n", "utt2spk": "a ann\nb bo\n"}
    data = write_files(tmp_path / "data", files | {"text": f"a {text[utterance]}\nb {text[utterance]}\n"})
    options = "--dictionary", source / "../lexicon.txt", "--recognizer", finished_demo / "exp/recognizer/model"
    run_here("align", data, tmp_path / "out", *options)
    tiers = {tier.name: tier.marks for tier in read_textgrid(tmp_path / "out/textgrids/rec.TextGrid")}
    assert list(tiers) == ["ann - words", "ann - phones", "bo - words", "bo - phones"]
    assert [mark.token for mark in tiers["bo - words"]] == text[utterance].split()
    assert {mark.start for mark in tiers["bo - words"]} < {mark.start for mark in tiers["bo - phones"]}
    starts = [mark.start + 0.1 for mark in read_ctm(tmp_path / "out/ctm")["b"]]
    assert [mark.start for mark in tiers["bo - phones"]] == pytest.approx(starts, abs=2e-3)


def test_embed_landscape_and_report_work_on_a_plain_data_dir(finished_demo, tiny_encoder, tmp_path):
    data = only(finished_demo / "data/all", tmp_path / "data", "wav.scp", "utt2spk", "utt2lang")
    quick = "--set", "landscape.folds=3", "--set", "landscape.bootstrap=100", "--set", "probe.bootstrap=100"
    run_here("embed", data, vectors := tmp_path / "vectors", "--encoder", tiny_encoder, "--layers", "last")
    fewer = only(finished_demo / "data/train", tmp_path / "fewer", "utt2spk", "utt2lang")
    run_here("landscape", fewer, vectors, tmp_path / "landscape", *quick)
    run_here("probe", data, vectors / "layer3_mean.scp", tmp_path / "probe", *quick)
    sets, heard = finished_demo / "exp/g2p/analysis", finished_demo / "exp/recognize/analysis"
    run_here("mismatch", data, sets / "phones", heard / "text", tmp_path / "mismatch")
    analyses = [f"--{name}={tmp_path / name}" for name in ("landscape", "probe", "mismatch")]
    run_here("report", data, tmp_path / "exp", *analyses)
    assert results(tmp_path)["landscape"]["snippets"] == len(table(fewer / "utt2spk")) < 60
    assert list(results(tmp_path)) == ["landscape", "mismatch", "probe"]
    assert "60 utterances, 6 speakers." in (tmp_path / "exp/RESULTS.md").read_text()
    [answer] = api.identify(tmp_path / "landscape/model", list(table(data / "wav.scp").values())[:1])
    assert answer.keys() == set(table(data / "utt2lang").values())


def test_dialect_identification_runs_command_by_command(finished_demo, tmp_path):
    parts = [
        only(finished_demo / "data" / name, tmp_path / "data" / name, "wav.scp", "utt2spk", "utt2lang")
        for name in ("train", "test")
    ]
    settings, store, fhvae = ("--config", finished_demo / "exp/run.yaml"), tmp_path / "features", tmp_path / "fhvae"
    run_here("features", *parts, store, "--test", parts[1])
    assert table(store / "unlabelled").keys() == table(parts[0] / "utt2spk").keys()
    run_here("train-fhvae", store, fhvae, *settings)
    run_here("extract", fhvae / "model", store, fhvae)
    latents, frames = (kaldiio.load_scp(str(scp)) for scp in (fhvae / "z1.scp", store / "mfcc.scp"))
    assert {key: len(latents[key]) for key in latents} == {key: len(frames[key]) for key in frames}
    with pytest.raises(IsoglossError, match="it needs --features"):
        run_here("train-did", tmp_path / "data", tmp_path / "did", "--systems", "mfcc")
    run_here("train-did", tmp_path / "data", tmp_path / "did", "--features", store, "--fhvae", fhvae, *settings)
    run_here("features", *parts, leaky := tmp_path / "leaky")
    with pytest.raises(IsoglossError, match="has test utterances"):
        run_here("train-did", tmp_path / "data", tmp_path / "no", "--systems=z1", "--features", leaky, "--fhvae", fhvae)
    run_here("fuse", tmp_path / "data", tmp_path / "did", tmp_path / "fused", "--set", "did.held_out=0.3")
    poor = json.loads((tmp_path / "fused/results.json").read_text())["conditions"]["poor"]
    assert list(poor["systems"]) == ["mfcc", "z1", "fusion"] and poor["not_run"]["encoder"] == "it needs --embeddings"


@pytest.mark.parametrize(
    "words",
    [
        "features X OUT",
        "g2p X OUT",
        "g2p-sets X OUT",
        "train-recognizer X X OUT",
        "recognize X X OUT",
        "align X OUT",
        "landscape X X OUT",
        "train-fhvae X OUT",
        "extract X X OUT",
        "train-did X OUT --features X",
        "fuse X X OUT",
        "report X OUT",
        "quinphones X X OUT",
        "channel X OUT",
        "probe X X OUT",
        "train-ivectors X OUT",
    ],
)
def test_an_absent_input_is_named_and_nothing_is_written(words, tmp_path):
    done = isogloss(*words.replace("X", "absent").split(), cwd=tmp_path, fails=True)
    assert "ERROR: absent" in done.stderr and not (tmp_path / "OUT").exists()
