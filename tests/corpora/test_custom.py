import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from helpers import isogloss, noise, recipe_script, results, table, write_audio, write_files
from isogloss.data.checks import load_data_dir
from isogloss.data.labels import safe_ids
from isogloss.errors import IsoglossError

custom = recipe_script("custom")

CLEAN = "file,speaker,variety,start,end\nwav/a.wav,Ann,North East,0.5,1.25\nwav/é.wav,Bo,South,,\n"
ELAN = """<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///x/a.mp4" MIME_TYPE="video/mp4"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///x/a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="100"/></HEADER><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="800"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="1500"/><TIME_SLOT TIME_SLOT_ID="t4"/></TIME_ORDER>
<TIER TIER_ID="ref@A" PARTICIPANT="Ann"><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1"
TIME_SLOT_REF2="t2"><ANNOTATION_VALUE>story.1</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx@A" PARTICIPANT="Ann" PARENT_REF="ref@A"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a2"
ANNOTATION_REF="a1"><ANNOTATION_VALUE>we rowed</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="ref@I" PARTICIPANT="Interviewer"><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3"
TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3"><ANNOTATION_VALUE>and?</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
</TIER></ANNOTATION_DOCUMENT>"""


@pytest.fixture
def corpus(tmp_path):
    for name in ("a", unicodedata.normalize("NFD", "é")):
        write_audio(tmp_path / "corpus" / "wav" / f"{name}.wav", noise(2))
    return tmp_path / "corpus"


def listed(corpus, files=None, tiers=()):
    custom.prepare(write_files(corpus, files or {}), out := corpus.with_name("out"), custom.Settings(tiers=list(tiers)))
    return load_data_dir(out, ("wav.scp", "utt2spk", "utt2lang"))


def write_grid(path, tiers):
    grid = textgrid.Textgrid()
    for name, entries in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 2))
    grid.save(str(path), "short_textgrid", includeBlankSpaces=True)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffField trip\r\n\r\nFile;Speaker;Variety;Start;End\r\n"
        ";;;;\r\nwav\\É.WAV;bo;south;;\r\na;ANN;north-east;5,0E-01;1,25\r\n",
        "dialect\tfile_name\tSpeaker ID\tstart (s)\tend (s)\nSouth\té.wav\tBo\tNA\tNA\n"
        "North  East\tC:\\x\\wav\\a.wav\tAnn\t.5\t0:00:01.25",
        CLEAN + CLEAN,
    ],
)
def test_saved_forms_of_a_table_give_one_data_dir(corpus, text):
    data = listed(corpus, {"metadata.csv": text})
    assert data["utt2lang"] == {"ann-wav_a_wav-00000500-00001250": "north_east", "bo-wav_é_wav": "south"}
    assert sorted(data["segments"].values()) == ["bo-wav_é_wav 0 -1", "wav_a_wav 0.5 1.25"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a.wav,Ann,n,"1,250","2,500"', r"csv:2: 1,250 may hold a decimal comma"),
        ("a.wav,Ann,n,1:30,2:00", r"csv:2: '1:30' is no time"),
        ("a.wav,Ann,n,n/a,1", r"csv:2: it has an end but no start"),
        ("a.wav,Ann,n,2,1", r"csv:2: it ends at 1 s"),
        ("a.wav,Ann,n,,\na.wav,Ann,s,,", r"csv:3: .* differs from that at .*csv:2"),
        ("a.wav,Ann,n,0,5,1,5", r"csv:2: 7 cells"),
    ],
)
def test_an_unclear_row_is_named(corpus, rows, message):
    with pytest.raises(IsoglossError, match=message):
        listed(corpus, {"metadata.csv": f"file,speaker,variety,start,end\n{rows}\n"})


def test_every_row_and_file_is_accounted_for(corpus):
    data = listed(corpus, {"metadata.csv": "file,variety\na.wav,NA\ngone.wav,x\né.wav,\n"})
    assert data["utt2lang"] == {"wav_a_wav": "na"} and not data.has_speaker_labels
    out = corpus.with_name("out")
    assert (list(table(out / "dropped")), list(table(out / "excluded"))) == (["line_3", "line_4"], ["wav_é_wav"])


@given(st.lists(st.text(max_size=6), max_size=8))
def test_ids_are_safe_whatever_the_names_and_their_order(names):
    ids = safe_ids(names, exact=True)
    assert ids == safe_ids(reversed(names), exact=True) and len(set(ids.values())) == len(set(names))
    assert all(unicodedata.category(letter)[0] in "LMN" or letter == "_" for one in ids.values() for letter in one)


def test_only_case_spacing_and_form_make_two_labels_one():
    ids = safe_ids(["경상 도", unicodedata.normalize("NFD", "경상도"), "Ｎorth", "north ", "C+", "C-"])
    assert sorted(set(ids.values())) == ["c", "c_2", "north", "경상_도"]


