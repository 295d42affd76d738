"""Fitting the segmentation head to examples."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import torch
from torch import Tensor

from afford_ros.learning.finder.augment import augmented
from afford_ros.learning.finder.examples import Example
from afford_ros.learning.finder.head import Head
from afford_ros.learning.finder.loss import WEIGHTS, losses

_MOMENTUM, _WARM_UP, _MAX_GRADIENT = 0.9, 0.02, 5.0
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""The coefficients of Muon's iteration (Jordan et al., 2024)."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 2e-3
    final_rate: float = 0.0
    batch: int = 8
    weight_decay: float = 0.05
    token_dropout: float = 0.1
    token_mixing: float = 0.45
    """The most of other patches' tokens that is mixed in where there is depth.

    On renders the tokens alone are so good that the head would not learn to read depth.
    """
    camouflaged: float = 0.15
    """Of the showings with depth, the share with one more object, of the table's very colours."""
    weights: Mapping[str, float] = field(default_factory=WEIGHTS.copy)
    seed: int = 0

    def rate_at(self, step: int) -> float:
        done = (step + 0.5) / self.steps
        falling = self.final_rate + (self.rate - self.final_rate) * min(1.0, (1 - done) / 0.7)
        return falling * min(1.0, done / _WARM_UP)


def new_head(examples: Sequence[Example], seed: int = 0) -> Head:
    """Random weights, with the tokens' mean and spread taken from some of the examples."""
    torch.manual_seed(seed)
    head, some = Head(), examples[:: max(len(examples) // 100, 1)]
    tokens = torch.cat([torch.from_numpy(one.tokens()).flatten(0, 1) for one in some])
    head.token_mean.copy_(tokens.mean(dim=0)[:, None, None])
    head.token_gain.copy_(1 / (tokens.std(dim=0)[:, None, None] + 0.05))
    return head


def fit(
    head: Head,
    examples: Sequence[Example],
    schedule: Schedule,
    device: str = "cpu",
    workers: int = 0,
) -> Iterator[dict[str, float]]:
    """Train `head` in place, and give each step's mean losses.

    Each worker takes whole pictures, which uses a CPU's cores better than sharing each operator.
    By default there is one for each core.
    An example that is listed twice is shown twice as often.
    """
    head.to(device, memory_format=torch.channels_last)
    weights, optimiser = list(head.parameters()), _Optimiser(head, schedule.weight_decay)
    random = np.random.default_rng(schedule.seed)
    workers = workers or min(len(os.sched_getaffinity(0)), schedule.batch)
    epochs = math.ceil(schedule.steps * schedule.batch / len(examples))
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])

    def gradients(showing: int) -> tuple[Sequence[Tensor], dict[str, Tensor]]:
        own_random = np.random.default_rng([schedule.seed, showing])
        terms = _show(head, examples[order[showing]], schedule, own_random)
        total = sum(schedule.weights[name] * term for name, term in terms.items())
        return torch.autograd.grad(total, weights, materialize_grads=True), terms

    with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for step in range(schedule.steps):
            showings = range(step * schedule.batch, (step + 1) * schedule.batch)
            each, terms = zip(*pool.map(gradients, showings), strict=True)
            for weight, parts in zip(weights, zip(*each, strict=True), strict=True):
                weight.grad = sum(parts[1:], parts[0]) / schedule.batch
            torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT)
            optimiser.step(schedule.rate_at(step))
            seen = defaultdict(list)
            for name, term in (pair for one in terms for pair in one.items()):
                seen[name].append(term.item())
            yield {name: float(np.mean(values)) for name, values in seen.items()}
    head.cpu()


def _show(
    head: Head, example: Example, schedule: Schedule, random: np.random.Generator
) -> dict[str, Tensor]:
    scene, tokens, device = example.scene(), example.tokens(), head.token_mean.device
    planes, ids = augmented(scene, len(tokens), tokens.shape[1], schedule.camouflaged, random)
    mean = head.token_mean.flatten().cpu().numpy()
    if planes[..., 3].any() and (share := schedule.token_mixing * random.uniform(-0.5, 1)) > 0:
        tokens += share * (tokens[::-1, ::-1] - tokens)
    dropped = random.random(tokens.shape[-1]) < schedule.token_dropout
    tokens[..., dropped] = mean[dropped]
    inputs = (
        torch.from_numpy(one)[None].permute(0, 3, 1, 2).to(device) for one in (tokens, planes)
    )
    with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device.type)):
        outputs = head(*inputs)
    return losses(outputs, ids, random)


@cache
def _has_bfloat16(device: str) -> bool:
    """In hardware, where it makes training faster."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class _Optimiser:
    """Muon for the hidden layers, which gets further than Adam in few steps. Adam for the rest.

    PyTorch's own Muon takes no convolutions, and computes in bfloat16, which most CPUs lack.
    """

    def __init__(self, head: Head, weight_decay: float) -> None:
        self._decay = weight_decay
        self._momenta = {
            weight: torch.zeros_like(weight)
            for name, weight in head.named_parameters()
            if weight.ndim > 1 and not name.startswith(("seeds", "out"))
        }
        rest = [weight for weight in head.parameters() if weight not in self._momenta]
        self._adam = torch.optim.Adam(rest, betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for weight, momentum in self._momenta.items():
            momentum.mul_(_MOMENTUM).add_(weight.grad)
            update = _orthogonal((weight.grad + _MOMENTUM * momentum).flatten(1))
            size = 0.2 * math.sqrt(max(update.shape))  # that of a step of Adam
            weight.mul_(1 - rate * self._decay).sub_(update.view_as(weight), alpha=rate * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    """About the nearest matrix whose singular values are all 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    matrix, (a, b, c) = matrix / (matrix.norm() + 1e-12), _NEWTON_SCHULZ
    # The iteration is carried out on the small Gram matrix, and applied once.
    gram, identity = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    product = identity
    for _ in range(5):
        factor = a * identity + b * gram + c * gram @ gram
        gram, product = factor @ gram @ factor, factor @ product
    return product @ matrix
