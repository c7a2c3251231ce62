import json
import shutil

import numpy as np
import pytest
import torch
from scipy import stats
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from helpers import RATE, isogloss, recipe_script, results, table, write_audio, write_files
from isogloss import api
from isogloss.data.datadir import DataDir
from isogloss.did.conditions import Conditions
from isogloss.did.scorer import Scorer
from isogloss.did.scores import read_score_rows
from isogloss.did.systems.backends import IvectorBackend
from isogloss.did.systems.base import Labelled
from isogloss.did.systems.network import Network
from isogloss.did.systems.tokens import UnitCounts
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf
from isogloss.stats.fusion import fit_fusion
from isogloss.stats.paired import sign_flip_test


def test_padding_does_not_change_the_networks_answer():
    shape = all_settings(Conf(["did.network.shape.filters=8,8,8,16", "did.network.shape.dense=8"])).did.network.shape
    network, frames, lengths = Network(5, shape, 3), torch.randn(3, 40, 5), torch.tensor([40, 23, 2])
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    alone = [network.scores(one[:length].numpy()) for one, length in zip(frames, lengths, strict=True)]
    np.testing.assert_allclose(network(frames, lengths).log_softmax(1).detach(), alone, atol=1e-4)


def test_conditions_keep_speakers_apart_and_the_poor_one_knows_nothing_of_dev(tmp_path):
    def conditions(dev_label):
        for name, speakers in {"train": range(30), "dev": range(30, 45)}.items():
            who = {f"s{n}-{take}": n for n in speakers for take in range(2)}
            labels = {u: dev_label(n) if name == "dev" else "abc"[n % 3] for u, n in who.items()}
            DataDir({"utt2spk": {u: f"s{n}" for u, n in who.items()}, "utt2lang": labels}).write(tmp_path / name)
        return Conditions(tmp_path, all_settings(Conf()).did, 0)

    found, relabelled = conditions(lambda n: "abc"[n % 3]), conditions(lambda n: "az"[n % 2])
    (poor, rich), (quarter, half) = found.main, found.curves["mismatched"]
    assert (poor, found.varieties) == (relabelled.main[0], relabelled.varieties)
    assert set(quarter.source) < set(half.source) < set(poor.source) and not poor.target
    assert len(rich.training + rich.held_out) == 90
    for one in (poor, rich, *found.curves["matched"]):
        assert not {u.split("-")[0] for u in one.training} & {u.split("-")[0] for u in one.held_out}


def test_fusion_finds_the_true_likelihoods_and_leaves_out_noise():
    generator = np.random.default_rng(0)
    truth = generator.choice(3, 6000, p=[0.6, 0.3, 0.1])
    # For unit Gaussians about the one-hot vectors, the observation is itself the log-likelihood.
    first, second, useless = np.eye(3)[truth] * np.array([1, 1, 0])[:, None, None] + generator.normal(size=(3, 6000, 3))
    fusion = fit_fusion({"a": 4 * first, "b": second / 2, "noise": useless}, truth, 6000)
    assert fusion.weights == pytest.approx({"a": 0.25, "b": 2}, rel=0.08)


@pytest.mark.parametrize("lead", [-1, 0, 3])
def test_calibration_keeps_every_decision_whatever_the_held_out_speakers_say(lead):
    generator, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [30, 8, 2])
    held_out = generator.normal(lead * np.eye(3)[truth] + [2, 0, -4])
    test = generator.normal([1, 0, -1], size=(500, 3))
    calibrated = fit_fusion({"a": held_out}, truth, 40)({"a": test})
    assert calibrated.argmax(1).tolist() == test.argmax(1).tolist()


def test_a_system_joins_the_fusion_only_if_it_helps_in_the_target_domain():
    generator, truth, in_domain = np.random.default_rng(0), np.arange(600) % 3, np.arange(600) < 60
    robust, frail = (generator.normal(lead * np.eye(3)[truth]) for lead in (1.5, 1))
    deafened = np.where(in_domain[:, None], [0, 0, 3], frail)

    def members(second, rows):
        return list(fit_fusion({"robust": robust, "frail": second}, truth, 600, rows).weights)

    assert members(deafened, None) == members(frail, ~in_domain) == ["robust", "frail"]
    assert members(deafened, in_domain) == members(frail, np.zeros(600, bool)) == ["robust"]