def test_textgrid_tiers_become_their_speakers_segments(corpus):
    write_grid(corpus / "wav" / "a.TextGrid", {"Ann": [(0, 1, "hello")], "Bo": [(1, 2, "hi")], "me": [(0, 2, "hm")]})
    data = listed(corpus, {"metadata.csv": "file,speaker,variety\na.wav,Ann,n\na.wav,Bo,s\n"})
    assert [[data[name][u] for name in ("utt2spk", "utt2lang", "text", "segments")] for u in data.utterances] == [
        ["ann", "n", "hello", "wav_a_wav 0 1"],
        ["bo", "s", "hi", "wav_a_wav 1 2"],
    ]
    assert "wav_a_wav-me" in table(corpus.with_name("out") / "excluded")
    with pytest.raises(IsoglossError, match=r"set corpus\.tiers to some of: Ann, Bo, me"):
        listed(corpus, {"metadata.csv": "file,speaker,variety\na.wav,Cy,n\n"})


def test_elan_leaves_out_the_interviewer_and_can_take_a_dependent_tier(corpus):
    write_files(corpus / "wav", {"a.eaf": ELAN})
    for tiers, text in {(): "story.1", ("TX@*",): "we rowed"}.items():
        data = listed(corpus, {"metadata.csv": "file,speaker,variety\na.wav,ann,n\n"}, tiers)
        assert (list(data["segments"].values()), list(data["text"].values())) == (["wav_a_wav 0.1 0.9"], [text])


def test_files_beside_the_audio_give_transcripts_and_phone_times(tmp_path):
    corpus = tmp_path / "corpus"
    for place in ("train/n/ann/a", "train/n/ann/b", "test/s/bo/c"):
        write_audio(corpus / "audio" / f"{place}.wav", noise(2))
    write_files(corpus / "audio/train/n/ann", {"a.lab": "\ufeff1 2 buckle my\r\nshoe\r\n", "b.lab": "0 5000000 m\n"})
    write_grid(corpus / "audio/test/s/bo/c.TextGrid", {"words": [(0, 1, "no"), (1, 2, "go")], "phones": [(0, 1, "n")]})
    data = listed(corpus)
    assert [data["text"][u] for u in data.utterances] == ["1 2 buckle my shoe", "", "no go"]
    assert [data["labels.scp"][u][-5:] for u in data.utterances] == ["", "b.lab", "tGrid"]
    assert list(data["utt2split"].values()) == ["train", "train", "test"]


def test_only_a_named_data_dir_can_run_a_command(corpus, tmp_path):
    def run(folder):
        isogloss("run", "--recipe", "custom", "--corpus", folder, "--workdir", work, "--stop-stage", 1)
        return list(table(work / "data/all/wav.scp").values())

    work, source = tmp_path / "work", (corpus / "wav" / "a.wav").read_bytes()
    names = ["$(touch ran) `touch ran`; 한 글.wav", "x\nu touch ran |\n.wav", "a.wav; touch ran |"]
    for name in names:
        (corpus / name).write_bytes(source)
    rows = "".join(f'"{name}",v\n' for name in names)
    kaldi = {"wav.scp": f"a touch ran; cat '{corpus}/wav/a.wav' |\r\nb wav/a.wav\r\n", "utt2lang": "b N\na n\n"}
    write_files(corpus, {"metadata.csv": f"file,variety\n{rows}", **kaldi})
    assert run(corpus) == [str(corpus / names[0])] and not list(tmp_path.rglob("ran"))
    assert names[0] in (work / "data" / "names.tsv").read_text()
    assert run(write_files(corpus / "data" / "train", kaldi))[1] == str(corpus / "wav" / "a.wav")
    assert (work / "ran").exists() and set(table(work / "data/all/utt2lang").values()) == {"n"}


@pytest.mark.slow
def test_a_corpus_without_speakers_words_or_speech_gets_a_report_that_says_so(tiny_encoder, tmp_path):
    for number in range(16):
        write_audio(tmp_path / "corpus" / f"v{number % 2}" / f"take {number}.wav", noise(1, number) * (1 + number % 2))
    options = "--encoder", tiny_encoder, "--set", "did.systems=encoder", "--workdir", tmp_path / "work"
    isogloss("run", "--recipe", "custom", "--corpus", tmp_path / "corpus", *options)
    found, report = results(tmp_path / "work"), (tmp_path / "work/exp/RESULTS.md").read_text()
    assert not found and "two varieties with 3 snippets of speech" in report
    assert "Not run: the corpus has no transcripts" in report and "neither phone labels nor transcripts" in report
    assert "Speakers are unknown" in report and "share no speakers" not in report


def test_coordinates_take_a_decimal_comma_and_must_be_on_earth(corpus):
    data = listed(corpus, {"metadata.csv": "file;variety;Lat;Lon\na;n;45,5;-3\né;s;;\n"})
    assert list(data["utt2place"].values()) == ["45.5 -3", ""]
    with pytest.raises(IsoglossError, match="csv:2: '120 45' is no place"):
        listed(corpus, {"metadata.csv": "file,variety,latitude,longitude\na,n,120,45\n"})
