"""Synthetic table-top scenes with true masks and depth, for training the segmentation head.

Needs mujoco, moderngl, trimesh, pymeshlab and scipy, and an EGL driver such as Mesa's.
"""

from collections.abc import Iterable
from pathlib import Path

from finder.render.compose import VIEWS, frames
from finder.render.layouts import Arranger
from finder.render.raster import Rasteriser
from finder.render.stock import load_stock


def render_scenes(
    sources: Path, out: Path, seeds: Iterable[int], shares: dict[Arranger, float]
) -> None:
    """Write the views of each seed as OUT/SEED-VIEW, unless they are there already."""
    stock, rasteriser = load_stock(sources), Rasteriser()
    for seed in seeds:
        if not (out / f"{seed:05d}-{VIEWS - 1}.jpg").exists():
            for view, scene in enumerate(frames(seed, shares, stock, rasteriser)):
                scene.save(out / f"{seed:05d}-{view}")
