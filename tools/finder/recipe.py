"""How much of what the finder is trained on. A group is a folder of scenes."""

from afford_ros.learning.finder.loss import WEIGHTS
from afford_ros.learning.finder.trainer import Schedule
from finder.render import layouts

RENDERS: dict[str, tuple[range, dict[layouts.Arranger, float]]] = {
    "renders": (range(2000), layouts.SHARES),
    "crowded": (range(2000, 3200), layouts.CROWDED),
    "furnished": (range(3200, 3400), {layouts.furnished: 1.0}),
    "crossed": (range(3400, 4200), {layouts.crossed: 1.0}),
    "bare": (range(4200, 4420), {layouts.bare: 1.0}),
}
"""Seeds, of two views each, and the shares of the layouts."""
VARIANTS = {"robots": 3, "people": 1, "clutter": 1, "close-ups": 1}
"""Of each photo."""
_FIRST = dict.fromkeys(("renders", "crowded", "furnished", "collages", "empty", "variants"), 1)
_FIRST |= dict.fromkeys(VARIANTS, 1)
_HARD = ("crowded", "crossed", "bare", "flats", "empty", *VARIANTS)
_LATER = _FIRST | dict.fromkeys(_HARD, 2)
STAGES = [
    (Schedule(3000, final_rate=2e-3, token_mixing=0, weights=WEIGHTS | {"rivals": 0}), _FIRST),
    (Schedule(3000, 1.5e-3, final_rate=1e-3, seed=1), _FIRST | {"crowded": 2}),
    (Schedule(3500, 1.2e-3, final_rate=1e-3, seed=2), _LATER),
    (Schedule(5400, 9e-4, camouflaged=0.5, seed=3), _LATER),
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
