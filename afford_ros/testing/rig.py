"""A real labeler node in its own process, and a camera and client that talk to it over DDS.

The demo, live replay, benchmarks and tests use it. It stays on this computer, in a domain of its
own, and registers into a temporary file.
"""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import rclpy
import yaml
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Header

from afford_ros import msg
from afford_ros.errors import AffordError
from afford_ros.io.files import shared_file
from afford_ros.io.messages import stamp_ns

_Result = TypeVar("_Result")
TIMEOUT = 60.0
DOMAINS = range(20, 100)
DISCOVERY = 0.3
"""Seconds for the node to find us, once we have found it. Until then, messages can be lost."""


class NodeProcess:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        self.stopped = False

    def log(self) -> str:
        return self._log.read_text()

    def stop(self, how: signal.Signals = signal.SIGINT) -> int:
        self.stopped = True
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()


class Rig:
    def __init__(self, node: Any, executor: Any, domain: int, folder: Path) -> None:
        self.node, self._executor, self.folder = node, executor, folder
        self.environment = os.environ | {"ROS_DOMAIN_ID": str(domain), "ROS_HOME": str(folder)}
        # Only the camera needs a large segment, and a killed node would leave its own behind.
        for name in "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE":
            self.environment.pop(name, None)
        self.processes: list[NodeProcess] = []
        self._publishers: dict[str, Any] = {}
        self._clients: dict[str, Any] = {}
        self._arrays: deque[Any] | None = None

    def start(self, *ros_arguments: str, **parameters: object) -> NodeProcess:
        """Start a labeler without waiting for it."""
        file = self.folder / f"parameters-{len(self.processes)}.yaml"
        values = {name: str(v) if isinstance(v, Path) else v for name, v in parameters.items()}
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"explored": ""} | values}}))
        node = [sys.executable, "-m", "afford_ros.ros.main"]
        return self.run([*node, "--ros-args", "--params-file", str(file), *ros_arguments])

    def run(self, command: Sequence[str]) -> NodeProcess:
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(NodeProcess(command, self.environment, log))
        return self.processes[-1]

    def spin(self, seconds: float) -> None:
        """Handle at most one event."""
        self._executor.spin_once(timeout_sec=max(seconds, 0))

    def wait(
        self, condition: Callable[[], _Result | None], what: str, seconds: float = TIMEOUT
    ) -> _Result:
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            for node in self.processes:
                if not node.stopped and node.process.poll() is not None:
                    raise AffordError(f"the node ended while we waited for {what}:\n{node.log()}")
            if time.monotonic() > deadline:
                logs = "".join(node.log() for node in self.processes)
                raise AffordError(f"waited {seconds:g} seconds in vain for {what}\n{logs}")
            self.spin(0.02)
        return result

    def listen(
        self, kind: Any, topic: str, callback: Callable[[Any], None] | None = None
    ) -> list[Any]:
        """A list that fills with the topic's messages, once its publisher is there.

        With a `callback`, they go to that instead.
        """
        received: list[Any] = []
        deliver = callback or received.append
        # rclpy inspects a callback's signature, which a built-in method may lack.
        self.node.create_subscription(kind, topic, lambda message: deliver(message), 100)
        self.wait(lambda: self.node.count_publishers(topic), f"a publisher of {topic}")
        return received

    def publisher(self, kind: Any, topic: str) -> Any:
        """A reliable publisher that has been heard."""
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, 5)
        publisher = self._publishers[topic]
        if not publisher.get_subscription_count():
            self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
        return publisher

    def header(self) -> Header:
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")

    def show(self, image: Any, topic: str = "image_raw", **others: Any) -> Any:
        """Publish a frame, after the `others` by topic, until its AffordanceArray comes back."""
        if self._arrays is None:
            self._arrays = deque(maxlen=100)
            self.listen(msg.AffordanceArray, "affordances", self._arrays.append)
        arrays, next_time = self._arrays, 0.0
        arrays.clear()

        def answer() -> Any:
            nonlocal next_time
            # Discovery completes at different times on the two sides, so a first frame can be lost.
            if time.monotonic() > next_time:
                for name, message in (*others.items(), (topic, image)):
                    self.publisher(type(message), name).publish(message)
                next_time = time.monotonic() + 1
            return next((array for array in arrays if stamp_ns(array) == stamp_ns(image)), None)

        return self.wait(answer, "the frame's affordances")

    def client(self, kind: Any, service: str) -> Any:
        if service not in self._clients:
            self._clients[service] = client = self.node.create_client(kind, service)
            self.wait(client.service_is_ready, f"the service {service}")
            time.sleep(DISCOVERY)
        return self._clients[service]

    def call(self, kind: Any, service: str, **fields: object) -> Any:
        future = self.client(kind, service).call_async(kind.Request(**fields))
        self.wait(future.done, f"an answer from {service}")
        return future.result()


def _claim_domain(claim: socket.socket) -> int:
    """A random domain that no other rig on this computer has, for as long as `claim` is open."""
    for domain in secrets.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        with suppress(OSError):
            claim.bind(f"\0afford_ros domain {domain}")
            return domain
    raise AffordError(f"all {len(DOMAINS)} ROS domains for demos and replays are in use")


@contextmanager
def open_rig() -> Iterator[Rig]:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":  # which knows only the older variable
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for far_reaching in "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER":
        os.environ.pop(far_reaching, None)
    # As a well set-up camera does. Fast DDS renamed the variable in version 3, which Kilted has.
    older = os.environ.get("ROS_DISTRO") in ("humble", "jazzy")
    profile = str(shared_file("config/fastdds_large_images.xml"))
    os.environ.setdefault(f"FAST{'RTPS' if older else 'DDS'}_DEFAULT_PROFILES_FILE", profile)
    with ExitStack() as stack:
        domain = _claim_domain(stack.enter_context(socket.socket(socket.AF_UNIX)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="afford-")))
        context = Context()
        context.init(args=[], domain_id=domain)
        stack.callback(context.shutdown)
        node = rclpy.create_node("rig", context=context)
        stack.callback(node.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        rig = Rig(node, executor, domain, folder)
        try:
            yield rig
        finally:
            for process in rig.processes:
                process.stop()
