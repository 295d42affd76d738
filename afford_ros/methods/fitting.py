"""Choosing a method."""

from afford_ros.config import Settings
from afford_ros.methods.base import Examples, Method
from afford_ros.methods.calibration import Calibration, calibrate
from afford_ros.methods.gate import Gate
from afford_ros.methods.mcm import Mcm
from afford_ros.methods.paper import PaperMcm
from afford_ros.methods.space import FeatureSpace
from afford_ros.methods.spm import Spm


def fit_method(
    examples: Examples,
    space: FeatureSpace,
    settings: Settings,
    calibration: Calibration | None = None,
) -> Method:
    """Prepare `settings.method` for a bank's examples. Without a `calibration`, one is computed."""
    if settings.method == "mcm-paper":
        return PaperMcm(examples, settings.neighbours, settings.threshold or None)
    if settings.method == "spm":
        return Spm(examples, settings.dimensions, settings.threshold or None)
    calibration = calibration or calibrate(
        examples, space.origin, space.thresholds.duplicate, settings.mcm
    )
    gate = Gate(space, examples, calibration.voters, settings.gate)
    return Mcm(examples, calibration, gate, settings.mcm)
