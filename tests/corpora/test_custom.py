import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldwork import listed, remarks, said, textgrid
from helpers import isogloss, noise, results, table, talk, write_audio, write_files
from isogloss.corpora.standard import list_standard_corpus
from isogloss.data.labels import safe_ids
from isogloss.errors import IsoglossError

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
        ("a.wav,Ann,n,1:30,2:00", r"csv:2: '1:30' may be minutes and seconds"),
        ("a.wav,Ann,n,n/a,1", r"csv:2: it has an end but no start"),
        ("a.wav,Ann,n,2,1", r"csv:2: it ends at 1 s"),
        ("a.wav,Ann,n,,\na.wav,Bo,s,,", r"csv:3: .* differs from that at .*csv:2"),
        ("a.wav,Ann,n,0,5,1,5", r"csv:2: 7 cells"),
    ],
)
def test_an_unclear_row_is_named(corpus, rows, message):
    with pytest.raises(IsoglossError, match=message):
        listed(corpus, {"metadata.csv": f"file,speaker,variety,start,end\n{rows}\n"})


def test_every_row_and_file_is_accounted_for(corpus):
    data = listed(corpus, {"metadata.csv": "file,variety\na.wav,Na\ngone.wav,x\né.wav,\n"})
    assert data["utt2lang"] == {"wav_a_wav": "na"} and not data.has_speaker_labels
    out = corpus.with_name("out")
    assert (list(table(out / "dropped")), list(table(out / "excluded"))) == (["line_3"], ["wav_é_wav-line_4"])


@given(st.lists(st.text(max_size=6), max_size=8))
def test_ids_are_safe_whatever_the_names_and_their_order(names):
    ids = safe_ids(names, exact=True)
    assert ids == safe_ids(reversed(names), exact=True) and len(set(ids.values())) == len(set(names))
    assert all(unicodedata.category(letter)[0] in "LMN" or letter == "_" for one in ids.values() for letter in one)


def test_only_case_spacing_and_form_make_two_labels_one():
    ids = safe_ids(["경상 도", unicodedata.normalize("NFD", "경상도"), "Ｎorth", "north ", "C+", "C-"])
    assert sorted(set(ids.values())) == ["c", "c_2", "north", "경상_도"]


def test_elan_leaves_out_the_interviewer_and_counts_from_the_audios_origin(corpus):
    write_files(corpus / "wav", {"a.eaf": ELAN})
    for tiers, text in {(): "we rowed", ("REF@A",): "story.1"}.items():
        data = listed(corpus, {"metadata.csv": "file,speaker,variety\na.wav,ann,n\n"}, tiers=tiers)
        assert (list(data["segments"].values()), list(data["text"].values())) == (["wav_a_wav 0.1 0.9"], [text])


def test_files_beside_the_audio_give_transcripts_and_phone_times(tmp_path):
    corpus = tmp_path / "corpus"
    for place in ("train/n/ann/a", "train/n/ann/b", "test/s/bo/c"):
        write_audio(corpus / "audio" / f"{place}.wav", noise(2))
    write_files(corpus / "audio/train/n/ann", {"a.lab": "\ufeff1 2 buckle my\r\nshoe\r\n", "b.lab": "0 5000000 m\n"})
    grid = textgrid({"words": [(0, 1, "no"), (1, 2, "go")], "phones": [(0, 1, "n")]})
    data = listed(corpus, {"audio/test/s/bo/c.TextGrid": grid})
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


