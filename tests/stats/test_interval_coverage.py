"""The hardest designs of benchmarks/interval_coverage.py, in fewer runs."""

import numpy as np
import pytest

import interval_coverage as simulated
from interval_coverage import FEW, SINGLE, Design
from isogloss.landscape.distances import resample
from isogloss.landscape.tree import cluster
from isogloss.stats.bootstrap import SpeakerBootstrap


@pytest.mark.parametrize(("design", "lead", "voice"), [(FEW, 2, 0.95), (FEW, 4, 0.9), (SINGLE, 1.5, 0.2)], ids=str)
def test_a_few_speakers_figures_hold_the_truth(design, lead, voice):
    found = simulated.identification(design, lead, voice, runs=100)
    assert len(found) == 6 and all(one.held >= 93 for one in found.values()), found


def test_many_speakers_get_a_narrow_interval():
    found = simulated.identification(Design((100,) * 3, 1), 1.5, 0.2, runs=100)
    assert all(one.width < 150 for one in found.values()), found


def test_a_system_that_fails_rarely_but_wholly_does_not_pass_for_the_better():
    difference, rejected = simulated.paired(FEW, (0.9, 0.9), 0.95, runs=150)
    assert difference.held >= 93 and rejected <= 5
    assert simulated.paired(FEW, (0.97, 0.3), 0.1, runs=20)[1] > 80


def test_rates_of_uneven_speakers_hold_the_truth():
    assert simulated.phone_errors(2, 0.1, 0.7, runs=300).held >= 93
    assert simulated.changes((4, 4), (0.3, 0.02), 0.8, runs=600)[0].held >= 93
    assert simulated.changes((6, 50), (0.1, 0.1), 0.3, runs=600)[1] <= 5


def test_the_probes_scores_hold_the_truth_when_voices_outweigh_phones():
    found = simulated.probe(8, (0.3, 1.5, 2), runs=15)
    assert all(found[group].held >= 93 for group in ("phone", "class", "variety", "speaker")), found


def test_cross_validation_finds_no_landscape_where_there_is_none():
    found, branches, claims = simulated.landscape((3, 6, 12, 30), 0, runs=100)
    assert all(one.held >= 93 for one in found.values()) and max(branches, claims) <= 5, found
    assert simulated.landscape((3,) * 3, 6, runs=60)[0]["distance"].held >= 93


def test_a_classifier_that_found_nothing_supports_no_branch_and_leaves_distances_open():
    speakers = np.arange(12)
    found = resample(np.zeros((12, 4)), speakers, speakers % 4, SpeakerBootstrap(speakers, speakers % 4, 20, 0))
    assert [one["support"] for one in cluster(found.distances, list("abcd"))["branches"]] == [0, 0, 1]
    assert found.high[np.triu_indices(4, 1)].min() > 1
