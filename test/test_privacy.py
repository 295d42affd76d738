"""No library reports to its maker."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from afford_ros import samples

VARIABLES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
AT_IMPORT = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub"):
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), os.environ.get("HF_HUB_DISABLE_TELEMETRY"))
        sys.stdout.flush()
        os._exit(0)  # before the library has run

sys.addaudithook(watch)
"""


def environment(**values):
    return {name: value for name, value in os.environ.items() if name not in VARIABLES} | values


@pytest.mark.parametrize(
    "entry",
    [
        "from afford_ros import Labeler",
        "from afford_ros import Stream",
        "import afford_ros.methods.scan",
        "from afford_ros.ros.main import main; main()",
        "from afford_ros.cli import main; sys.argv[1:] = ['download']; main()",
    ],
)
def test_telemetry_is_off_before_a_library_is_imported(entry):
    command = [sys.executable, "-c", AT_IMPORT + entry]
    assert subprocess.check_output(command, env=environment(), text=True) == "1 1\n"


def test_the_users_own_choice_stands():
    command = [sys.executable, "-c", AT_IMPORT + "from afford_ros import Labeler"]
    chosen = environment(ORT_DISABLE_TELEMETRY="0")
    assert subprocess.check_output(command, env=chosen, text=True) == "0 1\n"


def test_onnx_runtime_keeps_no_device_id(tmp_path, backbone):
    """It runs without a network, so that nothing could leave even if this failed."""
    if subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode:
        pytest.skip("network namespaces can't be made here")
    afford = Path(sys.executable).with_name("afford")
    command = ["unshare", "-n", afford, "label", samples.scene_frames()[0][0]]
    subprocess.run(command, env=environment(XDG_CACHE_HOME=str(tmp_path)), check=True)
    assert not list(tmp_path.rglob("deviceid"))
