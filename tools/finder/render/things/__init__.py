"""The objects on the table: how often each kind occurs, and how it may rest."""

from collections.abc import Callable

import numpy as np

from finder.render.geometry import QUARTER, Thing, X, Y, centred, moved, pick, turn, weighted
from finder.render.materials import Workshop
from finder.render.things import furnishings, kitchen, office, packages, tools, toys

Maker = Callable[[Workshop], Thing]
Mix = dict[Maker, float]

THIN: Mix = {
    tools.pen: 4,
    tools.spoon: 2.5,
    tools.fork: 2.5,
    tools.knife: 2,
    tools.spatula: 0.7,
    tools.scissors: 1,
    tools.pliers: 0.8,
    tools.screwdriver: 1,
}
PACKAGES: Mix = {packages.printed_box: 6, packages.book: 3, packages.can: 4, packages.carton: 2}
CONTAINERS: Mix = {kitchen.bowl: 3, kitchen.plate: 2.5, kitchen.pot: 2.5, kitchen.tray: 1.2}
SMALL: Mix = {kitchen.fruit: 4, toys.block: 2, toys.ball: 0.7, toys.sponge: 0.7, toys.plush: 1.2}
DEVICES: Mix = {office.keyboard: 1.3, office.laptop: 1, office.monitor: 0.7}
FURNISHINGS: Mix = {
    furnishings.desk_lamp: 4,
    furnishings.headphones: 1,
    furnishings.drawers: 1,
    furnishings.printer: 1,
}
OTHERS: Mix = {
    toys.scan: 13,
    toys.cloth: 2,
    toys.oddity: 2,
    kitchen.cup: 3,
    kitchen.mug: 2.5,
    kitchen.lid: 0.7,
    packages.bottle: 3,
    packages.bag: 1.2,
    packages.roll: 0.7,
    office.mouse: 1.2,
    office.gadget: 1.5,
    office.stapler: 1,
}
TOPPLING: Mix = {
    packages.printed_box: 0.55,
    packages.carton: 0.25,
    packages.can: 0.3,
    packages.bottle: 0.25,
    packages.book: 0.08,
    kitchen.cup: 0.15,
    kitchen.mug: 0.15,
    toys.scan: 0.2,
    toys.oddity: 0.3,
}
"""The share of each kind that is not as its maker left it."""


def blend(*mixes: tuple[Mix, float]) -> Mix:
    """A mix that draws from each of the given ones in proportion to its number."""
    blended: Mix = {}
    for mix, share in mixes:
        for maker, weight in mix.items():
            blended[maker] = blended.get(maker, 0) + share * weight / sum(mix.values())
    return blended


ANYTHING = blend((THIN, 15), (PACKAGES, 17), (CONTAINERS, 13), (SMALL, 13), (OTHERS, 42))


def make(shop: Workshop, mix: Mix) -> Thing:
    """A random thing in a resting pose, centred on the origin."""
    maker = weighted(shop.rng, mix)
    thing = maker(shop)
    if shop.chance(TOPPLING.get(maker, 0)):
        thing = moved(thing, turn(pick(shop.rng, [X, X, -X, Y]), QUARTER))
    elif maker in (kitchen.bowl, kitchen.cup) and shop.chance(0.06):
        thing = moved(thing, turn(X, np.pi))
    return centred(thing)
