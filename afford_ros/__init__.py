"""What can be done with the objects in a camera image."""

import os
from importlib import import_module
from pkgutil import extend_path
from typing import Any

# These libraries report to their makers unless told not to, and read that as they are imported.
# Every entry point passes through here first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # also hf-xet's

# A source checkout finds the generated msg/ and srv/ in the installed copy.
__path__ = extend_path(__path__, __name__)

# Imported on first use, so that a subscriber's `import afford_ros.msg` needs none of our libraries.
_HOMES = {
    "AffordError": "errors",
    "Camera": "scene.camera",
    "Labeler": "labeler",
    "Stream": "tracking.stream",
    "curvature_angle": "methods.curvature",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
