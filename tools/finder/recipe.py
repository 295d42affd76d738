"""How much of what the finder is trained on. A group is a folder of scenes."""

from afford_ros.learning.finder.trainer import Schedule
from finder.render import layouts

RENDERS: dict[str, tuple[range, dict[layouts.Arranger, float]]] = {
    "renders": (range(2000), layouts.SHARES),
    "crowded": (range(2000, 3200), layouts.CROWDED),
    "furnished": (range(3200, 3400), {layouts.furnished: 1.0}),
}
"""Seeds, of two views each, and the shares of the layouts."""
VARIANTS = {"robots": 3, "people": 1, "clutter": 1, "close-ups": 1}
"""Of each photo."""
_EVERYTHING = (*RENDERS, *VARIANTS, "variants", "collages", "empty")
STAGES = [
    (Schedule(5000, final_rate=2e-3), dict.fromkeys(_EVERYTHING, 1)),
]
"""Each stage's schedule, and how often it lists each group."""
CROPPED = {
    "robots": 1,
    "people": 1,
    "clutter": 1,
    "close-ups": 1,
    "empty": 2,
    "renders": 10,
    "furnished": 2,
}
"""The classifier of kinds gets crops of one in so many of a group's scenes."""
