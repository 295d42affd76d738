"""An executor in which no service holds up the camera."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException

THREADS = 4
"""One for each callback group but the camera's: the node's own, two of services, and the bank's."""


class CameraFirstExecutor:
    """Runs the callbacks of `node.camera_group` itself, and hands all others to other threads.

    rclpy's MultiThreadedExecutor would hand over every frame too, which costs each a delay.
    """

    def __init__(self, node: Any) -> None:
        self._node, self._executor = node, SingleThreadedExecutor()
        self._executor.add_node(node)
        self._pool = ThreadPoolExecutor(THREADS, "service")

    def spin_once(self) -> None:
        try:
            handler, entity, _ = self._executor.wait_for_ready_callbacks()
        except TimeoutException:
            return
        if getattr(entity, "callback_group", None) is self._node.camera_group:
            self._run(handler)
        else:
            self._pool.submit(self._run, handler)

    def shutdown(self) -> None:
        """Let the calls that have begun finish."""
        self._pool.shutdown(cancel_futures=True)

    def _run(self, handler: Any) -> None:
        handler()
        if error := handler.exception():  # as when a service's client has gone before its answer
            self._node.get_logger().error(repr(error), throttle_duration_sec=5)
