"""Both protocols, and their files."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from isogloss.audio.sounds import Sounds
from isogloss.confounds.controls import Controls
from isogloss.data.ctm import Mark
from isogloss.data.datadir import DataDir
from isogloss.data.sheets import write_records, write_sheet
from isogloss.mismatch import examples
from isogloss.mismatch.changes import POSITIONS
from isogloss.mismatch.controlled import Controlled
from isogloss.mismatch.findings import Finding, Speakers, find, is_echo
from isogloss.mismatch.paper import paper_results
from isogloss.mismatch.places import Places
from isogloss.mismatch.results import DefaultResults, FindingRow, MismatchResults, PaperResults
from isogloss.mismatch.settings import MismatchSettings
from isogloss.mismatch.steps import Steps
from isogloss.mismatch.transcripts import NONE, Transcripts
from isogloss.phones.alignment import unit_costs
from isogloss.phones.features import ipa_form, substitution_costs
from isogloss.phones.maps import NO_PHONE

_COLUMNS = (
    *("variety", "canonical", "recognized", "position", "after", "before", "rate", "reference_rate"),
    *("excess", "excess_low", "excess_high", "rate_in_context", "reference_rate_in_context"),
    *("hits", "tokens", "speakers_with", "speakers", "p_value", "q_value"),
)
_PAPER_COLUMNS = (
    *("variety", "canonical", "recognized", "rate", "count", "same", "baseline_count", "baseline_same"),
    *("chi_squared", "p_value", "significant"),
)
log = logging.getLogger(__name__)

type Confusion = Sequence[tuple[str, str, int]]


class Analysis:
    def __init__(self, data: DataDir, texts: Transcripts, settings: MismatchSettings, sounds: Sounds) -> None:
        self._data, self._texts, self._settings, self._sounds = data, texts, settings, sounds
        names, self._variety = np.unique([item.variety for item in texts.items], return_inverse=True)
        self._names: list[str] = names.tolist()

    def run(self, out: Path, marks: Mapping[str, Sequence[Mark]], baseline: Confusion | None = None) -> MismatchResults:
        """Writes the tables into `out`. `baseline` stands in for the reference's matrix in the paper's protocol."""
        results = MismatchResults(reference=self._settings.reference, default=None, paper=None)
        if self._settings.reference not in self._names or len(self._names) < 2:
            results["untested"] = f"it needs utterances of {self._settings.reference} and of another variety"
        else:
            results["paper"] = self._paper(out, baseline)
            if self._data.has_speaker_labels:
                results["default"] = self._default(marks)
            else:
                results["untested"] = "the corpus names no speakers, and utterances are not independent"
        findings = results["default"]["findings"] if results["default"] else []
        write_records(out / "findings.tsv", _COLUMNS, findings)
        withheld = results["default"]["withheld"] if results["default"] else []
        write_records(out / "withheld.tsv", (*_COLUMNS, "confound"), withheld)
        shown = ({**one, **example} for one in findings for example in one["examples"])
        write_records(out / "examples.tsv", (*_COLUMNS[:3], *examples.COLUMNS), shown)
        examples.write_textgrids(out / "textgrids", findings, self._data.tables.get("reco2dur", {}))
        if "untested" in results:
            log.warning("No findings are possible: %s", results["untested"])
        return results

    def _default(self, marks: Mapping[str, Sequence[Mark]]) -> DefaultResults:
        texts, settings = self._texts, self._settings
        steps = Steps.of(texts.items, substitution_costs(texts.phones))
        voice_of = self._data.tables.get("utt2voice", {})
        labels = [f"{item.variety} {voice_of.get(item.utterance, item.speaker)}" for item in texts.items]
        _, first, speaker = np.unique(labels, return_index=True, return_inverse=True)
        speakers = Speakers(speaker.astype(np.int32)[steps.item], self._variety[first].astype(np.int16))
        reference = self._names.index(settings.reference)
        findings, tests = find(steps, speakers, reference, settings)
        errors = steps.confusion((self._variety == reference).astype(int), len(texts.phones))[1]
        echoes = [is_echo(one, findings, errors) for one in findings]
        echoed = [self._row(one) for one in itertools.compress(findings, echoes)]
        findings = [one for one, echo in zip(findings, echoes, strict=True) if not echo]
        controls = Controls.of(self._data.subset(item.utterance for item in texts.items), self._sounds)
        controlled = Controlled(controls, [texts.items[n].utterance for n in first], speakers, reference)
        obstacles = [controlled.obstacle(one.test) for one in findings]
        withheld = [self._row(one) | {"confound": why} for one, why in zip(findings, obstacles, strict=True) if why]
        findings = [one for one, why in zip(findings, obstacles, strict=True) if not why]
        if withheld:
            log.warning(
                "%d changes are no findings, as a control explains them; withheld.tsv says which", len(withheld)
            )
        source = examples.Examples(self._data, texts, steps, marks, settings.reference)
        rows = [self._row(one) | {"examples": list(source.of(one, speakers, settings.examples))} for one in findings]
        if "utt2place" in self._data:
            places = Places(self._data["utt2place"], texts.items, steps)
            rows = [row | {"places": places.rates(one.test.change)} for row, one in zip(rows, findings, strict=True)]
        sizes = dict(zip(self._names, np.bincount(speakers.variety).tolist(), strict=True))
        if thin := [name for name, size in sizes.items() if size < settings.min_speakers]:
            log.warning("Under %d speakers, too few for a finding: %s", settings.min_speakers, ", ".join(thin))
        return {
            "speakers": sizes,
            "thin_varieties": thin,
            "tests": tests,
            "echoes": echoed,
            "withheld": withheld,
            "tangles": [tangle for tangle, _ in controlled.contrasts.values() if tangle],
            "false_discovery_rate": settings.false_discovery_rate,
            "findings": sorted(rows, key=lambda row: (row["variety"], -row["excess_low"], row["canonical"])),
        }

    def _row(self, finding: Finding) -> FindingRow:
        test, phones, context = finding.test, self._texts.phones, finding.context.values

        def spelt(codes: Sequence[int]) -> str:
            return " ".join(phones[code] for code in codes) or NO_PHONE

        def neighbours(factor: str) -> str:
            return " ".join(sorted("#" if code == NONE else phones[code] for code in context.get(factor, [])))

        return FindingRow(
            variety=self._names[test.variety],
            canonical=spelt(test.change.canonical),
            recognized=spelt(test.change.recognized),
            position=" ".join(sorted(POSITIONS[code] for code in context.get("position", []))) or "any",
            after=neighbours("after"),
            before=neighbours("before"),
            rate=test.rate,
            reference_rate=test.reference_rate,
            excess=test.rate - test.reference_rate,
            excess_low=test.low,
            excess_high=test.high,
            rate_in_context=finding.rate_in_context,
            reference_rate_in_context=finding.reference_rate_in_context,
            hits=test.hits,
            tokens=test.tokens,
            speakers_with=test.speakers_with,
            speakers=test.speakers,
            p_value=test.p_value,
            q_value=finding.q_value,
        )

    def _paper(self, out: Path, baseline: Confusion | None) -> PaperResults:
        phones, settings = self._texts.phones, self._settings
        counts = Steps.of(self._texts.items, unit_costs(len(phones))).confusion(self._variety, len(phones))
        matrices = dict(zip(self._names, counts, strict=True))
        cells = ((name, phones[i], phones[j], m[i, j]) for name, m in matrices.items() for i, j in np.argwhere(m))
        write_sheet(out / "paper" / "confusion.tsv", (*_COLUMNS[:3], "count"), cells)
        standard = matrices.pop(settings.reference)
        if baseline is not None:
            standard, number = np.zeros_like(standard), {name: code for code, name in enumerate(phones)}
            for old, new, count in ((ipa_form(old), ipa_form(new), count) for old, new, count in baseline):
                if old in number and new in number:
                    standard[number[old], number[new]] += count
        source = "reference" if baseline is None else "recognizer"
        results, tests = paper_results(matrices, standard, source, phones, settings.paper)
        write_records(out / "paper" / "tests.tsv", _PAPER_COLUMNS, tests)
        return results
