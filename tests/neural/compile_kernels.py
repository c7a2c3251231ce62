"""Compiles the kernels that full-width encoders launch, without a GPU, and prints the shared memory of each."""

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction, mangle_type

from isogloss.encoders.operators import kernels
from isogloss.encoders.operators.packing import Packing


def compile_only(kernel, *arguments, grid, warmup, **options):
    given = list(zip(kernel.params, arguments, strict=True))
    constants = {one.name: value for one, value in given if one.is_constexpr or value is None}
    signature = {one.name: "constexpr" if one.name in constants else mangle_type(value) for one, value in given}
    aligned = {(one.num,): [["tt.divisibility", 16]] for one, value in given if isinstance(value, torch.Tensor)}
    for capability in (80, 86, 89, 90, 120):
        source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
        shared = triton.compile(source, GPUTarget("cuda", capability, 32), options).metadata.shared
        print(kernel.__name__, capability, shared)


JITFunction.run = compile_only
# The widths of wav2vec2-base and of XLS-R with 0.3 and 2 billion weights. That with 1 billion has the latter's blocks.
for width, heads in (768, 12), (1024, 16), (1920, 16):
    rows, gains, size = torch.zeros(200, width, dtype=torch.float16), torch.ones(width), width // 16
    for lengths in [50] * 4, [200]:
        kernels.attend(rows.repeat(1, 3), packing := Packing(lengths, rows.device), heads)
    kernels.convolve_groups(rows, rows.new_zeros(16, 128, size, size), gains.half(), packing)
kernels.normalise(rows.float(), gains, gains, 1e-5, torch.float16, branch=rows)
kernels.pool(rows, packing, with_max=True, with_std=True)
