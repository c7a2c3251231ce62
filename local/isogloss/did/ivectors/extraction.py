"""`isogloss extract` with an i-vector extractor."""

from dataclasses import dataclass
from pathlib import Path

from isogloss.data.arks import ark_writer
from isogloss.data.tables import write_table
from isogloss.did.features.store import FeatureStore
from isogloss.did.ivectors.extractor import extract
from isogloss.runtime.jobs import Job


@dataclass
class Extractor:
    store: FeatureStore
    source: str
    model: Path
    scratch: Path
    home: Path

    def compute(self, _job: Job) -> None:
        """Kaldi's program takes all utterances at once, so nothing is shared out."""

    def write(self, out: Path) -> None:
        """Perturbed copies get no i-vector."""
        places, scp = self.store.matrices(self.source).places, self.scratch / "originals.scp"
        write_table(scp, {key: place for key, place in places.items() if self.store.originals[key] == key})
        with ark_writer(out, "ivectors", self.home) as add:
            for key, vector in extract(self.model, scp, self.scratch).items():
                add(key, vector)
