"""Whether a trained FHVAE parts speaker from phone: linear probes of z1 and z2 on TIMIT, which it has not heard."""

import runpy
import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import plain_fhvae
from isogloss import ROOT
from isogloss.audio.recording import Recording
from isogloss.data.alignments import read_alignment
from isogloss.did.features.spectra import Features
from isogloss.did.features.store import FRAMES_A_SECOND, FeatureStore
from isogloss.did.fhvae.latents import Latents
from isogloss.did.fhvae.network import load
from isogloss.phones.maps import PhoneMap
from timing import verdict


def probe(vectors: np.ndarray, labels: np.ndarray, kept_apart: np.ndarray) -> float:
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
    return 100 * cross_val_score(model, vectors, labels, groups=kept_apart, cv=StratifiedGroupKFold(4)).mean()


def main(workdir: Path, timit: Path) -> bool:
    features = Features(FeatureStore(workdir / "dump" / "features").settings, ["fhvae_fbank"])
    description, network = load(workdir / "exp" / "fhvae" / "model")
    latents, width = Latents(workdir / "exp" / "fhvae" / "model", torch.device("cpu")), description.shape.latent
    to_ipa, to_classes = PhoneMap("timit"), PhoneMap("timit39")
    tokens: dict[str, list] = {name: [] for name in ("z1", "z2", "phone", "speaker", "utterance")}
    cosines = []
    for path, place in runpy.run_path(str(ROOT / "egs/timit/local/prepare.py"))["label_files"](timit):
        with Recording(path.with_suffix(".WAV" if path.suffix.isupper() else ".wav")) as recording:
            fbank = features(recording.read(0, recording.duration))["fhvae_fbank"]
        found = latents(fbank)
        for name, exact in zip(("z1", "z2"), plain_fhvae.latents(network, torch.from_numpy(fbank), 1024), strict=True):
            cosines += torch.cosine_similarity(torch.from_numpy(found[name][9:-10, :width]), exact).tolist()
        for mark in to_classes.of_marks(to_ipa.of_marks(read_alignment(path))):
            middle = min(int((mark.start + mark.end) / 2 * FRAMES_A_SECOND), len(fbank) - 1)
            if mark.token != "sil":
                row = found["z1"][middle, :width], found["z2"][middle, :width], mark.token, place["speaker"], str(path)
                for column, value in zip(tokens.values(), row, strict=True):
                    column.append(value)
    z1, z2, phone, speaker, utterance = map(np.array, tokens.values())
    print(f"{len(phone)} phones of {len(set(phone))} kinds, by {len(set(speaker))} speakers")
    print(f"Cosine of each frame's latents to plain fp32: mean {np.mean(cosines):.5f}, lowest {min(cosines):.5f}")
    who, what = ([probe(z, *task) for z in (z1, z2)] for task in ((speaker, utterance), (phone, speaker)))
    print(f"Speaker, in other utterances: z1 {who[0]:.1f}%, z2 {who[1]:.1f}%")
    print(f"Phone, by other speakers: z1 {what[0]:.1f}%, z2 {what[1]:.1f}%")
    met = verdict("speaker, z2 over z1", who[1] / who[0], 2)
    return verdict("phone, z1 over z2", what[0] / what[1], 2) and met


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path, help="of a run that reached stage 11")
    parser.add_argument("timit", type=Path)
    sys.exit(not main(**vars(parser.parse_args())))
