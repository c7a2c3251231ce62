"""exp/results.json: the results of each analysis that ran."""

from typing import TypedDict

from isogloss.did.results import DidResults
from isogloss.landscape.results import LandscapeResults
from isogloss.mismatch.results import MismatchResults
from isogloss.probe.results import ProbeResults


class RunResults(TypedDict, total=False):
    landscape: LandscapeResults
    mismatch: MismatchResults
    probe: ProbeResults
    did: DidResults