def test_the_paired_test_agrees_with_scipy_and_counts_speakers():
    differences = np.array([3, 1, -1, 2, 0, 4, -2, 1, 1, 2], float)
    exact = stats.permutation_test([differences], np.sum, permutation_type="samples").pvalue
    assert sign_flip_test(differences) == pytest.approx(exact, abs=0.01)
    truth = np.arange(20) % 2
    right, wrong = np.eye(2)[truth], np.eye(2)[1 - truth]
    assert Scorer(truth, np.arange(20), 100, 0).compare(right, wrong)["p"] == pytest.approx(2 / 2**20)
    of_two = Scorer(truth, truth, 100, 0).compare(right, wrong)
    assert of_two["low"] < 0 and (of_two["value"], of_two["p"]) == pytest.approx((100, 0.5))


def test_an_interval_has_width_although_the_errors_are_a_classs_only_speaker():
    truth = np.array([0] * 9 + [1, 2])
    accuracy = Scorer(truth, np.arange(11), 200, 0).figures(np.eye(3)[[0] * 11])["accuracy"]
    assert accuracy["low"] < 70 < accuracy["value"] < accuracy["high"] < 100


def test_units_tell_apart_texts_with_the_same_phones_in_another_order():
    texts = ["ʈʰ a i"] * 3 + ["i a ʈʰ"] * 3
    for units in (0, 6):
        first, second = UnitCounts(texts, units, of_words=False)(texts[2:4]).toarray()
        assert first @ second < 0.7


def test_lda_finds_the_classes_of_few_white_vectors():
    generator, classes = np.random.default_rng(0), np.arange(700) % 7
    vectors = generator.normal(0, 0.3, (7, 100))[classes] + generator.normal(size=(700, 100))
    backend = IvectorBackend.by_cosine(Labelled(vectors[:140], classes[:140], np.ones(140)))
    nearest_mean = NearestCentroid().fit(vectors[:140], classes[:140]).score(vectors[140:], classes[140:])
    assert np.mean(backend(vectors[140:]).argmax(1) == classes[140:]) > nearest_mean - 0.03 > 0.7


def test_both_back_ends_match_scikit_learns_on_the_same_folds_of_the_real_dev_ivectors(real_data):
    """Folds keep a show whole. The released baseline trained elsewhere, so its figure is no yardstick here."""
    files = sorted((real_data / "mgb3_qcri_dialectid" / "data" / "dev.vardial2017").glob("*.ivec"))
    by_class = list(map(recipe_script("mgb3")._ivectors, files))
    vectors = np.array([vector for found in by_class for vector in found.values()], float)
    classes, shows = np.arange(5).repeat(list(map(len, by_class))), [name[:32] for found in by_class for name in found]
    right = []
    for training, test in StratifiedGroupKFold(4).split(vectors, classes, shows):
        labelled = Labelled(vectors[training], classes[training], np.ones(len(training)))
        ours = IvectorBackend.by_cosine(labelled), IvectorBackend.by_svm(labelled, labelled, [0.3])
        lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
        svm = make_pipeline(StandardScaler(with_std=False), Normalizer(), LinearSVC(C=0.3, random_state=0))
        said = [backend(vectors[test]).argmax(1) for backend in ours]
        said += [theirs.fit(*labelled[:2]).predict(vectors[test]) for theirs in (lda, svm)]
        right.append(np.array(said) == classes[test])
    cosine, svm, their_lda, their_svm = np.hstack(right).mean(1)
    assert svm == pytest.approx(their_svm, abs=0.005) and cosine > their_lda - 0.02
    assert min(cosine, svm) > 2 * np.bincount(classes).max() / len(classes)


