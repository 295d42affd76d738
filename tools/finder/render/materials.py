"""Random materials for the things of one scene."""

from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Floats
from finder.render import prints, textures
from finder.render.geometry import Material, Random, weighted
from finder.render.stock import Stock

CAMOUFLAGE = 0.1
"""The share of colours that are close to the table's."""


@dataclass(frozen=True, eq=False)
class Workshop:
    """What the maker of a thing has at hand."""

    rng: Random
    stock: Stock
    table_colour: Floats

    def between(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def colour(self) -> Floats:
        if self.chance(CAMOUFLAGE):
            return (self.table_colour * self.between(0.8, 1.2) + self.rng.normal(0, 0.03, 3)).clip(
                0, 1
            )
        return textures.any_colour(self.rng)

    def plastic(self) -> Material:
        return Material(self.colour(), gloss=self.between(0.1, 0.9))

    def black(self) -> Material:
        return Material(textures.dark(self.rng), gloss=self.between(0.1, 0.7))

    def china(self) -> Material:
        return Material(textures.pale(self.rng), gloss=self.between(0.5, 1))

    def steel(self) -> Material:
        tint = (1, 0.8, 0.55) if self.chance(0.08) else (1, 1, 1)
        return Material(np.multiply(tint, self.between(0.6, 0.95)), None, self.between(0.4, 1), 1)

    def glass(self) -> Material:
        colour = textures.vivid(self.rng) if self.chance(0.35) else textures.pale(self.rng)
        return Material(colour, gloss=0.95, opacity=self.between(0.08, 0.6))

    def wood(self) -> Material:
        return Material(texture=textures.pixels(textures.wood(self.rng)[::2, ::2]), gloss=0.2)

    def cloth(self) -> Material:
        return Material(texture=textures.pixels(textures.fabric(self.rng)[::2, ::2]), gloss=0)

    def label(self) -> Material:
        return Material(texture=prints.label(self.rng, self.stock), gloss=self.between(0.2, 0.9))

    def casing(self) -> Material:
        """The shell of an appliance."""
        return weighted(
            self.rng, {self.black: 6, self.china: 1.5, self.steel: 1, self.plastic: 1}
        )()

    def tableware(self) -> Material:
        kinds = {self.plastic: 5, self.china: 2.5, self.steel: 1.3, self.glass: 1, self.label: 1}
        return weighted(self.rng, kinds)()
