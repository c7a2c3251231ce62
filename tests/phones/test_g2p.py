import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write_files
from isogloss.errors import IsoglossError
from isogloss.phones import g2p_model
from isogloss.phones.hangul import to_jamo
from isogloss.phones.lexicon import read_lexicon
from isogloss.phones.maps import PhoneMap
from isogloss.phones.pronouncer import Pronouncer
from isogloss.phones.settings import G2pSettings
from isogloss.phones.words import words_of

KOREAN = "mfa_dictionaries/dictionary/korean/jamo_mfa/v2.0.0/korean_jamo_mfa.dict"


def pronouncer(dictionary, model=None, phone_map=None):
    return Pronouncer(G2pSettings(dictionary=dictionary and str(dictionary), model=model, phone_map=phone_map), None)


def test_words_lose_punctuation_but_nothing_that_is_spoken():
    assert words_of("“Don’t”—she said--well-known, 5% [noise].") == [
        "don't",
        "she",
        "said",
        "well-known",
        "5%",
        "[noise]",
    ]


@given(st.text(st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3), min_size=1))
def test_hangul_in_either_form_gives_compatibility_jamo(word):
    assert words_of(unicodedata.normalize("NFD", word)) == [word]
    assert all("ㄱ" <= letter <= "ㅣ" for letter in to_jamo(word))


def test_jamo_are_the_papers():
    assert [to_jamo(word) for word in ("달", "의과", "닭")] == ["ㄷㅏㄹ", "ㅇㅢㄱㅘ", "ㄷㅏㄺ"]


@pytest.mark.parametrize(
    "text",
    [
        "read\tɹ i d\nread\tɹ ɛ d\n",
        "\ufeff;;; a comment\r\nREAD  ɹ i d\r\n\r\nREAD(2)  ɹ ɛ d # past\r\n<unk> spn",
        "read\t0.99\t0.1\t1.0\t1.0\tɹ i d\nread\t0.5\t0.1\t1.0\t1.0\tɹ ɛ d\n",
        "READ 1 ɹ i d\nREAD 2 ɹ ɛ d\n",
    ],
)
def test_dictionary_formats_read_alike(tmp_path, text):
    assert read_lexicon(write_files(tmp_path, {"d": text}) / "d") == {"read": [("ɹ", "i", "d"), ("ɹ", "ɛ", "d")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("read,ɹ i d\n", "d:1: .*tab"),
        ('"a"\t"ə"\n', "d:1: .*quotes"),
        ("ɹ i d\tread\n", "d:1: not a"),
        ("read\tɹ i d\tverb\n", "d:1: another column"),
        ("a ə\nb ə\nread\n", "d:3: read has no phones"),
    ],
)
def test_a_broken_dictionary_is_refused(tmp_path, text, message):
    with pytest.raises(IsoglossError, match=message):
        read_lexicon(write_files(tmp_path, {"d": text}) / "d")


def test_an_entry_of_two_words_is_no_variant_of_the_first(tmp_path):
    path = write_files(tmp_path, {"d": "new\tn u\nnew york\tn u j ɔ k\nold\to l d\n"}) / "d"
    assert read_lexicon(path)["new"] == [("n", "u")]


def test_a_broken_phone_map_is_refused(tmp_path):
    with pytest.raises(IsoglossError, match="m:2: write"):
        PhoneMap(str(write_files(tmp_path, {"m": "a > b\nc d\n"}) / "m"))


def test_english_needs_no_dictionary_and_every_word_is_accounted_for():
    found = pronouncer("cmudict", "train").pronounce(["stella", "the", "1839", "서울"])
    assert found.lexicon == {"stella": [("s", "t", "ɛ", "l", "ə")], "the": [("ð", "ə"), ("ð", "i")]}
    assert found.unknown == {
        "1839": "it holds a digit or a symbol",
        "서울": "it holds letters that the G2P model lacks",
    }


def test_the_korean_dictionary_gives_the_papers_17_vowels(real_data):
    to_ipa = PhoneMap("korean_mfa")
    phones = {phone for own in read_lexicon(real_data / KOREAN).values() for one in own for phone in to_ipa(one)}
    assert len({phone for phone in phones if phone[-1] in "aeiouʌɯɐɨː"}) == 17


@pytest.mark.slow
def test_mfa_trains_on_jamo_and_pronounces_unseen_korean(kaldi, real_data, tmp_path, monkeypatch):
    if not (kaldi / "mfa").exists():
        pytest.skip("MFA is not on PATH")
    monkeypatch.setenv("ISOGLOSS_MFA", str(kaldi.parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write_files(tmp_path, {"d": "\n".join((real_data / KOREAN).read_text().splitlines()[::150])})
    found = pronouncer(tmp_path / "d", "train", "korean_mfa").pronounce(["마나", "노마", "ted를"])
    assert found.lexicon == {"마나": [("m", "a", "n", "a")], "노마": [("n", "o", "m", "a")]}
    assert (found.guessed, set(found.unknown)) == ({"마나", "노마"}, {"ted를"})
    assert "ㅏ" in g2p_model.letters_of(next(tmp_path.glob("isogloss/g2p/*.zip")))


def test_a_model_whose_metadata_could_run_code_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("a/meta.json", '{"graphemes": ["a"]}')
        archive.writestr("b/meta.yaml", "graphemes: [a]")
    with pytest.raises(IsoglossError, match="MFA 2 or later"):
        pronouncer(None, str(tmp_path / "old.zip")).pronounce(["a"])
