"""How often each 95% interval holds a planted truth, and how often each test rejects a true null."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

import clusters
from isogloss.landscape.distances import resample
from isogloss.landscape.tree import cluster
from isogloss.pipeline.settings import all_settings
from isogloss.probe.analysis import Probe
from isogloss.settings.conf import Conf
from isogloss.stats.bootstrap import SpeakerBootstrap
from isogloss.stats.classification import classification
from isogloss.stats.detection import Trials
from isogloss.stats.intervals import Estimate, columns, estimate, is_above
from isogloss.stats.paired import compare_accuracy
from isogloss.stats.rates import compare_rates, error_rate
from timing import verdict

type Generator = np.random.Generator
type Figures = dict[str, Estimate]

_REPLICATES = 200


class Design(NamedTuple):
    speakers: tuple[int, ...]
    """Of each variety."""
    utterances: int
    """Of the median speaker. Unless it is 1, one speaker in six has over twice as many."""

    def __str__(self) -> str:
        return f"{sum(self.speakers)} speakers of {len(self.speakers)} varieties, {self.utterances} utterances each"

    def draw(self, generator: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each utterance's speaker and variety."""
        sizes = np.ceil(self.utterances * generator.lognormal(0, 0.7 * (self.utterances > 1), sum(self.speakers)))
        speaker = np.arange(len(sizes)).repeat(sizes.astype(int))
        return speaker, np.arange(len(self.speakers)).repeat(self.speakers)[speaker]

    def population(self) -> Design:
        """Large enough to give the true figures."""
        times = max(60, 6000 // sum(self.speakers))
        return self._replace(speakers=tuple(times * count for count in self.speakers))


FEW, SINGLE, MANY = Design((2,) * 5, 20), Design((4,) * 3, 1), Design((100,) * 5, 5)
UNEQUAL = Design((2, 3, 5, 20), 10)


class Tally(NamedTuple):
    """In per cent."""

    held: float
    """Of the runs that give an interval. One without width holds nothing."""
    width: float
    """The mean width, against that of the middle 95% of the values."""


def tally(runs: list[Figures], truth: dict[str, float]) -> dict[str, Tally]:
    found = {}
    for name, true in truth.items():
        value, low, high = map(np.array, columns(run[name] for run in runs))
        has = ~np.isnan(low)
        needed = np.ptp(np.quantile(value, [0.025, 0.975])) or np.nan
        held = (low[has] <= true) & (true <= high[has]) & (low[has] < high[has])
        found[name] = Tally(100 * held.mean(), 100 * (high - low)[has].mean() / needed)
    return found


def values(figures: Figures) -> dict[str, float]:
    return {name: one["value"] for name, one in figures.items()}


def identification(design: Design, lead: float, voice: float, runs: int) -> dict[str, Tally]:
    """The true variety's score leads by `lead`. A share `voice` of the noise's variance belongs to the speaker."""
    generator, names = np.random.default_rng(0), list(map(str, range(len(design.speakers))))

    def run(design: Design, replicates: int) -> Figures:
        speaker, truth = design.draw(generator)
        of_speaker, of_utterance = (generator.normal(size=(n, len(names))) for n in (speaker[-1] + 1, len(speaker)))
        scores = lead * np.eye(len(names))[truth] + voice**0.5 * of_speaker[speaker] + (1 - voice) ** 0.5 * of_utterance
        found = classification(speaker, truth, scores.argmax(1), names)
        figures = Trials(scores, truth, as_given=False).estimates(speaker, replicates, 0)
        return figures | {"macro_f1": found["macro_f1"], "class_f1": found["classes"]["0"]["f1"]}

    return tally([run(design, _REPLICATES) for _ in range(runs)], values(run(design.population(), 2)))


def speaker_rates(mean: float, voice: float, count: int, generator: Generator) -> np.ndarray:
    """Near a `voice` of 1, a speaker's rate is 0 or 1."""
    return ndtr((ndtri(mean) + voice**0.5 * generator.normal(size=count)) / (1 - voice) ** 0.5)


def paired(design: Design, accuracies: Sequence[float], voice: float, runs: int) -> tuple[Tally, float]:
    """Also the per cent of runs with p under 0.05. Only the first system's errors depend much on the speaker."""
    generator, found = np.random.default_rng(0), []
    for _ in range(runs):
        speaker, _ = design.draw(generator)
        rates = (speaker_rates(*one, speaker[-1] + 1, generator) for one in zip(accuracies, (voice, 0.1), strict=True))
        found.append(compare_accuracy(speaker, *(generator.random(len(speaker)) < rate[speaker] for rate in rates)))
    rejected = 100 * np.mean([one["p"] < 0.05 for one in found])
    return tally([{"": one} for one in found], {"": accuracies[0] - accuracies[1]})[""], rejected


def phone_errors(speakers: int, rate: float, spread: float, runs: int) -> Tally:
    """`spread` is that of the logarithm of the speakers' rates."""
    generator = np.random.default_rng(0)
    phones = np.ceil(generator.lognormal(6, 0.7, (runs, speakers)))
    edits = generator.poisson(phones * rate * generator.lognormal(-(spread**2) / 2, spread, phones.shape))
    return tally([{"": error_rate(*one)} for one in zip(edits, phones, strict=True)], {"": rate})[""]


def changes(speakers: tuple[int, int], rates: tuple[float, float], voice: float, runs: int) -> tuple[Tally, float]:
    """Of a variety and its reference. Also the per cent of runs with p under 0.05."""
    generator, found, p_values = np.random.default_rng(0), [], []
    for _ in range(runs // 20):
        chances = np.ceil(generator.lognormal(4, 0.7, sum(speakers))).astype(int)
        own = [speaker_rates(rates[n], voice, 20 * speakers[n], generator).reshape(20, -1) for n in range(2)]
        one = compare_rates(generator.binomial(chances, np.hstack(own)), chances, np.repeat([False, True], speakers))
        found += [{"": estimate(*x)} for x in zip(one.rate - one.reference_rate, one.low, one.high, strict=True)]
        p_values += list(one.p_value)
    return tally(found, {"": rates[0] - rates[1]})[""], 100 * np.mean(np.array(p_values) < 0.05)


def probe(speakers: int, strengths: tuple[float, float, float], runs: int) -> dict[str, Tally]:
    """The truth is the mean over corpora of one size, with the same phones and varieties.

    They have other speakers, except for the speaker probe, whose features are those very speakers.
    """
    settings, found = all_settings(Conf([f"probe.bootstrap={_REPLICATES}"])).probe, []
    data, fixed = clusters.embeddings(1200, 16, speakers, (*strengths[:2], 0), noise=0)
    generator, analysis = np.random.default_rng(0), Probe(data, None, settings, 0)

    def run(seed: int) -> Figures:
        voices = np.random.default_rng([1, seed]).normal(0, 0.5 * strengths[2], (speakers, 16))
        vectors = fixed + voices[analysis.targets.unit] + generator.normal(0, 0.5, fixed.shape)
        default = analysis.of(vectors.astype(np.float32), in_full=False).default
        return {f"{group}, mean": one["score"] for group, one in default["groups"].items()} | {
            f"{one['group']}, {one['name']}": {"value": one["score"], "low": one["low"], "high": one["high"]}
            for one in default["features"]
        }

    for seed in range(runs):
        found.append(run(seed) | {name: one for name, one in run(0).items() if name.startswith("speaker")})
    by_kind = defaultdict(list)
    for name, one in tally(found, {name: np.mean([run[name]["value"] for run in found]) for name in found[0]}).items():
        by_kind[name if name.endswith(", mean") else name.split(",")[0]].append(one)
    return {kind: Tally(*np.nanmean(tallies, axis=0)) for kind, tallies in by_kind.items()}


def landscape(speakers: tuple[int, ...], apart: float, runs: int) -> tuple[dict[str, Tally], float, float]:
    """Equidistant varieties, told apart by their nearest mean in three folds. So the same speakers train and test.

    Also the per cent of runs with a branch of 95% support, all of which are false, and with a macro-F1 above chance.
    """
    generator, count, found, branches = np.random.default_rng(0), len(speakers), [], []
    variety, names = np.arange(count).repeat(speakers), list(map(str, range(count)))
    units, members = np.arange(len(variety)), np.eye(count)[variety]
    bootstrap, fold = SpeakerBootstrap(units, variety, _REPLICATES, 0), units % 3
    for _ in range(runs):
        voices = apart / 2**0.5 * np.eye(count, 24)[variety] + generator.normal(size=(len(units), 24))
        training = np.array([members * (fold != tested)[:, None] for tested in range(3)])
        centres = (training.transpose(0, 2, 1) @ voices / training.sum(1)[:, :, None])[fold]
        snippets = voices + generator.normal(0, 0.5, (10, *voices.shape))
        scores = np.einsum("nsd,skd->nsk", snippets, centres)
        predicted = (scores - (centres**2).sum(2) / 2).argmax(2).ravel()
        figures = classification(np.tile(units, 10), np.tile(variety, 10), predicted, names, cross_validated=True)
        _, distances, low, high = resample(scores.mean(0), units, variety, bootstrap)
        distance = estimate(distances[0, 0, 1], low[0, 1], high[0, 1])
        found.append({"distance": distance, "accuracy": figures["accuracy"], "macro_f1": figures["macro_f1"]})
        if len(found) % 4 == 0:
            branches.append(any(one["support"] >= 0.95 for one in cluster(distances, names)["branches"][:-1]))
    truth = {name: np.mean([run[name]["value"] for run in found]) for name in found[0]} | {"distance": apart}
    claims = np.mean([is_above(run["macro_f1"], 1 / count) for run in found])
    return tally(found, truth), 100 * np.mean(branches), 100 * claims


type Row = tuple[str, str, Tally | float]
"""A figure, a design, and how its interval did or how often its test rejected a true null."""


def _identification(runs: int) -> Iterator[Row]:
    for design in (Design((2, 2), 10), FEW, SINGLE, UNEQUAL, Design((2,) * 20, 5), MANY):
        for lead, voice in ((-2, 0.5), (0, 0.9), (4, 0.9), (2, 0.95), (1.5, 0.2)):
            for name, one in identification(design, lead, voice, runs).items():
                yield name, f"{design}, lead {lead}, voice {voice}", one


def _paired(runs: int) -> Iterator[Row]:
    for design in (Design((2, 2), 10), FEW, SINGLE, UNEQUAL, MANY):
        for *accuracies, voice in (
            (0.5, 0.5, 0.1),
            (0.9, 0.9, 0.95),
            (0.02, 0.02, 0.95),
            (0.97, 0.03, 0.9),
            (0.9, 0.6, 0.3),
        ):
            one, rejected = paired(design, accuracies, voice, runs)
            yield "paired difference", (about := f"{design}, {accuracies}, voice {voice}"), one
            if accuracies[0] == accuracies[1]:
                yield "paired test", about, rejected


def _rates(runs: int) -> Iterator[Row]:
    for speakers in (2, 3, 5, 20, 500):
        for rate, spread in ((0.001, 0.5), (0.1, 0.7), (0.9, 0.3), (0.1, 0.2)):
            yield "PER", f"{speakers} speakers, {rate}, spread {spread}", phone_errors(speakers, rate, spread, runs)
    for groups in ((2, 2), (4, 4), (4, 50), (50, 4), (20, 20), (300, 300)):
        for rates in ((0.01, 0.01), (0.1, 0.1), (0.5, 0.5), (0.3, 0.02), (0.9, 0.05)):
            for voice in (0.8, 0.3, 0.05):
                one, rejected = changes(groups, rates, voice, 2 * runs)
                yield "mismatch excess", (about := f"{groups} speakers, {rates}, voice {voice}"), one
                if rates[0] == rates[1]:
                    yield "mismatch test", about, rejected


def _probe(runs: int) -> Iterator[Row]:
    for speakers in (8, 40):
        for strengths in ((0, 0, 0), (0.3, 1.5, 2), (1, 0.5, 0.5)):
            for name, one in probe(speakers, strengths, runs // 10).items():
                yield f"probe, {name}", f"{speakers} speakers, {strengths}", one


def _landscape(runs: int) -> Iterator[Row]:
    for speakers in ((3,) * 3, (3,) * 8, (3, 6, 12, 30), (100,) * 4):
        for apart in (0, 6, 2):
            tallies, branches, claims = landscape(speakers, apart, runs)
            about = f"{speakers} speakers, {apart} apart"
            yield from ((f"landscape, {name}", about, one) for name, one in tallies.items())
            yield "landscape, branch of 95% support", about, branches
            if not apart:
                yield "landscape, macro-F1 above chance", about, claims


_PARTS: dict[str, Callable[[int], Iterator[Row]]] = {
    "identification": _identification,
    "paired": _paired,
    "rates": _rates,
    "probe": _probe,
    "landscape": _landscape,
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=_PARTS, help="by default, all")
    parser.add_argument("--runs", type=int, default=1000, help="of each design")
    parser.add_argument("--each", action="store_true", help="print every design, and not only the worst")
    options, by_figure, met = parser.parse_args(), defaultdict(dict), []
    # An exact test exceeds 5% in half of all simulations, so three standard errors are allowed.
    level = 5 + 3 * (5 * 95 / options.runs) ** 0.5
    for part in options.parts or _PARTS:
        for figure, design, found in _PARTS[part](options.runs):
            by_figure[figure][design] = found
    for figure, by_design in by_figure.items():
        for design, found in by_design.items() if options.each else ():
            print(f"  {figure}; {design}: {np.round(found, 1)}")
        if isinstance(last := [*by_design.values()][-1], Tally):
            worst = min(by_design, key=lambda design: by_design[design].held)
            met.append(verdict(f"{figure}, per cent held at worst ({worst})", by_design[worst].held, 93))
            print(f"  width with the most speakers: {last.width:.0f}% of what is needed")
        else:
            worst = max(by_design, key=by_design.get)
            met.append(verdict(f"{figure}, per cent false at worst ({worst})", by_design[worst], level, at_most=True))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
