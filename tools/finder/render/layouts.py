"""Ways to arrange things on a table, each with the range of cameras that suits it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from afford_ros.arrays import Floats
from finder.render import things
from finder.render.geometry import (
    TURN,
    Thing,
    heading,
    moved,
    pick,
    size_of,
    stretch,
)
from finder.render.heap import Heap
from finder.render.materials import Workshop
from finder.render.shapes import cylinder, lathe, spline, tube
from finder.render.things import Mix, blend, make, toys

TWINS = 0.12
"""How often a thing is followed by a copy of itself."""
SPREAD = blend((things.ANYTHING, 8), (things.THIN, 2))
STACKABLE = blend((things.PACKAGES, 8), (things.ANYTHING, 2))
CROSSING = blend((things.PACKAGES, 7), ({toys.scan: 1}, 2), (things.ANYTHING, 1))
CONTENTS = blend((things.SMALL, 5), (things.THIN, 2.5), (things.OTHERS, 2.5))


@dataclass(frozen=True, eq=False)
class Layout:
    half: Floats
    """Half the width and length of the area in use."""
    distance: tuple[float, float]
    elevation: tuple[float, float]
    """The camera's range, in degrees above the table."""
    robots: float = 0.55
    people: float = 0.17
    """The shares of frames with a robot, and with a person."""
    fixtures: Thing = field(default_factory=list)
    """Background that stands on the table."""


def _yaw(shop: Workshop) -> float:
    return shop.between(0, TURN)


def _fill(shop: Workshop, heap: Heap, centre: Floats, width: float) -> None:
    """Drop a few things in a container."""
    thing: Thing = []
    for _ in range(pick(shop.rng, [1, 1, 2, 3, 5])):
        if not thing or shop.chance(0.7):
            thing = make(shop, CONTENTS)
            thing = moved(thing, stretch(min(1, 1.3 * width / size_of(thing).max())))
        heap.drop(thing, centre[:2] + shop.rng.normal(0, width / 9, 2), _yaw(shop))


def _scatter(shop: Workshop, heap: Heap, mix: Mix, count: int, half: Floats) -> None:
    for _ in range(count):
        thing, yaw = make(shop, mix), _yaw(shop)
        if not heap.put_beside(thing, shop.rng.uniform(-half, half, (10, 2)), yaw):
            continue
        while shop.chance(TWINS):
            way = heading(yaw + pick(shop.rng, [1, -1]) * TURN / 4)[:2]
            spots = heap.places[-1][:2] + way * np.arange(0.01, 0.2, 0.006)[:, None]
            heap.put_beside(thing, spots[(np.abs(spots) < half + 0.03).all(1)], yaw)


def _containers(shop: Workshop, heap: Heap, count: int, half: Floats) -> None:
    for _ in range(count):
        thing = make(shop, things.CONTAINERS)
        if heap.put_beside(thing, shop.rng.uniform(-half, half, (8, 2)), _yaw(shop)):
            _fill(shop, heap, heap.places[-1], size_of(thing)[:2].min())


def spread(shop: Workshop, heap: Heap) -> Layout:
    """Many things that lie apart, seen from afar."""
    half = shop.between(0.3, 0.52) * np.array([1, shop.between(0.6, 0.85)])
    for _ in range(pick(shop.rng, [0, 0, 0, 1, 2, 3])):
        spots = shop.rng.uniform(-half, half, (8, 2))
        heap.put_beside(make(shop, things.DEVICES), spots, shop.rng.normal(0, 0.5))
    _containers(shop, heap, pick(shop.rng, [0, 0, 1]), half)
    _scatter(shop, heap, SPREAD, int(shop.rng.integers(9, 22)), half)
    return Layout(half, (half[0] * 1.8, half[0] * 2.6), (30, 80), robots=0.5)


def workspace(shop: Workshop, heap: Heap) -> Layout:
    """A few things within an arm's reach, some inside others."""
    half = shop.rng.uniform(0.15, 0.28, 2)
    _containers(shop, heap, pick(shop.rng, [0, 1, 1, 2]), half)
    _scatter(shop, heap, things.ANYTHING, int(shop.rng.integers(3, 10)), half)
    return Layout(half, (0.42, 1.0), (20, 65), robots=0.88)


def pile(shop: Workshop, heap: Heap) -> Layout:
    """Things thrown on each other."""
    half = shop.rng.uniform(0.08, 0.2, 2)
    mix = pick(shop.rng, [things.ANYTHING, things.ANYTHING, STACKABLE])
    thing: Thing = []
    for _ in range(shop.rng.integers(6, 19)):
        thing = thing if thing and shop.chance(TWINS) else make(shop, mix)
        spot = min(shop.rng.uniform(-half, half, (3, 2)), key=lambda s: heap.height(s, 0.04))
        heap.drop(thing, spot, _yaw(shop))
    return Layout(half + 0.06, (0.5, 1.0), (22, 80), robots=0.4)


def stacks(shop: Workshop, heap: Heap) -> Layout:
    """Boxes, books and cans on top of each other, and others close around them."""
    rng, half = shop.rng, shop.rng.uniform(0.07, 0.2, 2)
    for _ in range(rng.integers(1, 4)):
        spot, yaw = rng.uniform(-half, half), _yaw(shop)
        layers = [make(shop, STACKABLE) for _ in range(rng.integers(2, 5))]
        for thing in sorted(layers, key=lambda t: size_of(t)[2] / size_of(t)[:2].prod() ** 0.5):
            if (below := heap.height(spot, 0.03)) < 0.24:
                turned = yaw + rng.normal(0, pick(rng, [0.04, 0.8]))
                tilts = below < 0.1 and shop.chance(0.35)
                heap.drop(thing, spot + rng.normal(0, 0.013, 2), turned, tilts)
    _scatter(shop, heap, STACKABLE, int(rng.integers(1, 9)), half + 0.07)
    return Layout(half + 0.1, (0.55, 1.1), (15, 55), robots=0.3)


