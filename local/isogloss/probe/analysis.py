"""Both protocols on one or several sets of vectors, with one neighbour search for each set."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.confounds.controls import Controls
from isogloss.confounds.results import WORDING
from isogloss.confounds.verdict import judge
from isogloss.data.datadir import DataDir
from isogloss.data.sheets import write_records, write_sheet
from isogloss.errors import IsoglossError
from isogloss.probe.default import DisjointProbe, scaled_threshold
from isogloss.probe.neighbours import Rules, search
from isogloss.probe.paper import paper_results, split
from isogloss.probe.results import DefaultResults, PaperResults, ProbeResults
from isogloss.probe.settings import ProbeSettings
from isogloss.probe.targets import Feature, Targets
from isogloss.runtime.progress import Progress
from isogloss.runtime.provenance import Skipped

_COLUMNS = {
    "default": ("group", "name", "score", "low", "high", "hit_rate", "false_alarm_rate", "instances"),
    "paper": ("group", "name", "score", "f1", "dummy_f1", "instances"),
}
log = logging.getLogger(__name__)


class ViewResults(NamedTuple):
    search_recall: float | None
    default: DefaultResults | Skipped
    paper: PaperResults | Skipped


class Probe:
    def __init__(
        self,
        data: DataDir,
        questions: Path | None,
        settings: ProbeSettings,
        seed: int,
        controls: Controls | None = None,
    ) -> None:
        """`controls` know the chunks by name."""
        self.targets = targets = Targets.of(data, questions)
        self._controls, self._chunks = controls, np.array(data.utterances)
        self._settings, self._seed, count = settings, seed, len(targets.variety)
        self.split = split(targets, settings.test_share, seed)
        # The paper's test chunks come first. Then as many others as the limit allows.
        others = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(count), self.split.test))
        self.queries = np.concatenate([self.split.test, others[: max(settings.most_queries - len(self.split.test), 0)]])
        keys, self._probes, self._lacking = {}, {}, {}
        if len(self.split.train) >= settings.k and len(self.split.test):
            keys["paper"] = np.isin(np.arange(count), self.split.train, invert=True), np.ones(len(self.queries))
        else:
            sizes = f"{len(self.split.train)} chunks to train and {len(self.split.test)} to test"
            self._lacking["paper"] = f"its split leaves {sizes}, with k = {settings.k}"
        plans = {
            "speaker": (("phone", "class", "variety"), targets.unit),
            "utterance": (("speaker",), targets.utterance),
        }
        for name, (groups, unit) in plans.items():
            if unit is None or targets.unit is None:
                self._lacking[name] = "the corpus names no speakers"
            elif count - np.bincount(unit).max() < settings.k:
                self._lacking[name] = f"some {name} leaves fewer than k = {settings.k} chunks of other {name}s"
            else:
                keys[name] = unit, unit[self.queries]
                self._probes[name] = DisjointProbe(targets, groups, unit, name, self.queries, settings, seed)
        if not keys:
            causes = "; ".join(dict.fromkeys(self._lacking.values()))
            raise IsoglossError(f"nothing can be probed: {causes}. Give more data, or lower probe.k.")
        self._rule_names = list(keys)
        self._rules = Rules(*(np.array(side, np.int32) for side in zip(*keys.values(), strict=True)))

    def run(self, views: Mapping[str, Callable[[], np.ndarray]], main: str, out: Path) -> ProbeResults:
        """Each view loads its vectors. All get the default protocol's group scores; `main` gets everything."""
        by_view = {}
        with Progress("probing", len(views), "layers") as progress:
            for name, load in views.items():
                by_view[name] = self.of(load(), in_full=name == main)
                progress.advance()
        recall, default, paper = by_view[main]
        claim = None if "skipped" in default else default.get("claim")
        if claim and (obstacle := claim["confound"] or next((one["confound"] for one in claim["tangles"]), None)):
            for one in by_view.values():
                _without_varieties(one.default, f"{WORDING[obstacle].cause} may explain it")
        dropped = []
        for (protocol, header), results in zip(_COLUMNS.items(), (default, paper), strict=True):
            if "skipped" in results:
                log.warning("The %s protocol was not run: %s", protocol, results["skipped"])
            else:
                dropped += [(protocol, *one.values()) for one in results["dropped"]]
            write_records(out / f"{protocol}.tsv", header, [] if "skipped" in results else results["features"])
        write_sheet(out / "dropped_features.tsv", ("protocol", "group", "name", "reason"), dropped)
        return ProbeResults(
            view=main,
            chunks=len(self.targets.variety),
            k=self._settings.k,
            search_recall=recall,
            default=default,
            paper=paper,
            layers={name: {} if "skipped" in one else one["groups"] for name, (_, one, _) in by_view.items()},
            phone_sets=self._phone_sets(),
        )

    def of(self, vectors: np.ndarray, in_full: bool = True) -> ViewResults:
        settings = self._settings
        found = search(vectors, self.queries, self._rules, settings.k, settings.search == "exact")
        neighbours = dict(zip(self._rule_names, found.indices, strict=True))
        default = self._default(neighbours, in_full)
        if "paper" in self._lacking or not in_full:
            return ViewResults(
                found.recall, default, {"skipped": self._lacking.get("paper", "it is not the main view")}
            )
        of_test = neighbours["paper"][: len(self.split.test)]
        return ViewResults(
            found.recall, default, paper_results(self.targets, self.split, of_test, settings, self._seed)
        )

    def _default(self, neighbours: Mapping[str, np.ndarray], in_full: bool) -> DefaultResults | Skipped:
        if "speaker" not in self._probes:
            return {"skipped": self._lacking["speaker"]}
        threshold = scaled_threshold(len(self.targets.variety), self._settings)
        results = DefaultResults(
            groups={},
            features=[],
            dropped=[],
            queries=len(self.queries),
            min_instances=threshold,
            scaled_down=threshold < self._settings.min_instances,
        )
        for name, probe in self._probes.items():
            groups, features = probe.results(neighbours[name])
            results["groups"] |= groups
            results["features"] += features
            results["dropped"] += probe.dropped
        if in_full:
            results["separating_phones"] = self._probes["speaker"].separating_phones(
                neighbours["speaker"], self.queries
            )
            varieties, votes = self._probes["speaker"].variety_votes(neighbours["speaker"])
            if self._controls and len(varieties) > 1:
                results["claim"] = judge(self._controls, self._chunks[self.queries].tolist(), votes, varieties)
        return results

    def _phone_sets(self) -> dict[str, list[str]]:
        targets = self.targets
        phones, varieties = targets.columns("phone"), targets.columns("variety")
        counts = (targets.present[:, varieties].T @ targets.present[:, phones]).toarray()
        return {
            targets.features[variety].name: [targets.features[phone].name for phone in phones[phone_counts > 0]]
            for variety, phone_counts in zip(varieties, counts, strict=True)
        }


def _without_varieties(results: DefaultResults | Skipped, reason: str) -> None:
    if "skipped" in results:
        return
    results["groups"].pop("variety", None)
    results["separating_phones"] = {}
    scored = [one["name"] for one in results["features"] if one["group"] == "variety"]
    results["dropped"] = [*results["dropped"], *(Feature("variety", name).dropped(reason) for name in scored)]
    results["features"] = [one for one in results["features"] if one["group"] != "variety"]
