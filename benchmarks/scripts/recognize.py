"""Usage: recognize.py MODEL OUT DATA... Greedy CTC decoding with transformers."""

import sys
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForCTC, AutoProcessor

from scripts.reading import batches, utterances

name, out, *folders = sys.argv[1:]
model, processor = AutoModelForCTC.from_pretrained(name).eval(), AutoProcessor.from_pretrained(name)
prepare = partial(processor.feature_extractor, sampling_rate=16_000, padding=True, return_tensors="pt")
with torch.inference_mode(), open(out, "w") as text:
    for names, inputs in batches([one for data in folders for one in utterances(Path(data))], prepare, size=4):
        for utterance, said in zip(names, processor.batch_decode(model(**inputs).logits.argmax(2)), strict=True):
            print(utterance, said, file=text)
