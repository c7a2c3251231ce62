"""The verdict, on planted labels and scores."""

import numpy as np
import pytest

from isogloss.confounds.controls import Controls
from isogloss.confounds.results import in_words
from isogloss.confounds.verdict import judge
from isogloss.data.datadir import DataDir

NAMES = ["north", "south"]
VARIETY = np.arange(60) % 2
PASSAGES = ["please call stella and ask her to bring these things", "the north wind and the sun were disputing"]
TRAITS = {
    "sex": lambda side, n: ("spk2sex", "fm"[side]),
    "age": lambda side, n: ("spk2age", str(20 + 40 * side + n % 9)),
    "session": lambda side, n: ("utt2session", f"day{side}{n % 3}"),
    "text": lambda side, n: ("text", PASSAGES[side]),
}


def verdict(trait, sides, speech):
    """`speech` is the side that the classifier takes each speaker for. The first speaker's trait is unknown."""
    tables = {"utt2spk": {}, "utt2lang": {}}
    for n, (variety, side) in enumerate(zip(VARIETY, sides, strict=True)):
        tables["utt2spk"][f"u{n:02d}"], tables["utt2lang"][f"u{n:02d}"] = f"s{n}", NAMES[variety]
        name, value = TRAITS[trait](side, n)
        tables.setdefault(name, {})[f"s{n}" if name.startswith("spk") else f"u{n:02d}"] = value if n else ""
    data = DataDir(tables)
    return judge(Controls.of(data, {}), data.utterances, np.eye(2)[speech], NAMES)


@pytest.mark.parametrize("trait", TRAITS)
@pytest.mark.parametrize("exceptions", [0, 12])
def test_speech_that_hears_only_a_trait_is_no_finding(trait, exceptions):
    sides = VARIETY ^ (np.arange(60) >= 60 - exceptions)
    claim = verdict(trait, sides, sides)
    assert (claim["verdict"], claim["confound"], claim["above_chance"]) == ("confounded", trait, True)
    assert "%" not in in_words(claim) and "To settle it" in in_words(claim)


@pytest.mark.parametrize("trait", TRAITS)
@pytest.mark.parametrize("exceptions", [12, 30])
def test_speech_that_beats_the_trait_is_one(trait, exceptions):
    claim = verdict(trait, VARIETY ^ (np.arange(60) >= 60 - exceptions), VARIETY)
    assert claim["verdict"] == "found" and "No audio" in in_words(claim)
    assert (claim["added"] or {}).get("value") == (pytest.approx(0.2, abs=0.04) if exceptions == 12 else None)


def test_guessing_is_seldom_a_finding():
    generator = np.random.default_rng(0)
    claims = [verdict("sex", *generator.integers(0, 2, (2, 60)))["verdict"] for _ in range(60)]
    assert claims.count("found") <= 2


def test_words_that_are_spoken_freely_are_no_confound():
    generator = np.random.default_rng(0)
    said = {
        f"u{n:02d}": " ".join(f"w{side}_{w}" for w in generator.integers(0, 30, 40)) for n, side in enumerate(VARIETY)
    }
    labels = dict(zip(said, np.array(NAMES)[VARIETY].tolist(), strict=True))
    assert not Controls.of(
        DataDir({"utt2spk": {u: f"s{u}" for u in said}, "utt2lang": labels, "text": said}), {}
    ).scores
