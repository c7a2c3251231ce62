"""The default protocol: which changes each variety's speakers make more often than the reference's."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from isogloss.mismatch.changes import Change, Codes, changes
from isogloss.mismatch.context import Context, find_context
from isogloss.mismatch.settings import MismatchSettings
from isogloss.mismatch.steps import Steps
from isogloss.mismatch.transcripts import NONE
from isogloss.stats.rates import compare_rates

# A change of two phones stands for its two parts if it accounts for this much of the excess of each.
_ACCOUNTS_FOR = 2 / 3
_FEWEST_TOKENS = 5


class Speakers(NamedTuple):
    """A speaker of two varieties counts as two."""

    of_step: np.ndarray
    variety: np.ndarray


class Test(NamedTuple):
    variety: int
    change: Change
    rate: float
    reference_rate: float
    low: float
    high: float
    p_value: float
    margin: float
    hits: int
    tokens: int
    speakers_with: int
    speakers: int

    @property
    def excess_tokens(self) -> float:
        return (self.rate - self.reference_rate) * self.tokens


@dataclass
class Finding:
    test: Test
    q_value: float
    context: Context
    rate_in_context: float
    reference_rate_in_context: float


def find(steps: Steps, speakers: Speakers, reference: int, settings: MismatchSettings) -> tuple[list[Finding], int]:
    """The findings, and the number of tests that the false discovery rate is controlled over."""
    groups = itertools.groupby(changes(steps), lambda change: change.canonical)
    tests = [
        test
        for _, same_sites in groups
        for test in _tests(list(same_sites), speakers, reference, settings.min_speakers)
    ]
    q_values = false_discovery_control([test.p_value for test in tests]).reshape(-1) if tests else []
    significant = [(t, q) for t, q in zip(tests, q_values, strict=True) if q <= settings.false_discovery_rate]
    findings = [_with_context(test, float(q_value), speakers, reference) for test, q_value in significant]
    findings = [one for one in findings if one.rate_in_context - one.reference_rate_in_context >= settings.min_excess]
    return _one_account_each(findings, tests, steps), len(tests)


def _tests(same_sites: Sequence[Change], speakers: Speakers, reference: int, min_speakers: int) -> Iterator[Test]:
    """Of changes that share their sites. What is tested depends on counts pooled over both varieties alone."""
    speaker, size = speakers.of_step[same_sites[0].sites.step], len(speakers.variety)
    chances = np.bincount(speaker, minlength=size)
    hits = np.array([np.bincount(speaker[change.hits], minlength=size) for change in same_sites])
    sizes = np.bincount(speakers.variety[chances > 0], minlength=reference + 1)
    for variety in np.flatnonzero(sizes >= min_speakers).tolist() if sizes[reference] >= min_speakers else []:
        if variety == reference:
            continue
        both = np.isin(speakers.variety, [variety, reference]) & (chances > 0)
        mine = both & (speakers.variety == variety)
        common = np.flatnonzero(
            (hits[:, both].sum(1) >= _FEWEST_TOKENS) & (np.count_nonzero(hits[:, both], axis=1) > 2)
        )
        compared = np.transpose(compare_rates(hits[common][:, both], chances[both], ~mine[both]))
        for index, figures in zip(common.tolist(), compared.tolist(), strict=True):
            count, tokens, speakers_with = (
                hits[index, mine].sum(),
                chances[mine].sum(),
                np.count_nonzero(hits[index, mine]),
            )
            counts = int(count), int(tokens), int(speakers_with), int(mine.sum())
            yield Test._make((int(variety), same_sites[index], *figures, *counts))


def _with_context(test: Test, q_value: float, speakers: Speakers, reference: int) -> Finding:
    speaker = speakers.of_step[test.change.sites.step]
    sides = [speakers.variety[speaker] == variety for variety in (test.variety, reference)]
    context = find_context(test.change, speaker, sides[0], sides[1])
    if not context.values:
        return Finding(test, q_value, context, test.rate, test.reference_rate)
    inside = [side & context.inside for side in sides]
    rate, reference_rate = (float(rows[test.change.hits].sum() / max(rows.sum(), 1)) for rows in inside)
    return Finding(test, q_value, context, rate, reference_rate)


def _one_account_each(findings: list[Finding], tests: Sequence[Test], steps: Steps) -> list[Finding]:
    """/u a/ to [wa] is also /u/ to nothing and /a/ to [wa]. It is reported whole, or in parts, but not as both."""
    singles = {_key(test): test for test in tests if test.change.edits.shape[1] == 1}
    wholes, accounted = [], set()
    for finding in (one for one in findings if one.test.change.edits.shape[1] == 2):
        test = finding.test
        edits = test.change.edits.ravel()
        pairs, counts = np.unique([steps.canonical[edits], steps.recognized[edits]], axis=1, return_counts=True)
        keys = [(test.variety, (old,) * bool(old), (new,) * bool(new)) for old, new in pairs.T.tolist()]
        shares = dict(zip(keys, counts / len(test.change.edits), strict=True))
        excess = {key: singles[key].excess_tokens if key in singles else 0 for key in keys}
        explained = {key for key in keys if shares[key] * test.excess_tokens >= _ACCOUNTS_FOR * excess[key]}
        if all(key in explained for key in keys if shares[key] >= 1 - _ACCOUNTS_FOR):
            wholes.append(finding)
            accounted |= explained
    return [*wholes, *(one for one in findings if _key(one.test) in singles and _key(one.test) not in accounted)]


def is_echo(finding: Finding, findings: Sequence[Finding], reference: np.ndarray) -> bool:
    """Where /x/ is said as [y], a recogniser that takes some [y] for [z] also shows x to z.

    `reference` is the reference's confusion matrix, which says how often it does.
    """
    test = finding.test
    if len(test.change.canonical) != 1 or len(test.change.recognized) > 1:
        return False
    [heard], expected = test.change.recognized or (NONE,), 0.0
    for other in (one.test for one in findings if _key(one.test)[:2] == _key(test)[:2] and one.test.rate > test.rate):
        if len(said := other.change.recognized) == 1:
            row = reference[said[0]]
            expected += (other.rate - other.reference_rate) * row[heard] / max(row[said[0]], 1)
    return bool(expected > max(test.rate - test.reference_rate - test.margin, 0))


def _key(test: Test) -> tuple[int, Codes, Codes]:
    return test.variety, test.change.canonical, test.change.recognized
