"""The published protocol: chi-squared tests on tokens, and pairs common to the dialects or unique to one."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from scipy.stats import chi2_contingency

from isogloss.mismatch.results import ChiSquared, Overall, PairRate, PairTest, PaperResults
from isogloss.mismatch.settings import PaperSettings
from isogloss.mismatch.transcripts import NONE
from isogloss.phones.features import is_vowel
from isogloss.stats.metrics import ratio

type Pair = tuple[int, int]


def counts_of(matrix: np.ndarray, pair: Pair) -> list[int]:
    """How often the phone was recognised as the other, and as itself. For an insertion, the second is all phones."""
    return [int(matrix[pair]), int(matrix[1:].sum() if pair[0] == NONE else matrix[pair[0], pair[0]])]


def paper_results(
    dialects: Mapping[str, np.ndarray],
    baseline: np.ndarray,
    source: str,
    phones: Sequence[str],
    settings: PaperSettings,
) -> tuple[PaperResults, list[PairTest]]:
    """Matrices are [canonical, recognised] counts. `baseline` is that of standard speech, from `source`."""
    kept = np.array([code == NONE or settings.phones == "all" or is_vowel(name) for code, name in enumerate(phones)])
    mismatched = np.outer(kept, kept) & ~np.eye(len(phones), dtype=bool)
    # An insertion is excluded by its share of all insertions, as the paper's Figure 2 shows it.
    shares = _shares(baseline)
    shares[NONE] = _shares(baseline[:1] * kept)
    excluded = mismatched & (shares > settings.excluded_above)
    rates = {name: _rates(matrix) for name, matrix in dialects.items()}
    tests, common, unique = list[PairTest](), list[PairRate](), list[PairRate]()
    for row, column in np.argwhere(mismatched & ~excluded).tolist():
        pair, higher = (row, column), []
        named = partial(PairRate, canonical=phones[row], recognized=phones[column])
        for name, matrix in dialects.items():
            if test := _test(counts_of(matrix, pair), counts_of(baseline, pair), settings):
                tests.append({**named(variety=name, rate=rates[name][pair]), **test})
                higher += [name] * test["significant"]
        if len(higher) == len(dialects) > 1:
            common.append(named(rate=float(np.mean([rate[pair] for rate in rates.values()]))))
            continue
        for name in higher:
            rivals = (counts_of(matrix, pair) for other, matrix in dialects.items() if other != name)
            against_rivals = (_test(counts_of(dialects[name], pair), rival, settings) for rival in rivals)
            if all(test and test["significant"] for test in against_rivals):
                unique.append(named(variety=name, rate=rates[name][pair]))
    results: PaperResults = {
        "phones": settings.phones,
        "mismatch": {name: _overall(matrix) for name, matrix in dialects.items()},
        "excluded": [[phones[row], phones[column]] for row, column in np.argwhere(excluded)],
        "common": sorted(common, key=lambda one: -one["rate"]),
        "unique": sorted(unique, key=lambda one: (one["variety"], -one["rate"])),
        "baseline": source,
        "significant": {name: sum(one["significant"] for one in tests if one["variety"] == name) for name in dialects},
    }
    return results, tests


def _test(first: list[int], second: list[int], settings: PaperSettings) -> ChiSquared | None:
    """With Yates's correction. Significant means that the first is the higher. None if the counts are too small."""
    table = np.array([first, second])
    if first[0] < settings.min_count or not (table.sum(0).all() and table.sum(1).all()):
        return None
    result = chi2_contingency(table)
    significant = bool(result.pvalue < settings.p_value and first[0] * second[1] > second[0] * first[1])
    return ChiSquared(
        count=first[0],
        same=first[1],
        baseline_count=second[0],
        baseline_same=second[1],
        chi_squared=result.statistic,
        p_value=result.pvalue,
        significant=significant,
    )


def _shares(matrix: np.ndarray) -> np.ndarray:
    return ratio(matrix, matrix.sum(1, keepdims=True))


def _rates(matrix: np.ndarray) -> np.ndarray:
    rates = _shares(matrix)
    rates[NONE] = matrix[NONE] / matrix[1:].sum()
    return rates


def _overall(matrix: np.ndarray) -> Overall:
    tokens = int(matrix[1:].sum())
    return {"tokens": tokens, "rate": float((matrix.sum() - np.trace(matrix)) / tokens)}
