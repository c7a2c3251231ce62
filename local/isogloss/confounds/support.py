"""Which analyses a corpus can support, and why."""

from collections import Counter
from collections.abc import Mapping

from isogloss.data.datadir import DataDir
from isogloss.data.splits import FEWEST_FOLDS, independent_units
from isogloss.data.tables import Table


def supported_analyses(data: DataDir, splits: Mapping[str, DataDir]) -> Table:
    """By analysis, `yes: why` or `no: why`."""
    unit_of = independent_units(data)
    sizes = Counter(variety for variety, _ in {(data["utt2lang"][u], unit) for u, unit in unit_of.items()})
    large, units = sum(size >= FEWEST_FOLDS for size in sizes.values()), len(set(unit_of.values()))
    trained, tested = (
        set(splits[name]["utt2lang"].values()) if name in splits else set() for name in ("train", "test")
    )
    counted = f"{large} of {len(sizes)} varieties have {FEWEST_FOLDS} or more independent speakers"
    on_both = f"{len(trained & tested)} of {len(sizes)} varieties have speakers in both data/train and data/test"
    has_audio = "wav.scp" in data, "the corpus has no audio"
    has_names = data.has_speaker_labels, "the corpus does not name every speaker"
    has_words = "text" in data, "the corpus has no transcripts"
    has_phones = "text" in data or "labels.scp" in data, "the corpus has neither phone labels nor transcripts"
    by_voices = "and with fewer than two a classifier could only learn the voices"
    needs = {
        "landscape": (counted, [has_audio, (large > 1, f"{counted}, {by_voices}")]),
        "mismatch": (
            counted,
            [has_audio, has_words, has_names, (large > 0, f"{counted}, so a change may be one person's")],
        ),
        "probe": (f"there are {units} independent speakers", [has_audio, has_phones]),
        "did": (on_both, [(len(trained & tested) > 1, f"too few speakers: {on_both}")]),
    }
    return {
        analysis: next((f"no: {reason}" for is_met, reason in conditions if not is_met), f"yes: {why}")
        for analysis, (why, conditions) in needs.items()
    }
