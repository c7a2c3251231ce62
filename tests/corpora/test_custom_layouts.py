import datetime
import random
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldwork import eaf, listed, remarks, said, textgrid, write_spreadsheet
from helpers import table, write_files
from isogloss.errors import IsoglossError

PEOPLE = {"Jörg": "Köln", "Zoé": "Köln", "Ann Lee": "Côte Est", "Bo": "Côte Est"}
FOLDERS = {f"{variety}/{speaker}/take.wav": "" for speaker, variety in PEOPLE.items()}
TABLES = [("csv", "utf-8", ","), ("csv", "cp1252", ";"), ("csv", "utf-8-sig", ";"), ("tsv", "utf-16", "\t")]
TABLES += [("txt", "utf-16", "\t"), ("xlsx",), ("ods",)]
TIME_COLUMNS = {
    ("start", "end"): lambda start, end: (start, end),
    ("Start (ms)", "End"): lambda start, end: (round(1000 * start), round(1000 * end)),
    ("Begin Time - hh:mm:ss.ms", "End Time - hh:mm:ss.ms"): lambda *times: [f"00:00:{time:06.3f}" for time in times],
    ("onset_s", "Duration"): lambda start, end: (start, end - start),
}


def annotation(choose, speaker, turns):
    """A suffix and bytes. An interviewer speaks first."""
    question, numbers = [(0, 0.25, "and then")], [(a, b, f"s.{n}") for n, (a, b, _) in enumerate(turns)]
    if (form := choose(["long", "short", "chronological", "elan", "toolbox"])) == "elan":
        return "eaf", eaf([("A", speaker, "", turns), ("B", "Pat", "", question)], "x.wav").encode()
    if form == "toolbox":
        tiers = [("ref@X", speaker, "", numbers), ("ft@X", "", "ref@X", numbers), ("tx@X", "", "ref@X", turns)]
        return "eaf", eaf(tiers, "x.wav").encode()
    text = textgrid({"Interviewer": question, choose([speaker, speaker.upper()]): turns, "style": numbers}, form)
    text = text.replace("ö", choose(["ö", '\\o""'])).replace("\n", choose(["\n", "\r\n"]))
    return "TextGrid", text.encode(choose(["utf-8", "utf-16", "latin-1"]))


def write_corpus(corpus, turns, choose):
    layout = choose(["folders", "files", "speakers", "segments"])
    times = choose(list(TIME_COLUMNS))
    header = [choose(["variety", "Dialect"]), choose(["speaker", "Speaker ID"])]
    header += [choose(["file", "File Name"])] * (layout != "speakers") + [*times, "Transcript"] * (layout == "segments")
    top, rows = choose(["", "wav/", "trip/audio/"]), []
    for speaker, variety in PEOPLE.items():
        stem = (
            f"{top}{variety}/{speaker}/take" if layout == "folders" else f"{top}{choose(['day1', 'day2'])}/{speaker}_1"
        )
        path = unicodedata.normalize(choose(["NFC", "NFD"]), f"{stem}.{choose(['wav', 'WAV', 'm4a', 'mp4', 'aiff'])}")
        write_files(corpus, {path: ""})
        cell = choose([path, stem, stem.replace("/", "\\"), stem.rpartition("/")[2]])
        row = [variety, speaker, *[unicodedata.normalize("NFC", cell)] * (layout != "speakers")]
        if layout == "segments":
            rows += [[*row, *TIME_COLUMNS[times](start, end), text] for start, end, text in turns[speaker]]
        else:
            suffix, content = annotation(choose, speaker, turns[speaker])
            (corpus / path).with_suffix(f".{suffix}").write_bytes(content)
            rows.append(row)
    if layout != "folders":
        suffix, *how = choose(TABLES)
        title = [["Field trip"], []] * choose([0, 1])
        write_spreadsheet(corpus / f"{choose(['metadata', 'Our list'])}.{suffix}", [*title, header, *rows], *how)
    write_files(corpus, dict.fromkeys(choose([[], ["test.wav"], ["budget.csv", "notes.txt"]]), "what,cost\nbus,3\n"))


@given(st.integers(0, 10**6))
def test_one_corpus_in_any_layout_gives_one_data_dir(tmp_path_factory, seed):
    choose, words = random.Random(seed).choice, ["schön", "l'eau", '"so"', "a,b", "x;y", "<laugh>", "tide"]
    turns = {
        speaker: [
            (n + choose([0.25, 0.5]), n + 1.125, f"{choose(words)} {choose(words)}") for n in range(choose([1, 3]))
        ]
        for speaker in PEOPLE
    }
    write_corpus(corpus := tmp_path_factory.mktemp("layout") / "corpus", turns, choose)
    data, ids = listed(corpus), {name: name.lower().replace(" ", "_") for pair in PEOPLE.items() for name in pair}
    assert said(data) == sorted((ids[speaker], *turn) for speaker, own in turns.items() for turn in own)
    assert {data["utt2spk"][u]: v for u, v in data["utt2lang"].items()} == {ids[s]: ids[v] for s, v in PEOPLE.items()}
    assert all(
        data["utt2spk"][u].split("_")[0]
        in unicodedata.normalize("NFC", data["wav.scp"][data.segment(u).recording]).lower()
        for u in data.utterances
    )
    assert set(remarks(corpus).unused) == {p.name for p in corpus.iterdir() if p.stem in ("test", "budget", "notes")}


