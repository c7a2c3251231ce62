import pytest

from fieldwork import eaf, evenly, listed, remarks, said, textgrid
from helpers import table, write_files
from isogloss.data.alignments import corpus_alignments
from isogloss.errors import IsoglossError

ANN = "file,speaker,variety\na.wav,Ann,n\n"


@pytest.fixture
def corpus(tmp_path):
    return write_files(tmp_path / "corpus", {"a.wav": "", "metadata.csv": ANN})


def phones(data):
    return [" ".join(mark.token for mark in marks) for _, marks in corpus_alignments(data, None)]


def test_fave_gives_the_informants_stretches_words_and_phones(corpus):
    tiers = {
        "Ann - phone": [*evenly("DH AH0 B OW1 T", 1, 2), (2, 3, "sp"), *evenly("N OW1", 3, 4)],
        "Ann - word": [*evenly("THE BOAT", 1, 2), (2, 3, "sp"), (3, 4, "NO")],
        "Interviewer - phone": evenly("W AY1", 0, 1),
        "Interviewer - word": [(0, 1, "WHY")],
        "style": [(0, 4, "careful")],
    }
    data = listed(corpus, {"a.TextGrid": textgrid(tiers)})
    assert said(data) == [("ann", 1, 2, "THE BOAT"), ("ann", 3, 4, "NO")]
    assert phones(data) == ["DH AH0 B OW1 T", "N OW1"]
    assert list(table(corpus.with_name("out") / "excluded")) == ["a_wav-interviewer_word"]
    assert "Tiers that give words: SPEAKER - word (1 file)" in remarks(corpus).notes
    assert "Tiers not used, which hold no speech: style (1 file)" in remarks(corpus).notes


def test_webmaus_gives_words_and_phones_and_not_the_canonical_form(corpus):
    tiers = {"ORT-MAU": evenly("das Boot", 0, 3), "KAN-MAU": [(0, 3, "d a s")], "MAU": evenly("d a b o: t", 0, 3)}
    data = listed(corpus, {"a.TextGrid": textgrid(tiers)})
    assert (said(data), phones(data)) == ([("ann", 0, None, "das Boot")], ["d a b o: t"])


def test_toolbox_tiers_give_the_text_and_never_its_number_or_translation(corpus):
    def layers(name, times, **texts):
        return [
            (f"{kind}@{name}", name, f"ref@{name}" * (kind != "ref"), [(*times, text)]) for kind, text in texts.items()
        ]

    tiers = layers("Ann", (0, 1), ref="story.1", ft="on a ramé", tx="we rowed") + layers("Me", (1, 2), ref="2", tx="so")
    assert said(listed(corpus, {"a.eaf": eaf(tiers)})) == [("ann", 0, 1, "we rowed")]
    assert said(listed(corpus, tiers=["FT@Ann"])) == [("ann", 0, 1, "on a ramé")]
    assert said(listed(corpus, {"a.eaf": eaf(tiers[:2])})) == [("ann", 0, 1, "")]


def test_each_listed_speaker_gets_the_tier_of_that_name(corpus):
    grid = textgrid({"Ann": [(0, 1, "hello")], "Bo": [(1, 2, "hi")], "me": [(0, 2, "hm")]})
    data = listed(corpus, {"a.TextGrid": grid, "metadata.csv": ANN + "a.wav,Bo,s\na.wav,Cy,s\n"})
    assert said(data) == [("ann", 0, 1, "hello"), ("bo", 1, 2, "hi")]
    assert list(table(corpus.with_name("out") / "excluded")) == ["a_wav-cy", "a_wav-me"]
    with pytest.raises(IsoglossError, match=r"set corpus\.tiers to some of: Ann, Bo, me"):
        listed(corpus, {"metadata.csv": ANN.replace("Ann", "Cy")})
    assert said(listed(corpus, tiers=["bo"])) == [("cy", 1, 2, "hi")]


def test_a_tier_of_speakers_shares_out_the_transcript(corpus):
    tiers = {"speaker": [(0, 1, "me"), (1, 4, "Ann")], "text": [(0, 1, "and then"), (1, 2, "we rowed"), (3, 4, "far")]}
    assert said(listed(corpus, {"a.TextGrid": textgrid(tiers)})) == [("ann", 1, 2, "we rowed"), ("ann", 3, 4, "far")]


def test_a_lone_interviewer_or_two_transcripts_are_a_question(corpus):
    for names in (["Interviewer"], ["transcript", "orthography"]):
        with pytest.raises(IsoglossError, match=r"corpus\.tiers"):
            listed(corpus, {"a.TextGrid": textgrid({name: [(0, 1, "we rowed")] for name in names})})


def test_odd_intervals_are_kept_or_listed(corpus):
    marks = [(-2, -1, "early"), (-0.5, 1, "we"), (1, 1, "blip"), (6.25e-05, 2, "both at once")]
    data = listed(corpus, {"a.TextGrid": textgrid({"Ann": marks}, start=-2)})
    assert said(data) == [("ann", 0, 1, "we"), ("ann", 0.000063, 2, "both at once")]
    reasons = " ".join(table(corpus.with_name("out") / "excluded").values())
    assert "'early' at -2 s lies before the audio" in reasons and "'blip' at 1 s has no length" in reasons


def test_a_tables_times_take_their_words_from_the_speakers_tier(corpus):
    tiers = {"Ann - words": evenly("one two three four", 0, 4), "Bo - words": evenly("no no", 0, 4)}
    rows = "file,speaker,variety,start,end\na.wav,Ann,n,1,3\n"
    assert said(listed(corpus, {"a.TextGrid": textgrid(tiers), "metadata.csv": rows})) == [("ann", 1, 3, "two three")]


@pytest.mark.parametrize(
    "files",
    [
        {"grids/A.textgrid": textgrid({"Ann": [(1, 2, "we rowed")]})},
        {"session 3 final.eaf": eaf([("Ann", "", "", [(1, 2, "we rowed")])])},
        {"a.wav.txt": "1.000000\t2.000000\twe rowed\n"},
    ],
)
def test_an_annotation_is_found_in_another_folder_or_by_its_link(corpus, files):
    assert said(listed(corpus, files)) == [("ann", 1, 2, "we rowed")] and not remarks(corpus).unused


def test_files_of_one_name_go_to_the_speaker_whose_folder_holds_them(tmp_path):
    files = {f"n/{speaker}/wav/a1.wav": "" for speaker in ("ann", "bo", "cy")} | {"s/di/wav/a2.wav": ""}
    files |= {"n/ann/transcript/a1.txt": "hers", "texts/bo/a1.txt": "his", "n/cy/transcript/a2.txt": "lost"}
    data = listed(corpus := tmp_path / "corpus", files)
    assert [text for *_, text in said(data)] == ["hers", "his", "", ""]
    assert list(remarks(corpus).unused) == ["n/cy/transcript/a2.txt"]


def test_shared_words_lose_those_in_the_interviewers_turns(corpus):
    tiers = {"Interviewer": [(0, 1, "why")], "words": evenly("why we rowed out", 0, 4)}
    assert said(listed(corpus, {"a.TextGrid": textgrid(tiers)})) == [("ann", 1, 4, "we rowed out")]
