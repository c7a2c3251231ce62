from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from isogloss.data.audit import audit
from isogloss.data.datadir import DataDir, Key
from isogloss.data.splits import deal, split_corpus

SHARES = {"train": 0.6, "dev": 0.2, "test": 0.2}


def corpus(rows):
    """Rows are (speaker, recording, variety)."""
    names = {f"u{index}": row for index, row in enumerate(rows)}
    return DataDir(
        {
            "wav.scp": {f"r{recording}": f"{recording}.wav" for _, recording, _ in rows},
            "segments": {name: f"r{row[1]} 0 1" for name, row in names.items()},
            "utt2spk": {name: f"s{row[0]}" for name, row in names.items()},
            "utt2lang": {name: f"v{row[2]}" for name, row in names.items()},
            "utt2dur": dict.fromkeys(names, "1"),
        }
    )


def warnings(data, rate=lambda _: 16000, splits=None):
    rates = {recording: rate(int(recording[1:])) for recording in data["wav.scp"]}
    checks = audit(data, splits or split_corpus(data, SHARES, 0), rates, few_speakers=5)["checks"]
    return {check["name"] for check in checks if check["warning"]}


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 40), st.integers(0, 3)), min_size=1), st.integers(0, 9))
def test_splits_share_no_speaker_or_recording_and_lose_nothing(rows, seed):
    parts = split_corpus(corpus(rows), SHARES, seed).values()
    assert sum(len(part.utterances) for part in parts) == len(rows)
    for key in (Key.SPEAKER, Key.RECORDING):
        assert max(Counter(owner for part in parts for owner in set(part.owners(key).values())).values()) == 1


def test_each_variety_is_spread_over_the_folds():
    varieties = ["big"] * 50 + ["small"] * 5
    fold_of = deal([str(n) for n in range(55)], varieties, [1] * 5, seed=3)
    counts = Counter((varieties[int(unit)], fold) for unit, fold in fold_of.items())
    assert counts == {(variety, fold): n for variety, n in (("big", 10), ("small", 1)) for fold in range(5)}


def test_the_audit_finds_each_planted_confound_and_no_other():
    rows = [(n, n, n % 2) for n in range(40)]
    assert warnings(corpus(rows)) == set()
    assert warnings(corpus(rows), rate=lambda n: 8000 if n % 2 else 16000) == {"sample rate"}
    assert warnings(corpus([*rows, (50, 50, 7), (51, 51, 7)])) == {"speakers"}
    planted = {
        "sex": ("spk2gender", {f"s{n}": "mf"[n % 2] for n in range(40)}),
        "duration": ("utt2dur", {f"u{n}": str(2 + 3 * (n % 2) + n / 100) for n in range(40)}),
        "shared prompts": ("text", {f"u{n}": "Please call Stella." for n in range(40)}),
    }
    for name, (file, content) in planted.items():
        assert warnings(DataDir(corpus(rows).tables | {file: content})) == {name}
    leaky = {"train": corpus(rows), "test": corpus(rows[:3])}
    assert warnings(corpus(rows), splits=leaky) == {"shared speakers", "shared recordings"}
