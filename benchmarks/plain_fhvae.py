"""The FHVAE as it is usually written: torch's LSTM and distributions, in fp32. It shares only weights with ours."""

import torch
from torch import nn
from torch.distributions import Normal, kl_divergence

from isogloss.did.fhvae.network import Fhvae


def encode(encoder: nn.Module, windows: torch.Tensor, z2: torch.Tensor | None = None) -> Normal:
    """`windows` is [steps, windows, bins]."""
    inputs = windows if z2 is None else torch.cat([windows, z2.expand(len(windows), -1, -1)], 2)
    _, (last, _) = encoder.lstm(inputs)
    return _normal(encoder.head(torch.cat(list(last), 1)))


def terms(
    network: Fhvae,
    segments: torch.Tensor,
    noise: torch.Tensor,
    rows: torch.Tensor,
    counts: torch.Tensor,
    table: torch.Tensor,
) -> list[torch.Tensor]:
    """Reconstruction, the divergences of z1 and z2, the s-vector's prior, and the discriminative term."""
    frames = network.standardise(segments).transpose(0, 1)
    q2 = encode(network.z2, frames)
    z2 = q2.loc + q2.scale * noise[:, 1]
    q1 = encode(network.z1, frames, z2)
    z1 = q1.loc + q1.scale * noise[:, 0]
    decoded, _ = network.decoder(torch.cat([z1, z2], 1).expand(len(frames), -1, -1))
    closeness = -(torch.cdist(q2.loc, table) ** 2) / (2 * 0.25)
    return [
        _normal(network.emit(decoded)).log_prob(frames).sum((0, 2)),
        kl_divergence(q1, Normal(0, 1)).sum(1),
        kl_divergence(q2, Normal(table[rows], 0.5)).sum(1),
        Normal(0, 1).log_prob(table[rows]).sum(1) / counts,
        torch.distributions.Categorical(logits=closeness).log_prob(rows),
    ]


@torch.inference_mode()
def latents(network: Fhvae, fbank: torch.Tensor, batch: int) -> list[torch.Tensor]:
    """The means of z1 and z2 for each window."""
    found = []
    for windows in network.standardise(fbank).unfold(0, 20, 1).permute(2, 0, 1).split(batch, dim=1):
        z2 = encode(network.z2, windows).loc
        found.append((encode(network.z1, windows, z2).loc, z2))
    return [torch.cat(own) for own in zip(*found, strict=True)]


def _normal(parameters: torch.Tensor) -> Normal:
    mean, log_variance = parameters.chunk(2, -1)
    return Normal(mean, (log_variance / 2).exp(), validate_args=False)
