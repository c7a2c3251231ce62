"""Usage: embed.py DATA OUT ENCODER DEVICE DTYPE. The top layer's mean for each utterance, with transformers."""

import sys
from pathlib import Path

import kaldiio
import torch

from encoder_peers import load_peer
from scripts.reading import batches, utterances

data, out, encoder, device, dtype = sys.argv[1:]
peer, on_gpu = load_peer(encoder, device, getattr(torch, dtype)), device == "cuda"
loader = batches(utterances(Path(data)), peer.prepare, size=64 if on_gpu else 4, workers=12 if on_gpu else 0)
with torch.inference_mode(), kaldiio.WriteHelper(f"ark,scp:{out}.ark,{out}.scp") as write:
    for names, inputs in loader:
        vectors = peer.encode(*(one.to(device, non_blocking=True) for one in inputs))
        for name, vector in zip(names, vectors.cpu().numpy(), strict=True):
            write(name, vector)
