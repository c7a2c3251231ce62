"""Stage 3 on planted vectors."""

import dataclasses

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from helpers import run_here
from isogloss.classifier.folds import speaker_folds
from isogloss.classifier.linear import FoldedRidge, logistic_regression
from isogloss.classifier.model import Model
from isogloss.classifier.sample import Labels, Sample
from isogloss.classifier.selection import select
from isogloss.data.arks import ark_writer, read_ark
from isogloss.data.datadir import DataDir
from isogloss.did.scores import read_score_rows
from isogloss.encoders.store import Store
from isogloss.landscape.analysis import analyse
from isogloss.pipeline.settings import all_settings
from isogloss.runtime.text import write_json
from isogloss.settings.conf import Conf

WIDTH = 24
FAMILIES = {"a1": "a", "a2": "a", "b1": "b", "b2": "b"}


def plant(folder, speakers=12, variety_strength=1.0, voice_strength=0.5):
    """Layer 1 holds family, variety and voice; layer 0 is noise. Each speaker has two recordings of four snippets."""
    generator = np.random.default_rng(0)
    family = {name: generator.normal(0, 0.9, WIDTH) for name in "ab"}
    tables, vectors = {name: {} for name in ("utt2spk", "utt2lang", "wav.scp")}, {}
    snippets = {name: {} for name in ("segments", "utt2uniq", "utt2speech")}
    for variety, group in FAMILIES.items():
        centre = variety_strength * (family[group] + generator.normal(0, 0.5, WIDTH))
        for speaker in (f"{variety}_{n:02d}" for n in range(speakers)):
            voice = generator.normal(0, voice_strength, WIDTH)
            for utterance in (f"{speaker}-{take}" for take in range(2)):
                for name, value in {"utt2spk": speaker, "utt2lang": variety, "wav.scp": f"{utterance}.wav"}.items():
                    tables[name][utterance] = value
                for n in range(4):
                    name = f"{utterance}-{n}"
                    vectors[name] = centre + voice + generator.normal(0, 1, WIDTH)
                    snippets["segments"][name], snippets["utt2uniq"][name] = f"{utterance} {n} {n + 1}", utterance
                    snippets["utt2speech"][name] = "0.01" if name == "a1_00-0-0" else "0.9"
    DataDir(tables | {"lang2group": FAMILIES}).write(folder / "data")
    DataDir(snippets).write(store := folder / "store")
    for view in ("layer0_max", "layer1_max"):
        with ark_writer(store, view, store) as add:
            for name, vector in vectors.items():
                add(name, vector if view == "layer1_max" else generator.normal(0, 1, WIDTH))
    about = {
        "encoder": {"name": "planted", "revision": None, "identity": ""},
        "precisions": ["fp32"],
        "snippet_seconds": 1,
    }
    write_json(store / "embeddings.json", about | {"views": [[0, "max"], [1, "max"]]})
    return folder


def landscape(folder, **changes):
    settings = all_settings(Conf()).landscape.model_copy(update={"bootstrap": 200} | changes)
    made = {"recipe": "", "synthetic": True, "settings": {}, "versions": {}}
    return analyse(folder / "data", folder / "store", folder / "out", folder / "out", settings, 0, made)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = plant(tmp_path_factory.mktemp("planted"))
    return folder, landscape(folder)


def test_the_informative_layer_is_chosen(planted):
    default = planted[1]["default"]
    assert default["recording"]["macro_f1"]["value"] > default["snippet"]["macro_f1"]["value"] > 0.8
    assert all(next(iter(members)).startswith("layer1_max") for members in default["chosen"])
    assert default["layer_sweep"][0]["macro_f1"]["value"] < 0.35


def test_the_tree_and_the_papers_tables_find_the_families(planted):
    found = planted[1]
    pairs = found["distances"]["tree"]["branches"][:2]
    assert sorted(branch["varieties"] for branch in pairs) == [["a1", "a2"], ["b1", "b2"]]
    assert min(branch["support"] for branch in pairs) > 0.9
    paper = found["paper"]
    assert np.argmax(paper["similarity"]["per_cent"], axis=1).tolist() == [1, 0, 3, 2]
    assert paper["unseen_dialect"]["macro"]["f1"] > 0.8
    assert paper["language"]["macro"]["f1"] > paper["arbitrary_groups_control"]["macro"]["f1"]


def test_silence_is_skipped_and_listed(planted):
    assert (planted[0] / "out" / "skipped").read_text().startswith("a1_00-0-0 silence")
    assert planted[1]["default"]["snippet"]["items"] == planted[1]["snippets"] - 1


def test_max_pooling_climbs_to_the_group(planted):
    snippets = dict(read_ark(planted[0] / "store" / "layer1_max.ark"))
    expected = np.max([vector for name, vector in snippets.items() if name.startswith("b")], axis=0)
    np.testing.assert_array_equal(dict(read_ark(planted[0] / "out/pooled/group_layer1_max.ark"))["b"], expected)


def test_voices_alone_fool_the_papers_split_but_not_the_default(tmp_path):
    found = landscape(plant(tmp_path, speakers=5, variety_strength=0, voice_strength=2))
    assert found["paper"]["utterance_split"]["macro"]["f1"] > 0.8
    assert found["default"]["snippet"]["macro_f1"]["low"] < 0.25


