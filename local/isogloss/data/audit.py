"""What, other than dialect, could explain a result on this corpus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median
from typing import TypedDict

import numpy as np
from scipy import stats

from isogloss.data.datadir import DataDir, Key
from isogloss.data.labels import label_id

_SIGNIFICANT = 0.01
# With a speaker or two a variety no test has power, but a near-perfect association is still a confound.
_NEAR_PERFECT = 0.8
_MOST_NAMED = 8

type Cell = tuple[str, str]
"""A variety and one of its speakers."""


class Check(TypedDict):
    name: str
    warning: bool
    message: str


class VarietySize(TypedDict):
    name: str
    group: str | None
    speakers: int
    utterances: int
    minutes: float


class Audit(TypedDict):
    utterances: int
    speakers: int
    hours: float
    varieties: list[VarietySize]
    splits: dict[str, int]
    """The speakers in each."""
    checks: list[Check]


def audit(data: DataDir, splits: Mapping[str, DataDir], rates: Mapping[str, int], few_speakers: int) -> Audit:
    """`rates` holds each recording's sample rate. Tests count speakers, since utterances are not independent."""
    cells: dict[Cell, list[str]] = {}
    for utterance in data.utterances:
        cells.setdefault((data["utt2lang"][utterance], data["utt2spk"][utterance]), []).append(utterance)
    durations = data.tables.get("utt2dur", {})
    seconds = {cell: [float(durations.get(name, 0)) for name in members] for cell, members in cells.items()}
    recording, sexes = data.owners(Key.RECORDING), data.sexes
    rate = {cell: f"{min(rates[recording[name]] for name in members)} Hz" for cell, members in cells.items() if rates}
    sex = {cell: sexes[cell[1]] for cell in cells if cell[1] in sexes}
    varieties = _varieties(data, seconds)
    checks = [
        _speaker_counts(data, varieties, few_speakers),
        *(_shared_between_splits(splits) if splits else ()),
        category_check("sample rate", rate),
        category_check("sex", sex),
        _duration_check({cell: median(lengths) for cell, lengths in seconds.items()}),
    ]
    return {
        "utterances": len(recording),
        "speakers": len({speaker for _, speaker in cells}),
        "hours": sum(map(sum, seconds.values())) / 3600,
        "varieties": varieties,
        "splits": {name: len(set(split["utt2spk"].values())) for name, split in splits.items()},
        "checks": checks,
    }


def _varieties(data: DataDir, seconds: Mapping[Cell, list[float]]) -> list[VarietySize]:
    rows: dict[str, VarietySize] = {}
    for (variety, _), lengths in sorted(seconds.items()):
        group = data.tables.get("lang2group", {}).get(variety)
        row = rows.setdefault(variety, {"name": variety, "group": group, "speakers": 0, "utterances": 0, "minutes": 0})
        row["speakers"] += 1
        row["utterances"] += len(lengths)
        row["minutes"] += sum(lengths) / 60
    return list(rows.values())


def _speaker_counts(data: DataDir, varieties: list[VarietySize], few: int) -> Check:
    if unknown := len(data.of_unknown_speakers()):
        some = f" for {unknown:,} utterances" * (unknown < len(data["utt2spk"]))
        return Check(
            name="speakers",
            warning=True,
            message=f"Speakers are unknown{some}, so one voice may be in training and test data.",
        )
    if thin := [f"{row['name']} ({row['speakers']})" for row in varieties if row["speakers"] < few]:
        return Check(
            name="speakers",
            warning=True,
            message=f"Fewer than {few} speakers, so variety and voice blur: {some_of(thin)}.",
        )
    return Check(name="speakers", warning=False, message=f"Every variety has at least {few} speakers.")


def _shared_between_splits(splits: Mapping[str, DataDir]) -> Iterator[Check]:
    def values(split: DataDir, what: str) -> list[str]:
        if what == "prompts":
            return [label_id(text) for text in split.tables.get("text", {}).values() if text]
        if what == "speakers":
            return list(split["utt2spk"].values())
        return list(split.sources().values())

    for what in ("speakers", "recordings", "prompts"):
        held = {name: values(split, what) for name, split in splits.items()}
        overlaps = []
        for index, (name, entries) in enumerate(held.items()):
            for earlier in list(held)[:index]:
                if shared := set(held[earlier]) & set(entries):
                    count = sum(value in shared for value in entries)
                    overlaps.append(
                        f"{count} of {len(entries)} {name} utterances share their {what[:-1]} with {earlier}"
                    )
        if overlaps:
            yield Check(name=f"shared {what}", warning=True, message=f"{'; '.join(overlaps)}.")
        elif what == "speakers" and not all(split.has_speaker_labels for split in splits.values()):
            yield Check(name="shared speakers", warning=False, message="Not fully checked: some speakers are unknown.")
        elif any(held.values()):
            yield Check(name=f"shared {what}", warning=False, message=f"The splits share no {what}.")
        else:
            yield Check(name=f"shared {what}", warning=False, message="Not checked: the corpus has no transcripts.")


def category_check(name: str, value_of: Mapping[Cell, str]) -> Check:
    if not value_of:
        return Check(name=name, warning=False, message=f"Not checked: the corpus does not give {name}.")
    found = stats.contingency.crosstab([variety for variety, _ in value_of], list(value_of.values()))
    (varieties, values), table = found.elements, found.count
    if min(table.shape) < 2:
        return Check(name=name, warning=False, message=f"Only one {name if len(values) < 2 else 'variety'} occurs.")
    method = stats.MonteCarloMethod(rng=np.random.default_rng(0))
    test = stats.chi2_contingency(table, correction=False, method=method)
    strength = stats.contingency.association(table, correction=False)
    excess = (table - test.expected_freq) / np.sqrt(test.expected_freq)
    row, column = np.unravel_index(excess.argmax(), table.shape)
    overall = Counter(value_of.values())[values[column]] / len(value_of)
    example = (
        f"{values[column]} for {table[row, column] / table[row].sum():.0%} of {varieties[row]}, {overall:.0%} of all"
    )
    return _association(name, test.pvalue, strength, "Cramér's V", example)


def _duration_check(seconds: Mapping[Cell, float]) -> Check:
    by_variety: dict[str, list[float]] = {}
    for (variety, _), typical in seconds.items():
        by_variety.setdefault(variety, []).append(typical)
    if not any(seconds.values()):
        return Check(name="duration", warning=False, message="Not checked: the corpus does not give durations.")
    if len(by_variety) < 2 or max(seconds.values()) < 1.1 * min(seconds.values()):
        return Check(name="duration", warning=False, message="Utterance duration hardly varies between varieties.")
    test = stats.kruskal(*by_variety.values())
    medians = sorted((median(typicals), variety) for variety, typicals in by_variety.items())
    example = " against ".join(f"{typical:.1f} s in {variety}" for typical, variety in (medians[0], medians[-1]))
    return _association("duration", test.pvalue, np.sqrt(test.statistic / (len(seconds) - 1)), "epsilon", example)


def _association(name: str, p_value: float, strength: float, measure: str, example: str) -> Check:
    evidence = f"{measure} = {strength:.2f}, p = {p_value:.2g}"
    if p_value < _SIGNIFICANT or strength >= _NEAR_PERFECT:
        return Check(
            name=name, warning=True, message=f"{name.capitalize()} tracks the variety ({evidence}): {example}."
        )
    return Check(name=name, warning=False, message=f"No clear link between {name} and variety ({evidence}).")


def some_of(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
