import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from fieldwork import eaf, evenly, textgrid
from helpers import write_files
from isogloss.data.alignments import read_alignment
from isogloss.data.ctm import Mark
from isogloss.data.elan import read_elan
from isogloss.data.praat import _trigraphs, read_textgrid
from isogloss.data.tier_roles import Role, read_roles
from isogloss.data.tiers import Tier
from isogloss.errors import IsoglossError

PIECES = ['"', "item [2]:", "intervals [1]", "! 3", "\n", " 4 ", "xmin = 7", "ʃ", "ö", "<exists>", '"TextTier"']


def saved(folder, name, text):
    return write_files(folder, {name: text}) / name


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), min_size=1, max_size=4),
    st.sampled_from(["text file", "short text file", "chronological text file"]),
    st.sampled_from([-1.5, 0, 6.25e-05]),
)
def test_what_praat_saves_is_read_back(tmp_path_factory, labels, form, start):
    grid, edges = call("Create TextGrid", start, 9, "Ann bell", "bell"), [start + 1e-5 * n for n in range(len(labels))]
    for edge in edges[1:]:
        call(grid, "Insert boundary", 1, edge)
    for number, label in enumerate(labels, 1):
        call(grid, "Set interval text", 1, number, label)
    call(grid, "Insert point", 2, 1, "ding")
    call(grid, f"Save as {form}", str(path := tmp_path_factory.getbasetemp() / "praat.TextGrid"))
    spoken, bell = read_textgrid(path)
    marks = [(label.strip(), *times) for label, *times in zip(labels, edges, [*edges[1:], 9], strict=True)]
    assert spoken.marks == [mark for mark in marks if mark[0]]
    assert (bell.has_points, bell.marks) == (True, [("ding", 1, 1)])


def test_trigraphs_become_what_praat_makes_of_them(tmp_path):
    label = "".join(f"\\{name}" for name in _trigraphs()[0]) + r"\qq sch\o" + '"ne r\\'
    path = saved(tmp_path, "a.TextGrid", textgrid({"a": [(0, 4, label)]}))
    call(grid := parselmouth.read(str(path)), "Convert to Unicode")
    assert read_textgrid(path)[0].marks[0].token == call(grid, "Get label of interval", 1, 1)
    assert read_textgrid(path)[0].marks[0].token.endswith("schöne r\\")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("xmax = 1.5", "xmax = 1,5", r"TextGrid:\d+: .*decimal point here, not '1,5'"),
        ("intervals: size = 2", "intervals: size = 1", "no more than its sizes promise"),
        ("intervals: size = 2", "intervals: size = 99999999999", "not the file's end"),
        ('"TextGrid"', '"Pitch 1"', "another kind of Praat object"),
    ],
)
def test_a_damaged_textgrid_is_refused_with_its_line(tmp_path, old, new, message):
    text = textgrid({"a": [(0, 1.5, "x"), (2, 4, "y")]}).replace(old, new)
    with pytest.raises(IsoglossError, match=message):
        read_textgrid(saved(tmp_path, "a.TextGrid", text))


def test_phones_of_no_length_go_and_overlapping_ones_are_cut(tmp_path):
    tiers = {"phones": [(0, 1.2, "a"), (1, 1, "t"), (1, 2, "b")], "words": [(0, 2, "ab")]}
    assert read_alignment(saved(tmp_path, "a.TextGrid", textgrid(tiers))) == [("a", 0, 1), ("b", 1, 2)]


def test_annotations_without_times_are_joined_or_listed_and_get_none(tmp_path):
    marks = [("x", "y", "rowed"), (1, "x", "we"), ("y", 2, "out"), (3, "z", "lost"), (4, 5, "then")]
    (tier,) = read_elan(saved(tmp_path, "a.eaf", eaf([("Ann", "", "", marks)])))
    assert (tier.marks, tier.untimed) == ([("we rowed out", 1, 2), ("then", 4, 5)], ["lost"])
    assert not tier.has_own_times


SENTENCES = [Mark("we rowed out", 0, 1), Mark("the tide was low", 2, 4)]
PHONES = [Mark(label, start, end) for start, end, label in evenly("w i r oU d aU t", 0, 0.5)]
WORDS = [Mark(label, start, end) for start, end, label in evenly("we rowed out on the tide", 0, 2)]


@pytest.mark.parametrize(
    ("name", "marks", "role", "owner"),
    [
        ("Mary Ann - phone", PHONES, Role.PHONES, "maryann"),
        ("Ge - words", WORDS, Role.WORDS, "ge"),
        ("MB", SENTENCES, Role.UTTERANCES, "mb"),
        ("mb@A", SENTENCES, Role.OTHER, "a"),
        ("ORT-MAU", WORDS, Role.WORDS, ""),
        ("KAN-MAU", WORDS, Role.OTHER, ""),
        ("MAU", PHONES, Role.PHONES, ""),
        ("A_phrase-gls-en", SENTENCES, Role.OTHER, "a"),
        ("A_Transcription-txt-qaa", SENTENCES, Role.UTTERANCES, "a"),
        ("Phrase Free Translation", SENTENCES, Role.OTHER, ""),
        ("Ann [v]", SENTENCES, Role.UTTERANCES, "ann"),
        ("Ann [en]", SENTENCES, Role.OTHER, ""),
        ("segments", SENTENCES, Role.UTTERANCES, ""),
        ("phonetic", SENTENCES, Role.OTHER, ""),
        ("Laute", PHONES, Role.PHONES, ""),
        ("default", WORDS, Role.WORDS, ""),
        ("Satz", [Mark("story 1", 0, 1), Mark("story.002", 1, 2)], Role.NUMBERS, ""),
        ("Stil", [Mark("careful", 0, 40), Mark("word list", 40, 90)], Role.OTHER, ""),
        ("who", [Mark("Ge", 0, 1), Mark("me", 1, 2)], Role.TURNS, ""),
    ],
)
def test_a_tiers_role_follows_from_its_name_and_content(name, marks, role, owner):
    (found,) = read_roles([Tier(name, marks)], ["Ge"])
    assert found.role == role and (found.owner == owner or role is Role.OTHER)