@pytest.mark.parametrize("system", ["mfcc", "z1"])
def test_identify_gives_the_scores_of_the_run(finished_demo, system, tmp_path):
    folder, audio = finished_demo / "exp" / "did" / "rich" / system, table(finished_demo / "dump/channel/data/wav.scp")
    utterances = list(table(finished_demo / "data" / "test" / "utt2spk"))[:3]

    def check(model, scores, equal_priors):
        found = api.identify(model, list(map(audio.get, utterances)), equal_priors=equal_priors)
        expected = softmax(read_score_rows(folder / scores, utterances), axis=1)
        np.testing.assert_allclose([list(one.values()) for one in found], expected, atol=2e-4)
        return expected

    check(folder / "model", "scores", equal_priors=False)
    # Calibration can flatten so weak a system, and then hides what it said.
    raw = shutil.copytree(folder / "model", tmp_path / "model")
    about = json.loads((raw / "model.json").read_text()) | {"calibration": [{system: 1}, [0] * 5]}
    (raw / "model.json").write_text(json.dumps(about))
    assert np.ptp(check(raw, "test.raw_scores", equal_priors=True)) > 0.01


def test_score_gives_the_figures_of_the_report(finished_demo):
    folder, found = finished_demo / "exp" / "did", results(finished_demo)["did"]["conditions"]["poor"]
    words = folder / "poor/fusion/scores", folder / "test/utt2lang", "--against", folder / "poor/mfcc/scores", "--json"
    scored = json.loads(isogloss("score", *words).stdout)
    assert list(found["systems"]) == ["mfcc", "z1", "encoder", "phonotactic", "fusion"]
    for name, figure in found["systems"]["fusion"]["default"]["all"].items():
        assert scored[name] == pytest.approx(figure["value"])
    assert scored["against"]["p"] == next(
        p["p"] for p in found["pairs"] if (p["first"], p["second"]) == ("fusion", "mfcc")
    )
    assert sum(one["utterances"] for one in scored["by_duration"].values()) == scored["utterances"]
    assert "The target domain is simulated" in (finished_demo / "exp" / "RESULTS.md").read_text()


def test_calibration_costs_no_system_of_a_run_any_accuracy(finished_demo):
    for condition in results(finished_demo)["did"]["conditions"].values():
        for system in ("mfcc", "z1", "encoder", "phonotactic"):
            default, paper = (condition["systems"][system][name]["all"]["accuracy"] for name in ("default", "paper"))
            assert default == paper


def chirps(dialect, seed):
    """A dialect is how fast its pitch sweeps."""
    generator, time = np.random.default_rng(seed), np.arange(2 * RATE) / RATE
    pitch = generator.uniform(500, 700) * (1 + 2 * ((1.5 * 2**dialect * time + generator.random()) % 1))
    return 0.3 * np.sin(2 * np.pi * pitch.cumsum() / RATE) + generator.normal(0, 0.01, len(time))


@pytest.fixture
def small_mgb3(tmp_path):
    """Test and dev share the recordings 0 and 1 of each dialect."""
    corpus, reference, test_words = tmp_path / "my corpus", "", ""
    for number, dialect in enumerate(["EGY", "GLF", "LAV"]):
        shows = [f"{number}{show:031x}" for show in range(7)]
        names = {
            "train.vardial2017": [f"{dialect}{n:06d}" for n in range(12)],
            "dev.vardial2017": [f"{show}__1.5_3.5" for show in shows[:4]],
            "test.MGB3": [f"{show}_F_0000_7_9" for show in shows[:2] + shows[4:]],
        }
        for folder, own in names.items():
            words = "".join(f"{name} fy >{dialect} <UNK>\n" for name in own)
            for seed, name in enumerate(own):
                write_audio(corpus / "wav" / folder / f"{name}.wav", chirps(number, [seed, number, len(own)]))
            if folder != "test.MGB3":
                write_files(corpus / "data" / folder, {f"{dialect}.words": words, "wav.lst": "http://x/EGY/gone.wav\n"})
        reference += "".join(f"{name} {number + 1}\n" for name in own)
        test_words += words
    write_files(corpus / "data" / "test.MGB3", {"reference": reference, "words_features": test_words})
    return corpus


