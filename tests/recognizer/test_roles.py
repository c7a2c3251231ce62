from hypothesis import given
from hypothesis import strategies as st

from isogloss.data.datadir import DataDir
from isogloss.data.splits import split_corpus
from isogloss.recognizer.roles import cast, part_sentences

SHARES = {"train": 0.6, "dev": 0.2, "test": 0.2}


def corpus(rows, prefix=""):
    """Rows are (speaker, variety, text)."""
    names = {f"{prefix}u{index}": row for index, row in enumerate(rows)}
    tables = {
        file: {u: str(row[n]) for u, row in names.items()} for n, file in enumerate(["utt2spk", "utt2lang", "text"])
    }
    data = DataDir(tables | {"wav.scp": {name: f"{name}.wav" for name in names}})
    return {"all": data, **split_corpus(data, SHARES, 0)}


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("sd"), st.sampled_from("abcdefgh")), min_size=1))
def test_no_voice_or_sentence_that_trains_is_tested_or_analysed(rows):
    roles = cast(corpus(rows), None, ["s"], trains=True)
    part_sentences(roles, 0.5, analysis_first=False)
    for file in ("utt2spk", "text"):
        for name in ("test", "analysis"):
            assert set(roles.sets["train"][file].values()).isdisjoint(roles.sets[name][file].values())
    listed = [key for key in roles.left_out if key.startswith("analysis/")]
    assert len(roles.sets["analysis"].utterances) + len(listed) == len(rows)


def test_a_standard_corpus_gives_up_each_sentence_of_an_analysed_passage():
    passage = corpus([(n, "d", "Please call Stella. Ask her to bring these things.") for n in range(3)])
    readings = [(n, "s", text) for n in range(5) for text in ("please call stella", f"another one {n}")]
    roles = cast(passage, corpus(readings, "standard"), ["s"], trains=True)
    part_sentences(roles, 0.9, analysis_first=True)
    assert len(roles.sets["analysis"].utterances) == 3
    assert [text[:7] for text in roles.sets["train"]["text"].values()] == ["another"] * 3