def test_shuffled_labels_fall_to_chance_and_leave_the_model_true(planted, tmp_path):
    found = landscape(plant(tmp_path), shuffle_labels=True)
    assert found["default"]["snippet"]["macro_f1"]["value"] < 0.33
    assert found["claim"]["verdict"] == "no difference"
    ours, true = ((folder / "out/model/model.safetensors").read_bytes() for folder in (tmp_path, planted[0]))
    assert ours == true


@pytest.mark.parametrize("tangled", [("a1",), tuple(FAMILIES)])
def test_varieties_with_a_session_of_their_own_leave_the_headline_the_map_and_the_model(tangled, tmp_path):
    data = DataDir.read(plant(tmp_path, variety_strength=2) / "data")
    sessions = {u: name if name in tangled else "all" for u, name in data["utt2lang"].items()}
    DataDir({"utt2session": sessions}).write(tmp_path / "data")
    found, model = landscape(tmp_path), Model.load(tmp_path / "out/model").description
    if len(tangled) == 1:
        assert found["claim"]["verdict"] == "found" and model.confound is None
        assert found["default"]["varieties"] == found["distances"]["varieties"] == model.varieties == ["a2", "b1", "b2"]
    else:
        assert (found["claim"]["confound"], model.confound, found["distances"]) == ("session", "session", None)


def test_as_a_system_of_dialect_identification_it_heeds_the_target_weight(tmp_path):
    """In the target domain, a1 and b1 sound like each other."""
    data = DataDir.read(plant(tmp_path, speakers=20, variety_strength=2) / "data")
    for part, numbers in {"train": range(13), "dev": range(13, 18), "test": range(18, 20)}.items():
        some = data.subset(u for u in data.utterances if int(u[3:5]) in numbers)
        swapped = {} if part == "train" else {"a1": "b1", "b1": "a1"}
        some.tables["utt2lang"] = {u: swapped.get(name, name) for u, name in some["utt2lang"].items()}
        some.write(tmp_path / "parts" / part)
    right = {}
    for weight in (1, 50):
        options = "--embeddings", tmp_path / "store", "--systems", "encoder", "--set", f"did.target_weight={weight}"
        run_here("train-did", tmp_path / "parts", out := tmp_path / str(weight), *options)
        scores = read_score_rows(out / "rich/encoder/test.raw_scores", some.utterances)
        right[weight] = np.mean(
            np.array(list(FAMILIES))[scores.argmax(1)] == list(map(some["utt2lang"].get, some.utterances))
        )
    assert right[1] < 0.7 < 0.9 < right[50]


def test_one_speaker_a_variety_supports_no_headline(tmp_path):
    found = landscape(plant(tmp_path, speakers=1))
    assert found["default"] is None
    assert found["thin_varieties"] == list(FAMILIES)
    assert found["shared_speakers"] is found["distances"] is None and not (tmp_path / "out/model").exists()
    assert landscape(tmp_path, thin_varieties="map")["shared_speakers"]["disjoint"] is None


def test_a_test_folds_labels_do_not_reach_its_scores(planted):
    store = Store(planted[0] / "store")
    sample = Sample.load(DataDir.read(planted[0] / "data"), store)
    folds, codes = speaker_folds(sample, 4, 0), sample.variety.codes
    relabelled = Labels(sample.variety.names, np.where(folds == 0, np.random.default_rng(0).permutation(codes), codes))
    honest, tampered = (
        select(one, folds, store.views, store.vectors, all_settings(Conf()).landscape).by_fold
        for one in (sample, dataclasses.replace(sample, variety=relabelled))
    )
    np.testing.assert_array_equal(honest[0].scores[folds == 0], tampered[0].scores[folds == 0])
    np.testing.assert_array_equal(honest[0].log_prior, tampered[0].log_prior)
    assert not np.allclose(honest[1].scores[folds == 1], tampered[1].scores[folds == 1])


@pytest.mark.parametrize("width", [10, 200])
def test_ridge_equals_scikit_learns(width):
    generator = np.random.default_rng(0)
    vectors, classes = generator.normal(0.2, 2, (3, 40, width)).astype(np.float32), generator.integers(0, 3, (3, 40))
    [ours] = FoldedRidge(vectors, classes, given := generator.choice([1.0, 4.0], (3, 40))).fit({2}, [0.1])
    weights = [given[n] * np.bincount(classes[n], given[n])[classes[n]] ** -0.5 for n in range(2)]
    weights, rows = np.concatenate([own / own.mean() for own in weights]), np.concatenate(vectors[:2])
    scaler = StandardScaler().fit(rows, sample_weight=weights)
    theirs = Ridge(0.1 * width).fit(scaler.transform(rows), np.eye(3)[classes[:2].ravel()], weights)
    np.testing.assert_allclose(ours(vectors[2]), theirs.predict(scaler.transform(vectors[2])), atol=1e-3)


@pytest.mark.parametrize("count", [2, 4])
def test_the_papers_classifier_is_scikit_learns(count):
    classes = np.arange(200) % count
    vectors = np.random.default_rng(0).normal(classes[:, None] * 0.3 + 2, 1, (200, 6))
    odds = np.exp(logistic_regression(vectors, classes, 1.0, balanced=False)(vectors))
    theirs = LogisticRegression(tol=1e-8, max_iter=1000).fit(vectors, classes).predict_proba(vectors)
    np.testing.assert_allclose(odds / odds.sum(1, keepdims=True), theirs, atol=5e-3)