@pytest.mark.slow
def test_mgb3_without_audio_uses_words_and_released_ivectors(small_mgb3, tmp_path):
    shutil.rmtree(small_mgb3 / "wav")
    generator = np.random.default_rng(0)
    for path in small_mgb3.glob("data/*/*words*"):
        centres = {name: [9 * (d in text) for d in ("EGY", "GLF", "LAV")] for name, text in table(path).items()}
        lines = [f"{name} {' '.join(map(str, generator.normal(centre)))}\n" for name, centre in centres.items()]
        path.with_name(path.name.replace("words", "ivec")).write_text("".join(lines))
    done = isogloss("run", "--recipe", "mgb3", "--corpus", small_mgb3, "--workdir", tmp_path / "work")
    assert "6 of 15 test utterances share their recording with dev" in done.stderr
    found = results(tmp_path / "work")["did"]
    assert (found["headline"], found["test"]["unshared"]["utterances"]) == ("unshared", 9)
    assert "| ivector_svm | 46.11 / 100.00 |" in (tmp_path / "work/exp/RESULTS.md").read_text()
    poor = found["conditions"]["poor"]
    assert poor["not_run"]["z1"] == "the corpus has no audio"
    for system in ("ivector_svm", "ivector_cosine", "lexical"):
        assert poor["systems"][system]["paper"]["all"]["accuracy"]["value"] == 100


@pytest.mark.long
def test_mgb3_runs_every_system_and_the_test_set_steers_none(small_mgb3, tiny_encoder, kaldi, tmp_path):
    small = {
        "embed": {"layers": [1], "snippet_seconds": 1},
        "features": {"speeds": [1.0, 1.1], "volumes": [1.0]},
        "fhvae": {"shape": {"width": 16, "layers": 1}, "epochs": 2, "steps": 20, "batch_size": 64},
        "bottleneck": {"shape": {"width": 32}, "components": 8, "epochs": 1, "steps": 20},
        "ivectors": {"components": 8, "width": 6, "iterations": 2},
        "did": {"curves": {"systems": ["mfcc"], "shares": [0.5]}, "bootstrap": 100},
    }
    small["did"]["network"] = {
        "shape": {"filters": [16] * 4, "dense": [16]},
        "optimizer": "adam",
        "learning_rate": 0.01,
    }
    small["did"]["network"] |= {"epochs": 2, "steps": 60, "segment_frames": [100], "remainder_share": 0.2}
    conf, work = write_files(tmp_path, {"small.yaml": json.dumps(small)}) / "small.yaml", tmp_path / "my work"
    words = (
        "run",
        "--recipe",
        "mgb3",
        "--corpus",
        small_mgb3,
        "--workdir",
        work,
        "--conf",
        conf,
        "--encoder",
        tiny_encoder,
    )
    isogloss(*words)
    found = results(work)["did"]
    rich = found["conditions"]["rich"]
    assert len(rich["systems"]) == 10 and not rich["not_run"]
    assert [len(found["curves"][kind]["mfcc"]) for kind in ("mismatched", "matched")] == [2, 3]
    for system in ("mfcc", "fbank", "ubnf", "ivector_cosine"):
        assert rich["systems"][system]["paper"]["all"]["accuracy"]["value"] > 80
    assert len(table(work / "dump/features/utt2uniq")) == 2 * (36 + 12) + 15
    new = write_audio(tmp_path / "new.wav", chirps(2, 99))
    for system in ("ubnf", "ivector_cosine"):
        moved = shutil.copytree(work / "exp/did/rich" / system / "model", tmp_path / system)
        assert isogloss("identify", moved, new).stdout.split("\t")[1] == "LAV"

    def learnt():
        paths = work.glob("exp/did/*/*/held_out.raw_scores")
        return {path: np.loadtxt(path, str, skiprows=1)[:, 1:].astype(float) for path in paths}

    before, reference = learnt(), small_mgb3 / "data/test.MGB3/reference"
    reference.write_text(reference.read_text().replace(" 1\n", " 2\n"))
    for seed, path in enumerate(sorted((small_mgb3 / "wav" / "test.MGB3").iterdir())):
        write_audio(path, chirps(0, seed))
    isogloss(*words)
    after = learnt()
    assert after.keys() == before.keys() and len(before) == 18
    for path, scores in before.items():
        # Kaldi's threads add up in any order, which moves the last digit.
        np.testing.assert_allclose(after[path], scores, rtol=0, atol=1e-6 * ("ivector" in path.parent.name))
