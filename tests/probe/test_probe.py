import json
import sys

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import clusters
from helpers import command, isogloss, table, write_files
from isogloss.data.arks import read_vectors
from isogloss.data.ctm import Mark
from isogloss.data.datadir import DataDir
from isogloss.errors import IsoglossError
from isogloss.pipeline.settings import all_settings
from isogloss.probe import neighbours, paper
from isogloss.probe.analysis import Probe
from isogloss.probe.default import DisjointProbe
from isogloss.probe.neighbours import MISSING, Rules, search
from isogloss.probe.quinphones import chunk_dir
from isogloss.report.figures.probe import sorted_bars
from isogloss.settings.conf import Conf

SETTINGS = all_settings(Conf(["probe.bootstrap=200"])).probe


def probe(data, vectors, **changes):
    return Probe(data, None, SETTINGS.model_copy(update=changes), 0).of(vectors)._asdict()


def test_each_features_f1_equals_scikit_learns(monkeypatch):
    data, vectors = clusters.embeddings(3000, 24, 8, (1, 0.5, 0.5))
    vectors += 50
    monkeypatch.setattr(paper, "_balanced", lambda truth, _: np.ones_like(truth))
    ours = Probe(data, None, SETTINGS.model_copy(update={"search": "exact"}), 0)
    (train, test), present = ours.split, ours.targets.present.toarray()
    found = ours.of(vectors).paper["features"]
    assert {one["group"] for one in found} == {"phone", "class", "variety", "speaker"}
    said = (
        KNeighborsClassifier(10).fit(vectors[train].astype(float), present[train]).predict(vectors[test].astype(float))
    )
    for one in found:
        column = ours.targets.features.index((one["group"], one["name"]))
        assert one["f1"] == pytest.approx(f1_score(present[test, column], said[:, column]))


def test_the_papers_split_and_test_sets_are_balanced():
    data, _ = clusters.embeddings(5000, 2, 6, (1, 1, 1))
    ours = Probe(data, None, SETTINGS, 0)
    assert len(set(np.bincount(ours.targets.variety[np.concatenate(ours.split)]))) == 1
    assert set(ours.targets.utterance[ours.split.train]).isdisjoint(ours.targets.utterance[ours.split.test])
    assert len(ours.split.test) / len(ours.split.train) == pytest.approx(1 / 9, abs=0.02)
    truth = np.random.default_rng(0).random((500, 3)) < [0.05, 0.5, 0.9]
    used = paper._balanced(truth, np.random.default_rng(0))
    assert (
        list((truth & used).sum(0)) == list((~truth & used).sum(0)) == list(np.minimum(truth.sum(0), (~truth).sum(0)))
    )


@pytest.mark.parametrize("spectrum", ["falling", "flat"])
def test_the_fast_search_is_taken_only_where_it_finds_the_neighbours(monkeypatch, spectrum):
    monkeypatch.setattr(neighbours, "_EXACT_WORK", 0)
    _, vectors = clusters.embeddings(9000, 300, 8, (1, 0.5, 0.5))
    vectors = (
        vectors if spectrum == "falling" else np.random.default_rng(0).normal(size=vectors.shape).astype(np.float32)
    )
    keys = np.arange(9000)[None] // 300
    found = search(vectors, np.arange(300), Rules(keys, keys[:, :300]), 10, exact=False)
    expected = 300 + NearestNeighbors(n_neighbors=10).fit(vectors[300:]).kneighbors(vectors[:300])[1]
    assert (found.recall is None) == (spectrum == "flat")
    assert (found.indices[0][:, :, None] == expected[:, None]).any(2).mean() > 0.97


def test_too_few_neighbours_are_marked():
    keys = np.array([[0, 0, 1]])
    found = search(np.float32([[0], [1], [2]]), np.array([2]), Rules(keys, keys[:, 2:]), 3, exact=True)
    assert found.indices.tolist() == [[[1, 0, MISSING]]]


def test_random_embeddings_score_zero_and_a_planted_rare_phone_is_found():
    data, vectors = clusters.embeddings(8000, 16, 40, (0, 0, 0))
    default = probe(data, vectors)["default"]
    assert all(one["score"]["low"] < 0.005 and one["score"]["high"] > -0.005 for one in default["groups"].values())
    assert np.mean([one["low"] <= 0 <= one["high"] for one in default["features"]]) > 0.85
    rare = clusters.PHONES[-1]
    vectors[[rare in data["phones"][chunk].split() for chunk in data.utterances], 0] += 3
    best = max(probe(data, vectors)["default"]["features"], key=lambda one: one["score"])
    assert best["name"] == rare
    assert best["low"] > 0.8
    assert (default["min_instances"], default["scaled_down"]) == (80, True)


def test_leaving_out_the_querys_speaker_does_not_leak_its_variety():
    data, vectors = clusters.embeddings(6000, 16, 10, (0, 0, 0))
    data.tables["utt2lang"] = {chunk: f"v{int(speaker[1:]) % 5}" for chunk, speaker in data["utt2spk"].items()}
    assert abs(probe(data, vectors)["default"]["groups"]["variety"]["score"]["value"]) < 0.03