@pytest.mark.parametrize("top", ["", "wav/", "trip/"])
@pytest.mark.parametrize(
    ("stray", "content"),
    [
        ("test.wav", ""),
        ("docs/example.mp3", ""),
        ("{}unknown/Cy/take.wav", ""),
        ("{}Köln/mic check.wav", ""),
        ("{}Köln/Zoé/take.mp4", ""),
        ("{}Köln/Zoé/lost.TextGrid", ""),
        ("notes.csv", 'a,"b\n'),
        ("old.xlsx", "damaged"),
        ("guesses.csv", "file,variety\n" + "".join(f"{name},Köln\n" for name in FOLDERS)),
        ("wav.scp", "a touch ran |\n"),
    ],
)
def test_a_stray_file_is_named_and_changes_nothing(tmp_path, top, stray, content):
    clean = listed(corpus := tmp_path / "corpus", {top + name: "" for name in FOLDERS})
    assert listed(corpus, {stray.format(top): content}) == clean
    assert list(remarks(corpus).unused) == [stray.format(top)]


def test_one_name_in_two_varieties_is_a_question(tmp_path):
    corpus = write_files(tmp_path / "corpus", {f"{place}/spk{n}/a.wav": "" for place in "ns" for n in (1, 2)})
    with pytest.raises(IsoglossError, match=r"spk1 is a speaker of two varieties, n and s. Set corpus\.speakers"):
        listed(corpus)
    assert len(set(listed(corpus, speakers="per_variety")["utt2spk"].values())) == 4
    assert len(set(listed(corpus, speakers="shared")["utt2spk"].values())) == 2


def test_a_workbook_gives_its_merged_cells_times_and_every_sheet_that_fits(tmp_path):
    corpus, book = write_files(tmp_path / "corpus", {f"{n}.wav": "" for n in (1, 2, 3)}), openpyxl.Workbook()
    book.active.append(["About this corpus"])
    rows = {
        "north": [[1, "n", 7, 0, datetime.time(0, 1, 2, 500_000)], [2, None, 8, 1, 2]],
        "south": [[3, "s", 9, 1, 2.5]],
    }
    for name, own in rows.items():
        sheet = book.create_sheet(name)
        for row in [["file", "variety", "speaker", "start", "end"], *own]:
            sheet.append(row)
    book["north"].merge_cells("B2:B3")
    book.save(corpus / "metadata.xlsx")
    data = listed(corpus)
    assert said(data) == [("7", 0, 62.5, ""), ("8", 1, 2, ""), ("9", 1, 2.5, "")]
    assert list(data["utt2lang"].values()) == ["n", "n", "s"] and "sheet Sheet: not used" in remarks(corpus).notes[0]


def test_two_tables_that_differ_are_a_question(tmp_path):
    corpus = write_files(tmp_path / "corpus", {"a.wav": "", "metadata.csv": "file,variety\na,n\n"})
    write_spreadsheet(corpus / "metadata.xlsx", [["file", "variety"], ["a", "n"]])
    assert listed(corpus) and list(remarks(corpus).unused) == ["metadata.xlsx"]
    with pytest.raises(IsoglossError, match=r"corpus\.table=metadata\.csv"):
        listed(corpus, {"metadata.csv": "file,variety\na,s\n"})
    assert list(listed(corpus, table="metadata.xlsx")["utt2lang"].values()) == ["n"]


def test_a_column_of_any_name_can_be_given_its_role(tmp_path):
    corpus = write_files(tmp_path / "corpus", {"a.wav": "", "metadata.csv": "file,Ort,dialect\na,Ried,x\n"})
    assert list(listed(corpus, columns={"variety": "ort"})["utt2lang"].values()) == ["ried"]
    assert remarks(corpus).columns == {"dialect": {"a_wav": "x"}}


def test_marks_for_a_missing_value_are_no_varieties(tmp_path):
    def rows(*varieties):
        return {"metadata.csv": "file,variety\n" + "".join(f"{n},{name}\n" for n, name in enumerate(varieties))}

    corpus = write_files(tmp_path / "corpus", {f"{n}.wav": "" for n in range(8)})
    data = listed(corpus, rows("north", "Na", "n/a", "NULL", "Unknown", "NA", "--", "#N/A"))
    assert list(data["utt2lang"].values()) == ["north", "na"] and len(table(corpus.with_name("out") / "excluded")) == 6
    with pytest.raises(IsoglossError, match=r"csv:3: NA may be a variety .*corpus\.not_missing=NA"):
        listed(corpus, rows("UK", "NA"))
    assert list(listed(corpus, not_missing=["NA"])["utt2lang"].values()) == ["uk", "na"]


def test_a_small_variety_beside_a_large_one_is_no_stray(tmp_path):
    files = {f"north/s{n % 3}/day/{n}.wav": "" for n in range(20)} | {"south/cy/a.wav": ""}
    assert set(listed(tmp_path / "corpus", files)["utt2lang"].values()) == {"north", "south"}
