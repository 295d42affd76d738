"""The light in a room."""

from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Floats, Pixels
from finder.render.geometry import TURN, Random, Y, aim, heading, pick

SHADOW_DEPTH = 3.0


@dataclass(frozen=True, eq=False)
class Lights:
    """A lamp that casts shadows, a fill light that casts none, and light from all around."""

    lamp: Floats
    lamp_colour: Floats
    fill: Floats
    fill_colour: Floats
    ambient: Floats
    ground: Floats
    """The table's colour in linear light."""
    room: Pixels
    """What shiny things reflect."""
    penumbra: float
    radius: float
    """Of the area with shadows."""

    def matrix(self) -> Floats:
        """From the world to the shadow map's clip space."""
        scale = np.diag([1 / self.radius, 1 / self.radius, -1 / SHADOW_DEPTH, 1])
        return scale @ np.linalg.inv(aim(np.zeros(3), self.lamp, Y))


def random_lights(rng: Random, table_colour: Floats, room: Pixels, radius: float) -> Lights:
    def tint(strength: float) -> Floats:
        return strength * (1 + rng.normal(0, 0.09) * np.array([1, 0, -1.2]))

    harshness = rng.uniform(0.15, 0.85)
    return Lights(
        lamp=heading(rng.uniform(0, TURN), rng.uniform(0.55, 1.45)) * rng.uniform(0.9, 2.6),
        lamp_colour=tint(harshness),
        fill=heading(rng.uniform(0, TURN), rng.uniform(0.15, 1)),
        fill_colour=tint(rng.uniform(0.05, 0.45)),
        ambient=tint(0.8 * (1 - harshness) + 0.05),
        ground=table_colour**2.2,
        room=room,
        penumbra=pick(rng, [0.004, 0.01, 0.018, 0.03]) * min(1, radius / 0.6),
        radius=radius,
    )
