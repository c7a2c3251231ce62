"""Stage 6: decoding the test set and the utterances under analysis, and the recogniser's own error."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.audio.segments import known_segments
from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import write_ctm
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import write_table
from isogloss.phones.alignment import aligned_phones
from isogloss.phones.maps import NO_PHONE, PhoneMap, Phones
from isogloss.recognizer.decoding import Decoding
from isogloss.recognizer.model import load_model
from isogloss.recognizer.settings import RecognizeSettings
from isogloss.runtime.text import write_json
from isogloss.stats.bootstrap import SpeakerBootstrap, estimate
from isogloss.stats.metrics import ratio

FORMAT_VERSION = 1
_REPLICATES = 1000


class Recognition:
    def __init__(
        self,
        sets: Sequence[Path],
        model: str,
        settings: RecognizeSettings,
        scratch: Path,
        earlier: Path | None,
        posteriors: bool,
    ) -> None:
        """Those of the data dirs `sets` that exist are decoded. One named test is also scored.

        With `posteriors`, each frame's are kept, so that CTC alignment needs no pass of its own.
        """
        self._settings, self._model = settings, load_model(model)
        self._to_phones, self._to_classes = PhoneMap(settings.phone_map), PhoneMap(settings.scoring_map)
        self._sets = {one.name: load_data_dir(one, needed=("utt2spk", "utt2dur")) for one in sets if one.exists()}
        self._segments = {name: known_segments(data) for name, data in self._sets.items()}
        everything = (segment for own in self._segments.values() for segment in own.values())
        self._decoding = Decoding(everything, self._model, settings, scratch, earlier, posteriors)

    def decode(self, gpus: int, job: int = 1, jobs: int = 1) -> None:
        self._decoding.compute(gpus, job, jobs)

    def write(self, out: Path, home: Path, seed: int) -> None:
        """Once all is decoded. Each set gets a folder with text, ctm and dropped."""
        decoded = self._decoding.marks(out, home)
        results: dict[str, Any] = {"format_version": FORMAT_VERSION, "encoder": self._model.checkpoint.name}
        for name, segments in self._segments.items():
            outcomes = {utterance: decoded[segment] for utterance, segment in segments.items()}
            dropped = {utterance: reason for utterance, reason in outcomes.items() if isinstance(reason, str)}
            record_dropped(out / name / "dropped", dropped, len(outcomes), self._settings.max_failed)
            raw = {utterance: marks for utterance, marks in outcomes.items() if not isinstance(marks, str)}
            marks = {utterance: self._to_phones.of_marks(own) for utterance, own in raw.items()}
            write_ctm(out / name / "ctm", marks)
            write_table(out / name / "text", {u: " ".join(mark.token for mark in own) for u, own in marks.items()})
            if name == "test":
                results["test"] = self._evaluate({u: tuple(m.token for m in own) for u, own in raw.items()}, seed)
        write_json(out / "results.json", results)

    def _evaluate(self, said: Mapping[str, Phones], seed: int) -> dict[str, Any]:
        data = self._sets["test"]
        speakers = np.unique([data["utt2spk"][utterance] for utterance in said], return_inverse=True)[1]
        together = np.zeros(len(said), int)
        bootstrap = SpeakerBootstrap(speakers, together, _REPLICATES, seed)

        def score(fold: PhoneMap) -> tuple[dict[str, float], Counter[tuple[str, str]]]:
            aligned = [aligned_phones(fold(data["phones"][u].split()), fold(said[u])) for u in said]
            counts = [(sum(a != b for a, b in pairs), sum(a != NO_PHONE for a, _ in pairs)) for pairs in aligned]
            edits, phones = (bootstrap.sums(speakers, together, 1, column)[:, 0] for column in np.array(counts).T)
            return estimate(ratio(edits, phones)), Counter(pair for pairs in aligned for pair in pairs)

        per, confusion = score(self._to_phones)
        scoring_map = self._settings.scoring_map
        return {
            "utterances": len(said),
            "speakers": int(speakers.max()) + 1,
            "phones": sum(count for (wanted, _), count in confusion.items() if wanted != NO_PHONE),
            "per": per,
            "scored": scoring_map and {"map": scoring_map, "per": score(self._to_classes)[0]},
            "confusion": [[*pair, count] for pair, count in sorted(confusion.items())],
        }