def test_speaker_identity_passes_for_variety_only_in_the_papers_protocol():
    found = probe(*clusters.embeddings(6000, 32, 40, (0, 0, 10)))
    assert found["paper"]["groups"]["variety"]["mean"] > 0.85
    variety, speaker = (found["default"]["groups"][group]["score"] for group in ("variety", "speaker"))
    assert variety["low"] < 0 < variety["high"]
    assert speaker["low"] > 0.95


def test_the_phone_that_carries_a_variety_ranks_first():
    data, vectors = clusters.embeddings(6000, 16, 24, (0, 0, 0))
    marked = [data["utt2lang"][c] == "v2" and clusters.PHONES[9] in data["phones"][c].split() for c in data.utterances]
    vectors[marked, 0] += 4
    assert probe(data, vectors)["default"]["separating_phones"]["v2"][0]["phone"] == clusters.PHONES[9]


def test_a_variety_tested_on_one_speaker_gets_no_interval_and_is_still_drawn():
    data, vectors = clusters.embeddings(800, 8, 8, (1, 2, 0.1))
    ours = Probe(data, None, SETTINGS, 0)
    queries = np.flatnonzero(ours.targets.unit > 0)
    disjoint = DisjointProbe(ours.targets, ("variety",), ours.targets.unit, "speaker", queries, SETTINGS, 0)
    keys = ours.targets.unit[None]
    _, features = disjoint.results(search(vectors, queries, Rules(keys, keys[:, queries]), 10, exact=True).indices[0])
    assert [one["low"] is None for one in features] == [True, False, False, False]
    assert b"v0" in sorted_bars(features, "score").svg


def test_fewer_points_than_k_or_unknown_speakers_get_a_message():
    data, vectors = clusters.embeddings(400, 4, 4, (1, 1, 1))
    with pytest.raises(IsoglossError, match=r"nothing can be probed.*lower probe\.k"):
        probe(data.subset(data.utterances[7:14]), vectors[7:14])
    data.tables["utt2spk"] = data["utt2uniq"]
    assert probe(data, vectors)["default"] == {"skipped": "the corpus names no speakers"}


def test_chunks_do_not_overlap_span_pauses_or_fall_under_400_samples():
    def phones(start, count, length):
        return [Mark(f"p{n}", start + n * length, start + (n + 1) * length) for n in range(count)]

    data = DataDir({"wav.scp": {"r": "r.wav"}, "segments": {"u": "r 10 20", "v": "r 20 30"}})
    marks = {"u": phones(0, 12, 0.1) + phones(2, 5, 0.004) + phones(3, 5, 0.1), "v": phones(0, 4, 0.1)}
    chunks, skipped = chunk_dir(data, marks, 5)
    assert chunks["segments"] == {"u-0000": "r 10 10.5", "u-0001": "r 10.5 11", "u-0003": "r 13 13.5"}
    assert chunks["phones"]["u-0001"] == "p5 p6 p7 p8 p9"
    assert skipped == {"u-0002": "too short: 20.0 ms, under 25 ms", "v": "it has no 5 phones in a row"}


def test_the_command_lists_missing_vectors_and_writes_both_protocols(tmp_path):
    clusters.write(tmp_path, *clusters.embeddings(2000, 8, 8, (1, 2, 0.1)))
    lines = (tmp_path / "vectors.scp").read_text().splitlines()
    write_files(tmp_path, {"vectors.scp": "\r\n".join(reversed(lines[1:]))})
    assert "variety, 4 features" in isogloss("probe", tmp_path, tmp_path / "vectors.scp", tmp_path / "out").stderr
    assert list(table(tmp_path / "out" / "dropped")) == ["c0000000"]
    found = json.loads((tmp_path / "out" / "results.json").read_text())
    assert found["default"]["groups"]["variety"]["score"]["low"] > 0.1
    for protocol in ("default", "paper"):
        rows = (tmp_path / "out" / f"{protocol}.tsv").read_text().splitlines()
        assert len(rows) == 1 + len(found[protocol]["features"]) > 5


@pytest.mark.parametrize("line", ["touch ran |", "absent.ark:2", "a.ark:13", "a.ark:21", "a.ark:33"])
def test_a_bad_scp_line_is_named_and_never_run(tmp_path, monkeypatch, line):
    monkeypatch.chdir(
        write_files(tmp_path, {"a.ark": "a [ 1.0 2 ]\nb [ 1.0 ]\n[ nan 1.0 ]\n", "scp": f"a a.ark:2\nb {line}"})
    )
    assert read_vectors(tmp_path / "scp", ["a"]).tolist() == [[1, 2]]
    with pytest.raises(IsoglossError, match="scp:2: give"):
        read_vectors(tmp_path / "scp", ["a", "b"])
    assert not (tmp_path / "ran").exists()


def test_the_search_loads_no_second_openmp_runtime():
    loaded = "import sys, isogloss.probe.entry; print({'faiss', 'torch'} & set(sys.modules))"
    assert command(sys.executable, "-c", loaded).stdout == "set()\n"
