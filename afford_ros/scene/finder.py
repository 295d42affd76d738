"""Find the objects in a frame without knowing their classes."""

import numpy as np

from afford_ros.arrays import Floats, Ints, Pixels
from afford_ros.config import GeometrySettings
from afford_ros.pixels import resize
from afford_ros.scene.cloud import Cloud, grid_step
from afford_ros.scene.grouping import group_patches
from afford_ros.scene.outline import to_regions, trace
from afford_ros.scene.patches import Patches, read_patches
from afford_ros.scene.region import Region
from afford_ros.scene.selection import is_object, select_objects
from afford_ros.scene.support import Support, find_support
from afford_ros.scene.tabletop import Tabletop

_MIN_SIDE = 16
"""Pixels. In a smaller frame, noise looks like an object."""


def find_objects(
    rgb: Pixels, tokens: Floats, cloud: Cloud | None, directions: Floats, settings: GeometrySettings
) -> tuple[list[Region], Support | None]:
    """Give each object a tight box and a mask. No two masks overlap.

    `tokens` (rows, columns, d) are the frame's. Also returns the support, where depth shows one.
    """
    if min(rgb.shape[:2]) < _MIN_SIDE:
        return [], None
    patches = read_patches(tokens, directions)
    step = grid_step(rgb.shape, settings.cloud_points)
    picture = resize(rgb, *rgb[::step, ::step].shape[1::-1])
    if cloud is None:
        return to_regions(_label_by_colour(picture, patches), step, rgb.shape), None

    groups = group_patches(patches, cloud.depth)
    frame = np.tile(rgb.shape[1::-1], 2)
    support = find_support(
        cloud, [group.box * frame for group in groups if is_object(group)], settings
    )
    if support is None:
        labels = _label_by_colour(picture, patches)
    else:
        tabletop = Tabletop.from_cloud(cloud, support, settings)
        groups = [group for group in groups if not tabletop.is_support(group)]
        objects = select_objects(groups, patches, keep_others=True)
        labels = trace(picture, objects, patches.coverage, tabletop.evidence())
        labels = tabletop.add_raised(tabletop.keep_supported(labels))
    return to_regions(labels, step, rgb.shape), support


def _label_by_colour(picture: Pixels, patches: Patches) -> Ints:
    objects = select_objects(group_patches(patches), patches, keep_others=False)
    return trace(picture, objects, patches.coverage)
