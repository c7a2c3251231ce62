import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance.Levenshtein import distance

from helpers import command, write_files
from isogloss.phones.alignment import align, aligned_phones, closest_variants, unit_costs
from isogloss.phones.features import ipa_form, is_known, is_vowel, substitution_costs
from isogloss.phones.maps import PhoneMap

PHONES = st.lists(st.sampled_from("abc"), max_size=6)


def test_unit_cost_alignments_equal_kaldis(kaldi, tmp_path):
    generator = random.Random(0)
    sides = [{f"u{n}": generator.choices("abcd", k=generator.randint(1, 30)) for n in range(300)} for _ in "12"]
    texts = ("".join(f"{name} {' '.join(phones)}\n" for name, phones in side.items()) for side in sides)
    write_files(tmp_path, dict(zip("12", texts, strict=True)))
    done = command(kaldi / "align-text", "--special-symbol=*", f"ark:{tmp_path}/1", f"ark:{tmp_path}/2", "ark,t:-")
    lines = done.stdout.splitlines()
    assert len(lines) == 300
    for name, pairs in (line.split(None, 1) for line in lines):
        assert aligned_phones(sides[0][name], sides[1][name]) == [tuple(pair.split()) for pair in pairs.split(";")]


@given(PHONES, PHONES)
def test_an_alignment_keeps_both_sequences(first, second):
    pairs = aligned_phones(first, second)
    assert [[pair[side] for pair in pairs if pair[side] != "*"] for side in (0, 1)] == [first, second]
    assert sum(old != new for old, new in pairs) == distance(first, second)


@given(st.lists(st.lists(PHONES.filter(bool), min_size=1, max_size=3), min_size=1, max_size=3), PHONES)
def test_the_closest_variants_are_the_best_of_all_combinations(words, said):
    def codes(phones):
        return np.array(["abc".index(phone) for phone in phones], np.int32)

    variants = [variant for word in words for variant in word]
    ends = (np.cumsum([0, *map(len, parts)], dtype=np.int32) for parts in (variants, words))
    picks = closest_variants(codes(itertools.chain(*variants)), *ends, codes(said), unit_costs(3))
    best = min(distance([*itertools.chain(*choice)], said) for choice in itertools.product(*words))
    assert distance([phone for word, pick in zip(words, picks, strict=True) for phone in word[pick]], said) == best


@pytest.mark.parametrize(
    ("canonical", "said", "expected"),
    [("b æ ɡ z", "b æ s", "ɡ>* z>s"), ("b æ z ɡ", "b æ s", "z>s ɡ>*"), ("ə m", "ɚ", "ə>ɚ m>*"), ("m", "ɚ", "*>ɚ m>*")],
)
def test_features_pair_like_phones(canonical, said, expected):
    first, second = canonical.split(), said.split()
    names = sorted({*first, *second})
    codes = (np.array([names.index(phone) for phone in side], np.int32) for side in (first, second))
    pairs = [([*first, "*"][i], [*second, "*"][j]) for i, j in align(*codes, substitution_costs(names))]
    assert {f"{old}>{new}" for old, new in pairs if old != new} == set(expected.split())


def test_lookalikes_and_unicode_forms_are_one_phone():
    assert (ipa_form("g"), ipa_form("a\u0303"), ipa_form("AA1")) == ("ɡ", "ã", "AA1")
    assert all(map(is_known, ["g", "ɚ", "k͈", "tɕʰ", "t̚", "ç", "t͡ʃ", "ˈa"]))
    assert not any(map(is_known, ["AA", "<unk>", "5"]))
    assert [is_vowel(phone) for phone in ("ɰi", "eɪ", "ɚ", "w", "n̩")] == [True, True, True, False, False]


def test_the_built_in_maps():
    narrow = PhoneMap("timit")(["h#", "tcl", "t", "ax-h", "kcl", "tcl", "ch", "el", "q", "ey1"])
    assert PhoneMap("english")(narrow) == ("t", "ə", "k", "tʃ", "ə", "l", "eɪ")
    assert PhoneMap("korean_mfa")(["k", "w", "ɐ", "ɥ", "iː", "ɨ", "ɰ", "i"]) == ("k", "wa", "wi", "ɯ", "ɰi")
    assert PhoneMap("arpabet")(["AH0", "ZH"]) == ("ə", "ʒ")


def test_timits_phones_fold_to_39(real_data):
    labels = {line.split()[2] for path in real_data.glob("timit*/*/*/*.phn") for line in path.read_text().splitlines()}
    assert len(set(PhoneMap("timit39")(PhoneMap("timit")(sorted(labels))))) == 39