def crossed(shop: Workshop, heap: Heap) -> Layout:
    """Groups in which one package lies across another, or stands before it, and cuts it in two."""
    rng, groups = shop.rng, pick(shop.rng, [1, 2, 2, 3, 5])
    half = np.full(2, 0.1 * np.sqrt(groups - 1))
    for _ in range(groups):
        spot, yaw = rng.uniform(-half, half), _yaw(shop)
        members = [make(shop, CROSSING) for _ in range(pick(rng, [2, 2, 3]))]
        base, *others = sorted(members, key=lambda thing: -size_of(thing).max())
        heap.drop(_lying(base), spot, yaw)
        for thing in others:
            if shop.chance(0.55):
                thing = _lying(thing) if shop.chance(0.55) else thing
                turned = yaw + TURN / 4 + rng.normal(0, 0.5)
                heap.drop(thing, spot + rng.normal(0, 0.012, 2), turned, shop.chance(0.3))
            else:
                way = heading(yaw + pick(rng, [1, -1]) * TURN / 4)[:2]
                heap.put_beside(thing, spot + way * np.arange(0.02, 0.2, 0.01)[:, None], _yaw(shop))
    return Layout(half + 0.17, (0.33 + half[0], 0.68 + half[0]), (25, 60), robots=0.05, people=0.03)


def _lying(thing: Thing) -> Thing:
    """With its longest side along x, and its shortest along z."""
    axes = np.eye(4)
    axes[:3, :3] = np.eye(3)[np.argsort(-size_of(thing))]
    axes[2] *= np.linalg.det(axes)
    return moved(thing, axes)


def _basin(shop: Workshop, half: Floats) -> Thing:
    """A bin, or a sink with a tap."""
    depth, sink = shop.between(0.05, 0.14), shop.chance(0.45)
    rim = shop.between(1.15, 1.4) if sink else 1.04
    profile = [(0, 0.0003), (0.85, 0.0003), (0.93, 0.008), (1, depth), (rim, depth), (rim, 0)]
    material = pick(shop.rng, [shop.plastic, shop.plastic, shop.steel, shop.china, shop.black])()
    thing = [lathe(profile, material, 48, shop.between(6, 25)).moved(stretch((*half, 1)))]
    if sink:
        back, steel = half[1] * 1.08, shop.steel()
        path = [(0, back, depth), (0, back, depth + 0.2), (0, back - 0.13, depth + 0.2)]
        thing.append(tube(spline([*path, (0, back - 0.13, depth + 0.13)], 12), 0.011, steel, 8))
        thing.append(cylinder(0.025, 0, 0.0008, steel))
    return thing


def basin(shop: Workshop, heap: Heap) -> Layout:
    """Things in a large bin or a sink, which is background."""
    half = shop.rng.uniform([0.2, 0.16], [0.3, 0.23])
    fixtures = _basin(shop, half)
    heap.add_obstacle(fixtures[:1])
    thing: Thing = []
    twins = pick(shop.rng, [TWINS, TWINS, 0.8])
    for _ in range(shop.rng.integers(3, 20)):
        thing = thing if thing and shop.chance(twins) else make(shop, things.ANYTHING)
        room = np.maximum(half * 0.9 - size_of(thing)[:2].max() / 2, 0.02)
        spot = min(shop.rng.uniform(-room, room, (3, 2)), key=lambda s: heap.height(s, 0.04))
        heap.drop(thing, spot, _yaw(shop))
    return Layout(half * 1.3, (0.5, 0.95), (42, 88), fixtures=fixtures)


def close_up(shop: Workshop, heap: Heap) -> Layout:
    """One thing that fills half of the frame or more."""
    thing = make(shop, blend((things.ANYTHING, 9), (things.DEVICES, 1)))
    size = size_of(thing)
    heap.drop(thing, (0, 0), shop.rng.normal(0, 0.8))
    return Layout(size[:2] / 2, (size.max() * 0.9, size.max() * 1.6), (15, 75), 0, 0)


def furnished(shop: Workshop, heap: Heap) -> Layout:
    """One large thing in the middle, alone or among small ones."""
    thing = make(shop, blend((things.FURNISHINGS, 5), (things.DEVICES, 1)))
    side = size_of(thing).max()
    heap.drop(thing, (0, 0), shop.rng.normal(0, 0.9), tilts=False)
    _scatter(shop, heap, things.ANYTHING, pick(shop.rng, [0, 0, 2, 6]), half := np.full(2, side))
    return Layout(half * 0.7, (side * 1.15, side * 2.2), (8, 50), robots=0.15, people=0.05)


def empty(shop: Workshop, heap: Heap) -> Layout:
    return Layout(shop.rng.uniform(0.15, 0.4, 2), (0.5, 1.4), (15, 70))


def bare(shop: Workshop, heap: Heap) -> Layout:
    """An empty table that nobody is at, from near and far."""
    return Layout(shop.rng.uniform(0.15, 0.5, 2), (0.3, 1.2), (25, 80), robots=0, people=0)


Arranger = Callable[[Workshop, Heap], Layout]
SHARES: dict[Arranger, float] = {
    spread: 32,
    workspace: 22,
    pile: 13,
    stacks: 16,
    basin: 7,
    close_up: 7,
    empty: 3,
}
CROWDED: dict[Arranger, float] = {workspace: 20, pile: 28, stacks: 42, basin: 10}
"""More of what is hardest to learn."""