@pytest.mark.parametrize(
    ("headings", "cells", "settings", "times"),
    [
        ("start_sample,end_sample", "8000,24000", {}, (0.5, 1.5)),
        ("tmin,tmax", "0:00.5,1:01.5", {}, (0.5, 61.5)),
        ("From (min),To (min)", "0.5,1", {}, (30, 60)),
        ("offset,duration", "1,0.5", {}, (1, 1.5)),
        ("StartTime,EndTime", "500,1500", {"time_unit": "ms"}, (0.5, 1.5)),
        ("start,end", "0:30,1:30", {"time_unit": "mm:ss"}, (30, 90)),
        ("start,end", '０.５,"1,200.75"', {}, (0.5, 1200.75)),
        ("from,duration", "Ried,2", {}, (0, None)),
        ("start date,end date", "2020,2021", {}, (0, None)),
    ],
)
def test_times_are_read_in_their_unit(corpus, headings, cells, settings, times):
    data = listed(corpus, {"metadata.csv": f"file,variety,{headings}\na,n,{cells}\n"}, **settings)
    assert said(data)[0][1:3] == times


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [("start_frame,end_frame", "1,2", "corpus.time_unit"), ("start_ms,end_ms", "1.000,2.500", "thousands")],
)
def test_times_in_an_unclear_unit_are_refused(corpus, headings, cells, message):
    with pytest.raises(IsoglossError, match=message):
        listed(corpus, {"metadata.csv": f"file,variety,{headings}\na,n,{cells}\n"})


def test_a_channel_column_counts_as_its_values_show(corpus):
    def channels(*cells, file="two"):
        rows = "".join(f"{file},s{n},n,{n},{n + 1},{cell}\n" for n, cell in enumerate(cells))
        data = listed(corpus, {"metadata.csv": f"file,speaker,variety,start,end,channel\n{rows}"})
        return [data.segment(utterance).channel for utterance in data.utterances]

    assert channels("2", "1", file="a") == [None, None]
    write_audio(corpus / "two.wav", noise(2)[:, None] * [1, 1])
    assert channels("2", "1") == channels("1", "0") == channels("R", "left") == [1, 0]
    assert channels("phone", "studio") == [None, None] and "channel" in remarks(corpus).columns
    with pytest.raises(IsoglossError, match="csv:2: channel 1 is the left in Praat"):
        channels("1")


def test_stage_1_says_what_it_understood_and_a_dry_run_says_the_same(tmp_path):
    rows = ["file,speaker,variety,text,Recorder"]
    for n in range(8):
        write_audio(tmp_path / "corpus" / f"{n}.wav", talk(2, n))
        rows.append(f"{n}.wav,s{n},{'ns'[n % 2]},word{n},{('=Zoom', 'Tascam')[n % 2]}")
    (cut := tmp_path / "corpus/0.wav").write_bytes(cut.read_bytes()[:40_000])
    write_audio(tmp_path / "corpus/1.wav", np.stack([np.pad(talk(2, 9), pad) for pad in ((0, 32000), (32000, 0))], 1))
    corpus = write_files(tmp_path / "corpus", {"metadata.csv": "\n".join(rows), "lost.eaf": "", "memo.m4a": ""})
    options = "run", "--recipe", "custom", "--corpus", corpus, "--workdir", (work := tmp_path / "work")
    options += "--set", "data.channel=right", "--stop-stage", 1
    told = isogloss(*options, "--dry-run", "true").stderr
    assert not work.exists() and set(told.splitlines()) <= set(isogloss(*options).stderr.splitlines())
    for words in ("variety from 'variety'", "s1 right in s1-1_wav", "Variety n: speakers 4", "lost.eaf", "memo.m4a"):
        assert words in told
    assert "s0-0_wav (1.25 of 2.00 s)" in told and table(work / "data/all/text")["s0-0_wav"] == ""
    assert table(work / "data/all/segments")["s1-1_wav"] == "s1-1_wav 0 4 1"
    checks = {one["name"]: one["warning"] for one in json.loads((work / "data/audit.json").read_text())["checks"]}
    assert checks["column recorder"] and "\t'=Zoom\n" in (work / "data/utterances.tsv").read_text()


def test_timit_as_the_standard_has_no_closures_unless_they_are_mapped_later(real_data, tmp_path):
    for is_mapped in (False, True):
        list_standard_corpus(
            real_data / "timit_nltk_sample/timit", out := tmp_path / str(is_mapped), tmp_path, is_mapped
        )
        assert ("d̚" in (out / "phones").read_text()) == is_mapped
