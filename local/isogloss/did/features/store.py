"""Reading the folder that `isogloss features` wrote."""

from functools import cached_property
from pathlib import Path

from isogloss.data.arks import Matrices
from isogloss.data.tables import Table, read_keys, read_table
from isogloss.did.features.settings import FeatureSettings
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json

FRAMES_A_SECOND = 100


class FeatureStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def settings(self) -> FeatureSettings:
        return FeatureSettings(**read_json(self._folder / "features.json")["settings"])

    @cached_property
    def originals(self) -> Table:
        """The utterance that each entry is, or is a copy of."""
        return read_table(self._folder / "utt2uniq")

    @property
    def unlabelled(self) -> list[str]:
        """What unsupervised models train on: all but the test set, unperturbed."""
        return read_keys(self._folder / "unlabelled")

    def matrices(self, name: str) -> Matrices:
        if not (scp := self._folder / f"{name}.scp").exists():
            raise IsoglossError(f"{scp} is missing. Run `isogloss features` with --kind {name.removesuffix('_cmvn')}.")
        return Matrices(scp)
