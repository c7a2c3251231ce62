"""The default protocol: neighbours from other speakers, and a score that is 0 by chance however rare the feature."""

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import binom

from isogloss.probe.rates import ResampledRates, scores
from isogloss.probe.results import FeatureScore, GroupScore, SeparatingPhone
from isogloss.probe.settings import ProbeSettings
from isogloss.probe.targets import Targets
from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.intervals import is_above
from isogloss.stats.metrics import ratio

# A corpus of this many chunks or more gets the full threshold. No corpus gets under a tenth of it.
_FULL_SIZE = 20_000
_FEWEST_QUERIES = 10
_MOST_RANKED = 10
# All of a unit's chunks share these features, so the probe may be right or wrong about all of them at once.
_OF_WHOLE_UNITS = ("variety", "speaker")


def scaled_threshold(chunks: int, settings: ProbeSettings) -> int:
    return max(1, round(settings.min_instances * float(np.clip(chunks / _FULL_SIZE, 0.1, 1))))


class DisjointProbe:
    """Probes some groups with neighbours that lie outside the query's unit: its speaker, or its utterance."""

    def __init__(
        self,
        targets: Targets,
        groups: tuple[str, ...],
        unit: np.ndarray,
        unit_name: str,
        queries: np.ndarray,
        settings: ProbeSettings,
        seed: int,
    ) -> None:
        self._targets, self._groups, self._k = targets, groups, settings.k
        wanted = np.concatenate([targets.columns(group) for group in groups])
        by_unit = csr_array((np.ones(len(unit), np.float32), (unit, np.arange(len(unit))))) @ targets.present[:, wanted]
        totals, units = by_unit.sum(0).astype(int), (by_unit > 0).sum(0)
        rarer = np.minimum(totals, len(unit) - totals)
        asked = targets.present[queries][:, wanted].sum(0)
        one_sided = np.flatnonzero(np.isin(asked, [0, len(queries)]))
        reasons = dict.fromkeys(one_sided, "the tested chunks all have it, or all lack it")
        for n in np.flatnonzero(rarer < scaled_threshold(len(unit), settings)):
            reasons[n] = f"only {rarer[n]} chunks {'have' if rarer[n] == totals[n] else 'lack'} it"
        reasons |= dict.fromkeys(np.flatnonzero(units < 2), f"only one {unit_name} has it")
        kept = np.array([n for n in range(len(wanted)) if n not in reasons], int)
        self.dropped = [targets.features[wanted[n]].dropped(reasons[n]) for n in sorted(reasons)]
        self._columns, self._instances = wanted[kept], totals[kept]
        self._truth = targets.truth(queries, self._columns)
        asking, self._unit = np.unique(unit[queries], return_inverse=True)
        chance = (totals[kept] - by_unit[asking][:, kept].toarray()) / (len(unit) - np.bincount(unit)[asking])[:, None]
        self._chance = chance
        self._threshold, self._at_threshold = _thresholds(chance, totals[kept] / len(unit), self._k)
        self._bootstrap = SpeakerBootstrap(self._unit, targets.variety[queries], settings.bootstrap, seed)

    def results(self, neighbours: np.ndarray) -> tuple[dict[str, GroupScore], list[FeatureScore]]:
        """By group and by feature: the hit rate less the false alarm rate."""
        said, groups, features = self._said(neighbours), dict[str, GroupScore](), []
        for group in self._groups:
            if not len(members := np.flatnonzero(np.isin(self._columns, self._targets.columns(group)))):
                continue
            truth, whole_units = self._truth[:, members], group in _OF_WHOLE_UNITS
            hits, alarms = (self._rates(said[:, members], among) for among in (truth, ~truth))
            each = scores(hits, alarms, whole_units)
            for n, found, hit_rate, alarm_rate in zip(members, each, hits.value, alarms.value, strict=True):
                feature = self._targets.features[self._columns[n]].scored(found["value"], self._instances[n])
                feature |= {"low": found["low"], "high": found["high"]}
                feature |= {"hit_rate": hit_rate, "false_alarm_rate": alarm_rate}
                features.append(feature)
            [mean], deviation = scores(hits.mean(), alarms.mean(), whole_units), (hits.value - alarms.value).std()
            groups[group] = {"features": len(members), "score": mean, "deviation": deviation}
        return groups, features

    def separating_phones(self, neighbours: np.ndarray, queries: np.ndarray) -> dict[str, list[SeparatingPhone]]:
        """Each variety's score among the chunks that hold a phone, best first by the low end of its interval.

        A phone that other varieties hardly have is set against their false alarms over all chunks.
        """
        said, phones, ranking = self._said(neighbours), self._targets.columns("phone"), {}
        holds = self._targets.truth(queries, phones)
        for n in np.flatnonzero(np.isin(self._columns, self._targets.columns("variety"))):
            mine, others = holds & self._truth[:, n, None], holds & ~self._truth[:, n, None]
            others[:, others.sum(0) < _FEWEST_QUERIES] = ~self._truth[:, n, None]
            each = scores(self._rates(said[:, n, None], mine), self._rates(said[:, n, None], others), whole_units=True)
            above_chance: list[SeparatingPhone] = [
                {"phone": self._targets.features[phone].name, "score": found, "chunks": int(chunks)}
                for phone, found, chunks in zip(phones, each, mine.sum(0), strict=True)
                if chunks >= _FEWEST_QUERIES and is_above(found, 0)
            ]
            name = self._targets.features[self._columns[n]].name
            ranking[name] = sorted(above_chance, key=lambda row: -(row["score"]["low"] or 0))[:_MOST_RANKED]
        return ranking

    def variety_votes(self, neighbours: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The varieties that are probed, and for each query how far their votes stand above chance."""
        chosen = np.isin(self._columns, self._targets.columns("variety"))
        chance = self._chance[:, chosen][self._unit]
        excess = self._targets.votes(neighbours, self._columns[chosen]) / self._k - chance
        names = [self._targets.features[column].name for column in self._columns[chosen]]
        return names, excess / np.sqrt(chance + 1e-9)

    def _said(self, neighbours: np.ndarray) -> np.ndarray:
        votes, threshold = self._targets.votes(neighbours, self._columns), self._threshold[self._unit]
        return np.where(votes == threshold, self._at_threshold[self._unit], votes > threshold)

    def _rates(self, said: np.ndarray, among: np.ndarray) -> ResampledRates:
        return ResampledRates.of(said, among, self._unit, self._bootstrap)


def _thresholds(chance: np.ndarray, prevalence: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """[units, features]: the votes to exceed, and the part of a yes that exactly so many count for.

    A feature is predicted where it is commoner among the neighbours than in the corpus. Leaving out the query's own
    unit shifts its `chance` with its label, so each unit's threshold is moved to keep random false alarms the same.
    """
    threshold, at_threshold = np.empty(chance.shape, np.int8), np.empty(chance.shape, np.float32)
    for column, alarms in enumerate(binom.sf(np.floor(k * prevalence), k, prevalence)):
        values, place = np.unique(chance[:, column], return_inverse=True)
        votes = (binom.sf(np.arange(k)[:, None], k, values) > alarms).sum(0)
        part = ratio(alarms - binom.sf(votes, k, values), binom.pmf(votes, k, values))
        threshold[:, column], at_threshold[:, column] = votes[place], part.clip(0, 1)[place]
    return threshold, at_threshold
