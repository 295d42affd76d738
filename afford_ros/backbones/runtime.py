"""ONNX Runtime sessions that share the computer, on the device that was asked for."""

import ctypes
import logging
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import onnxruntime as ort

from afford_ros.config import DEVICES
from afford_ros.errors import AffordError
from afford_ros.io.files import cache_folder

_PROVIDERS = {
    "cpu": ("CPUExecutionProvider", "onnxruntime"),
    "cuda": ("CUDAExecutionProvider", "onnxruntime-gpu[cuda,cudnn]"),
    "tensorrt": ("TensorrtExecutionProvider", "onnxruntime-gpu[cuda,cudnn] and TensorRT"),
    "openvino": ("OpenVINOExecutionProvider", "onnxruntime-openvino"),
}
"""Each device's provider, and what to install for it."""
MAX_THREADS = 4
_log = logging.getLogger(__name__)

# For a program that imported ONNX Runtime before this package could set the variable.
if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
    ort.disable_telemetry_events()


def open_session(
    model_for: Callable[[str], bytes | Path], device: str
) -> tuple[ort.InferenceSession, str]:
    """Open `model_for(device)`, and return the session with the device that it got."""
    if device not in DEVICES:
        raise AffordError(f"device is {device!r}; it must be one of {', '.join(DEVICES)}")
    chosen = "cuda" if device == "auto" else device
    try:
        return _open(model_for, chosen), chosen
    except _Unavailable as missing:
        if device != "auto":
            raise AffordError(f"device is {device!r}, but {missing}") from None
        _log.info("using the CPU: %s", missing)
    return _open(model_for, "cpu"), "cpu"


class _Unavailable(Exception):
    pass


def _open(model_for: Callable[[str], bytes | Path], device: str) -> ort.InferenceSession:
    provider, package = _PROVIDERS[device]
    if provider not in ort.get_available_providers():
        raise _Unavailable(f"this ONNX Runtime has no {provider}; it needs {package}")
    if device in ("cuda", "tensorrt"):
        _load_cuda()
    options = ort.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = min(len(os.sched_getaffinity(0)), MAX_THREADS)
    # Spinning threads starve the rest of a robot, and each other as soon as a core is taken.
    # Where ONNX Runtime can limit it, a moment's spin bridges the gap between two operators.
    limited = tuple(map(int, ort.__version__.split(".")[:2])) >= (1, 32)
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(limited)))
    options.add_session_config_entry("session.intra_op.spin_duration_us", "20")
    options.enable_mem_pattern = False  # it would keep a buffer for every shape of crop
    engines = {
        "trt_fp16_enable": True,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(cache_folder()),
    }
    providers = (
        [(provider, engines), "CUDAExecutionProvider"] if device == "tensorrt" else [provider]
    )
    with redirect_stdout(sys.stderr):  # where it prints why a provider failed
        session = ort.InferenceSession(model_for(device), options, providers=providers)
    if provider not in session.get_providers():
        raise _Unavailable(f"the libraries of {provider} did not load; it needs {package}")
    return session


def _load_cuda() -> None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise _Unavailable("no NVIDIA driver is installed (libcuda.so.1 is missing)") from None
    if status := driver.cuInit(0):
        raise _Unavailable(f"the NVIDIA driver offers no GPU (cuInit returned {status})")
    with redirect_stdout(sys.stderr):
        ort.preload_dlls()
