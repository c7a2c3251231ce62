"""Stage 5 beside a stock transformers Trainer script, with the same encoder, trainable layers, batches and epochs.

Both are timed from audio files to a trained model, with a pass over the dev set in each epoch. So isogloss's time
includes filling its cache. The weights are random and the audio is noise, which does not change the work.
"""

import argparse
import logging
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import soundfile
from transformers import Trainer, TrainingArguments, Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

import isogloss.neural.training  # noqa: F401  (so that no contestant's imports are timed)
from encoder_inputs import save_random
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.utterances import load_utterances
from isogloss.data.datadir import DataDir
from isogloss.neural.devices import has_native_bf16, pick_device
from isogloss.pipeline.settings import all_settings
from isogloss.recognizer.settings import RecognizerSettings
from isogloss.recognizer.tuning import Tuning
from isogloss.runtime.jobs import Hardware, Job
from isogloss.settings.conf import Conf
from timing import machine, race, verdict

FROZEN, TRAINED, PHONES, BATCH = 8, 2, 40, 4


def make_set(folder: Path, count: int) -> DataDir:
    generator, tables = np.random.default_rng(count), {name: {} for name in ("wav.scp", "utt2dur", "phones")}
    folder.mkdir()
    for name in (f"{folder.name}{number}" for number in range(count)):
        samples = generator.normal(0, 0.1, generator.integers(2 * SAMPLE_RATE, 4 * SAMPLE_RATE))
        soundfile.write(folder / f"{name}.wav", samples, SAMPLE_RATE)
        values = (
            folder / f"{name}.wav",
            len(samples) / SAMPLE_RATE,
            " ".join(map(str, generator.integers(1, PHONES, 30))),
        )
        for table, value in zip(tables.values(), values, strict=True):
            table[name] = str(value)
    (data := DataDir(tables)).write(folder)
    return data


def stock_script(encoder: str, train: DataDir, dev: DataDir, epochs: int, gpus: int, out: Path) -> None:
    sizes = {"vocab_size": PHONES, "num_hidden_layers": FROZEN + TRAINED, "layerdrop": 0.0}
    model, extractor = (
        Wav2Vec2ForCTC.from_pretrained(encoder, ignore_mismatched_sizes=True, **sizes),
        Wav2Vec2FeatureExtractor(),
    )
    model.freeze_feature_encoder()
    model.requires_grad_(False)
    for trained in (model.wav2vec2.encoder.layers[FROZEN:], model.lm_head):
        trained.requires_grad_(True)

    def items(data: DataDir) -> list[dict[str, Any]]:
        audio = {
            name: extractor(soundfile.read(path)[0], sampling_rate=SAMPLE_RATE)
            for name, path in data["wav.scp"].items()
        }
        return [
            {"input_values": audio[u].input_values[0], "labels": list(map(int, data["phones"][u].split()))}
            for u in audio
        ]

    arguments = TrainingArguments(
        str(out),
        per_device_train_batch_size=BATCH,
        per_device_eval_batch_size=BATCH,
        num_train_epochs=epochs,
        train_sampling_strategy="group_by_length",
        eval_strategy="epoch",
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
        use_cpu=not gpus,
        bf16=has_native_bf16(pick_device(gpus)),
    )
    collate = partial(extractor.pad, return_tensors="pt")
    Trainer(model, arguments, collate, items(train), items(dev), processing_class=extractor).train()


def with_isogloss(sets: Path, settings: RecognizerSettings, gpus: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tuning = Tuning(load_utterances(sets / "train"), load_utterances(sets / "dev"), settings, Path(scratch))
        tuning.cache_frames(Job(gpus=gpus))
        # Noise teaches nothing, so the model may rightly be refused.
        with mock.patch("isogloss.recognizer.tuning._FEWEST_EMITTED", 0):
            tuning.train(Path(scratch) / "out", seed=0, hardware=Hardware(gpus))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ngpu", type=int, choices=(0, 1), default=0, help="1 takes twenty times the audio")
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    gpus = options.ngpu
    with tempfile.TemporaryDirectory() as name:
        encoder = save_random("wav2vec2-base", folder := Path(name))
        same = {
            "encoder": encoder,
            "frozen_layers": FROZEN,
            "trained_layers": TRAINED,
            "head_width": 0,
            "speeds": [1.0],
        }
        settings = all_settings(Conf()).recognizer.model_copy(
            update=same | {"batch_size": BATCH, "epochs": options.epochs}
        )
        train, dev = make_set(folder / "train", 480 if gpus else 24), make_set(folder / "dev", BATCH)
        contestants = {
            "isogloss": partial(with_isogloss, folder, settings, gpus),
            "Trainer": partial(stock_script, encoder, train, dev, options.epochs, gpus, folder / "stock"),
        }
        seconds = race(contestants, rounds=1)
    audio = options.epochs * sum(map(float, train["utt2dur"].values()))
    print(f"{machine()}; audio seconds per second:")
    print(*(f"  {name}: {audio / taken:.1f}" for name, taken in seconds.items()), sep="\n")
    return verdict("times the Trainer script", seconds["Trainer"] / seconds["isogloss"], 2)


if __name__ == "__main__":
    sys.exit(not main())
