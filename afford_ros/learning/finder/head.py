"""The segmentation head: each patch proposes the mask of the object that it lies on.

A patch's kernel times a field over the picture gives that mask's logits. Robots and people need no
instances, and are classes of pixels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from afford_ros.backbones.vit_graph import WIDTH
from afford_ros.scene.head_inputs import PLANES

BLOCKS, CHANNELS, FIELD, DETAIL, KINDS = 3, 128, 32, 4, 4
_SHAPE = 5
"""Numbers that give the ellipse in which a patch expects its object."""


class Outputs(NamedTuple):
    """For a grid of r by c patches, without a batch dimension."""

    objectness: Tensor
    """(r c,): the logit that a patch lies on an object."""
    quality: Tensor
    """(r c,): the logit of the IoU that its mask is expected to have."""
    kernels: Tensor
    """(r c, n + DETAIL): the factors of `field`, and then of `detail`."""
    field: Tensor
    """(n, 4 r, 4 c)"""
    detail: Tensor
    """(DETAIL, 8 r, 8 c)"""
    kinds: Tensor
    """(KINDS, 8 r, 8 c): logits of background, object, robot and person."""


def _conv(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, size, stride, dilation * (size - stride + 1) // 2, dilation)
    nn.init.kaiming_normal_(conv.weight, nonlinearity="linear")
    nn.init.zeros_(conv.bias)
    return conv


def _double(maps: Tensor, times: int = 1) -> Tensor:
    return functional.interpolate(maps, scale_factor=2**times, mode="bilinear")


class _Residual(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.spread = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=dilation, dilation=dilation)
        self.context, self.mix = _conv(CHANNELS, CHANNELS, 1), _conv(CHANNELS, CHANNELS, 1)

    def forward(self, maps: Tensor) -> Tensor:
        context = self.context(maps.mean(dim=(2, 3), keepdim=True))
        return maps + self.mix((self.spread(maps) + context).relu())


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("token_mean", torch.zeros(1, BLOCKS * WIDTH, 1, 1))
        self.register_buffer("token_gain", torch.ones(1, BLOCKS * WIDTH, 1, 1))
        self.project = _conv(BLOCKS * WIDTH, CHANNELS, 1)
        # The digits say how many cells a map has along a patch's side.
        self.down8, self.down4 = _conv(PLANES, 16), _conv(16, 32, stride=2)
        self.down2, self.down1 = _conv(32, 48, stride=2), _conv(48, CHANNELS, stride=2)
        self.down1.bias = None  # `project` has one
        self.body = nn.Sequential(*(_Residual(dilation) for dilation in (1, 2, 4)))
        self.hidden = _conv(CHANNELS, 2 * CHANNELS, 1)
        self.seeds = _conv(2 * CHANNELS, 2 + _SHAPE + FIELD + DETAIL, 1)
        self.lift2, self.mix2 = _conv(CHANNELS, 4 * 48, 1), _conv(48, 48)
        self.lift4, self.mix4 = _conv(48, 32, 1), _conv(32, 32)
        self.lift8 = _conv(32, 16, 1)
        self.out1, self.out2 = _conv(2 * CHANNELS, FIELD + KINDS, 1), _conv(48, FIELD + KINDS, 1)
        self.out4, self.out8 = _conv(32, FIELD + KINDS, 1), _conv(16, DETAIL + KINDS, 1)
        with torch.no_grad():
            for last in self.seeds, self.out1, self.out2, self.out4, self.out8:
                last.weight.mul_(0.2)
            # Without a head start, the tokens drown out the pixels and their depth.
            for early in self.down8, self.down4, self.down2, self.down1:
                early.weight.mul_(2)

    def forward(self, tokens: Tensor, planes: Tensor) -> Outputs:
        """Segment one picture.

        `tokens` (1, BLOCKS * 384, r, c) are standardised block by block, and `planes`
        (1, PLANES, 8 r, 8 c) are those of `pixel_planes`.
        """
        at8 = self.down8(planes).relu()
        at4 = self.down4(at8).relu()
        at2 = self.down2(at4).relu()
        projected = self.project((tokens - self.token_mean) * self.token_gain)
        at1 = self.body(projected + self.down1(at2))
        hidden = self.hidden(at1).relu()
        at2 = self.mix2((at2 + functional.pixel_shuffle(self.lift2(at1), 2)).relu()).relu()
        at4 = self.mix4((at4 + _double(self.lift4(at2))).relu()).relu()
        fine = self.out8((at8 + _double(self.lift8(at4))).relu())
        coarse = _double(_double(self.out1(hidden)) + self.out2(at2)) + self.out4(at4)

        # Whatever precision the layers ran in, the ellipses need all of it.
        seeds, coarse, fine = (
            self.seeds(hidden)[0].flatten(1).T.float(),
            coarse.float(),
            fine.float(),
        )
        shapes, kernels = seeds[:, 2 : 2 + _SHAPE], seeds[:, 2 + _SHAPE :]
        x, y = _coordinates(coarse, 4)
        powers = torch.stack([torch.ones_like(x), x, y, x * x, x * y, y * y])
        return Outputs(
            objectness=seeds[:, 0],
            quality=seeds[:, 1],
            kernels=torch.cat([_ellipses(shapes, *_coordinates(at1.float(), 1)), kernels], dim=1),
            field=torch.cat([powers, coarse[0, :FIELD]]),
            detail=fine[0, :DETAIL],
            kinds=fine[0, DETAIL:] + _double(coarse[:, FIELD:])[0],
        )


def _coordinates(maps: Tensor, per_patch: int) -> tuple[Tensor, Tensor]:
    """x and y of each cell's middle, from the picture's, in units of 16 patches."""
    ones = torch.ones_like(maps[0, 0].detach())
    x, y = ones.cumsum(1), ones.cumsum(0)
    return (x - x.mean()) / (16 * per_patch), (y - y.mean()) / (16 * per_patch)


def _ellipses(shapes: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The factors of 1, x, y, xx, xy and yy in a logit that falls away from an object's centre."""
    shift_x, shift_y, log_scale, stretch, shear = shapes.unbind(1)
    scale = 10 * (4 * (log_scale / 4).tanh()).exp()
    x, y = x.flatten() + shift_x * scale.rsqrt(), y.flatten() + shift_y * scale.rsqrt()
    # Any stretch and shear give a positive definite form, with a determinant of scale squared.
    trace = (1 + stretch * stretch + shear * shear).sqrt()
    xx, xy, yy = scale * (trace + stretch), scale * shear, scale * (trace - stretch)
    along_x, along_y = xx * x + xy * y, xy * x + yy * y
    peak = -along_x * x - along_y * y
    return torch.stack([peak, 2 * along_x, 2 * along_y, -xx, -2 * xy, -yy], dim=1)
