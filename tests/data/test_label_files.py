import itertools
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write_files
from isogloss.data.alignments import corpus_alignments, read_alignment
from isogloss.data.ctm import Mark, read_ctm, write_ctm
from isogloss.data.datadir import DataDir
from isogloss.errors import IsoglossError
from isogloss.phones.classes import ipa_classes, question_classes

GRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
3
<exists>
2
"IntervalTier"
"words"
0
3
1
0
3
"ab"
"IntervalTier"
"{tier}"
0
3
3
0
1
""
1
2
"ä"
2
3
"b"
"""


@given(st.lists(st.sampled_from(["a", "x", "P2h", "&h", "h#"]), min_size=1, max_size=6), st.booleans(), st.booleans())
def test_hts_labels_give_their_phones_in_every_form(tmp_path_factory, phones, full, by_state):
    padded, lines = ["x", "x", *phones, "x", "x"], []
    for n, phone in enumerate(phones):
        label = "{}^{}-{}+{}={}@1_2/A:0_0/B:1-1-2/C:1+1+4".format(*padded[n : n + 5]) if full else phone
        steps = [(n * 500 + s * 100, 100, f"[{s + 2}]") for s in range(5)] if by_state else [(n * 500, 500, "")]
        lines += [f"{start:10d} {start + length:10d} {label}{state}\r\n" for start, length, state in steps]
    path = write_files(tmp_path_factory.mktemp("hts"), {"a.lab": "".join(lines)}) / "a.lab"
    assert read_alignment(path) == [Mark(phone, n * 500 / 1e7, (n + 1) * 500 / 1e7) for n, phone in enumerate(phones)]


def test_real_hts_state_labels_equal_their_phone_labels(real_data):
    folder = real_data / "hts_labels_arctic"
    marks = read_alignment(folder / "arctic_a0009_phone.lab")
    assert (len(marks), marks[1]) == (40, Mark("hh", 0.13, 0.205))
    assert read_alignment(folder / "arctic_a0009_state.lab") == marks
    phone, state = (
        read_alignment(folder / f"label_{level}_align" / "arctic_a0001.lab") for level in ("phone", "state")
    )
    assert phone == state
    assert [mark.token for mark in phone[:4]] == ["sil", "ao", "th", "er"]


def test_every_real_textgrid_gives_the_published_number_of_phones(real_data, tmp_path):
    counts = {"aeb": 208, "ajp": 245, "ffm": 191, "fub": 93, "hak": 126, "wuu": 175}
    for language, count in counts.items():
        with zipfile.ZipFile(real_data / f"voxangeles/data/audited_aligned/{language}.zip") as archive:
            grids = [
                archive.extract(name, tmp_path)
                for name in archive.namelist()
                if name.endswith(".TextGrid") and "/._" not in name
            ]
        marks = [read_alignment(tmp_path / grid) for grid in grids]
        assert sum(map(len, marks)) == count
        assert all(one.end <= following.start for own in marks for one, following in itertools.pairwise(own))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_textgrid_is_cut_by_segments(tmp_path, encoding):
    (path := tmp_path / "r.TextGrid").write_text(GRID.format(tier="Anna - Phones"), encoding, newline="\r\n")
    data = DataDir({"segments": {"u1": "r 0.5 2", "u2": "r 2 3"}, "labels.scp": dict.fromkeys(["u1", "u2"], str(path))})
    assert dict(corpus_alignments(data, None)) == {"u1": [Mark("ä", 0.5, 1.5)], "u2": [Mark("b", 0, 1)]}


def test_an_unknown_tier_is_not_guessed(tmp_path):
    path = write_files(tmp_path, {"a.TextGrid": GRID.format(tier="Laute")}) / "a.TextGrid"
    with pytest.raises(IsoglossError, match=r"align\.tier.*words, Laute"):
        read_alignment(path)
    assert len(read_alignment(path, "Laute")) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lab", "0 10 a\nx^x-sil+hh=iy@x_x\n", "a.lab:2: write"),
        ("a.lab", "0.0 0.13 a\n", "a.lab:1: .*whole units"),
        ("a.PHN", "100 200 a\n0 100 b\n", "a.PHN:2: time runs backwards"),
        ("a.TextGrid", "hello", "TextGrid:1: a TextGrid needs"),
    ],
)
def test_a_broken_label_file_is_named(tmp_path, name, text, message):
    with pytest.raises(IsoglossError, match=message):
        read_alignment(write_files(tmp_path, {name: text}) / name)


def test_ctm_round_trips(tmp_path):
    write_ctm(tmp_path / "ctm", marks := {"u": [Mark("tʃ", 0.25, 0.5), Mark("a", 0.5, 1.0)]})
    assert read_ctm(tmp_path / "ctm") == marks


def test_classes_come_from_questions_about_the_centre_phone(tmp_path):
    questions = (
        '# x\nQS "C-Vowel"\t{*-a+*,*-E+*}\nQS C-Nasal {-m+, -N+}\nQS "L-Vowel" {*^a-*,*^E-*}\nQS "C-a" {*-a+*}\n'
    )
    questions += 'QS "C-Syl_Stress" {*-1+*,*-2+*}\nCQS "Pos" {@(\\d+)_}\n'
    assert question_classes(write_files(tmp_path, {"q": questions}) / "q") == {"Vowel": {"a", "E"}, "Nasal": {"m", "N"}}


def test_classes_of_ipa():
    classes = ipa_classes(["t", "tʃ", "z", "ŋ", "k", "l", "w", "aɪ", "uː", "ɚ", "sil5"])
    expected = {"stop": "t k", "affricate": "tʃ", "fricative": "z", "nasal": "ŋ", "diphthong": "aɪ", "long vowel": "uː"}
    expected |= {"vowel": "aɪ uː ɚ", "lateral": "l", "low vowel": "aɪ"}
    assert {name: classes[name] for name in expected} == {name: set(own.split()) for name, own in expected.items()}
