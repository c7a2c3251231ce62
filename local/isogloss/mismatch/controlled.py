"""Holding back the findings that a recorder, a text or the speakers' sex or age would explain as well."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from isogloss.confounds.controls import Controls
from isogloss.confounds.results import Confound
from isogloss.confounds.verdict import Contrast, contrast
from isogloss.mismatch.findings import Speakers, Test

_LEVEL, _KEPT_SHARE = 0.025, 0.5


class Controlled:
    def __init__(self, controls: Controls, utterances: Sequence[str], speakers: Speakers, reference: int) -> None:
        """`utterances` has one of each speaker."""
        self._rows = np.array([controls.row_of[utterance] for utterance in utterances])
        self._speakers, self._reference = speakers, reference
        self.contrasts: dict[int, Contrast] = {
            variety: contrast(controls, variety, reference)
            for variety in range(len(controls.varieties))
            if variety != reference
        }

    def obstacle(self, test: Test) -> Confound | None:
        """A change must keep half its excess, and stay clear, among speakers whom each control hears alike."""
        tangle, margins = self.contrasts[test.variety]
        if tangle or not margins:
            return tangle["confound"] if tangle else None
        variety, speaker = self._speakers.variety, self._speakers.of_step[test.change.sites.step]
        chances, hits = (np.bincount(some, minlength=len(variety)) for some in (speaker, speaker[test.change.hits]))
        both = np.isin(variety, [test.variety, self._reference]) & (chances > 0)
        rates, is_variety = hits[both] / chances[both], variety[both] == test.variety
        for confound, margin in margins:
            # A pause can be heard as a phone, but changes none. And the slowest speakers have the strongest accents.
            if confound == "pauses" and test.change.canonical:
                continue
            excess, p = _adjusted(rates, is_variety, margin[self._rows[both]])
            if excess < _KEPT_SHARE * (test.rate - test.reference_rate) or p > _LEVEL:
                return confound
        return None


def _adjusted(rates: np.ndarray, is_variety: np.ndarray, margin: np.ndarray) -> tuple[float, float]:
    """The variety's coefficient in a regression that also has the control, and its one-sided p."""
    design = np.stack([is_variety, np.ones(len(rates)), margin], axis=1)
    inverse, freedom = np.linalg.pinv(design), len(rates) - design.shape[1]
    coefficients = inverse @ rates
    variance = np.sum((rates - design @ coefficients) ** 2) / freedom * (inverse[0] @ inverse[0])
    return float(coefficients[0]), float(stdtr(freedom, -coefficients[0] / np.sqrt(variance + 1e-12)))
