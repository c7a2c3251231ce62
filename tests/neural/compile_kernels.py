"""Compiles the kernels that full-width encoders launch, without a GPU, and prints the shared memory of each."""

import sys
from pathlib import Path

import torch
import transformers
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction, mangle_type

from helpers import noise
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.families.loading import load_encoder
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.pooling import pool


def compile_only(kernel, *arguments, grid, warmup, **options):
    given = list(zip(kernel.params, arguments, strict=True))
    constants = {one.name: value for one, value in given if one.is_constexpr or value is None}
    signature = {one.name: "constexpr" if one.name in constants else mangle_type(value) for one, value in given}
    aligned = {(one.num,): [["tt.divisibility", 16]] for one, value in given if isinstance(value, torch.Tensor)}
    for capability in (80, 90):
        source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
        print(kernel.__name__, triton.compile(source, GPUTarget("cuda", capability, 32), options).metadata.shared)


JITFunction.run = compile_only
Compute.fused, Compute.uses_onednn = True, lambda _: False
large = {"hidden_size": 1024, "num_attention_heads": 16, "feat_extract_norm": "layer", "do_stable_layer_norm": True}
for name, sizes in {"base": {}, "large": large}.items():
    config = transformers.Wav2Vec2Config(num_hidden_layers=1, intermediate_size=512, conv_dim=[64] * 7, **sizes)
    transformers.Wav2Vec2Model(config).save_pretrained(folder := Path(sys.argv[1], name))
    encoder = load_encoder(find_checkpoint(str(folder)), 1, Compute(torch.device("cpu"), "bf16"))
    for clips in [noise(0.1)], [noise(2)]:
        for state in encoder.hidden_states(clips, packing := encoder.packing(clips)):
            pool(state, packing, ("max", "std", "neurons"), fused=True)
