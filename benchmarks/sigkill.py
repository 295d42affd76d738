"""Kill the real node in the middle of registrations: `python benchmarks/sigkill.py [ROUNDS]`."""

import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from afford_ros import samples, srv
from afford_ros.bank.summary import entries
from afford_ros.ros.convert import to_image
from afford_ros.testing.rig import open_rig

Acknowledged = dict[int, tuple[str, ...]]


def one_round(path: Path, number: int) -> tuple[Acknowledged, bool]:
    """What the node acknowledged, and whether it died inside a write."""
    kind, journal = srv.RegisterAffordance, path.with_name(f"{path.name}-journal")
    with open_rig() as rig:
        node = rig.start(explored=path)
        image = to_image(rig.header(), samples.object_pictures()["mug"])
        first = rig.call(kind, "register_affordance", labels=["first"], image=image)
        assert first.success, first.message
        client = rig.client(kind, "register_affordance")
        names = [f"label{(8 * number + n) % 500}" for n in range(8)]
        calls = {client.call_async(kind.Request(labels=[n], image=image)): n for n in names}
        # Odd rounds strike at a random time. Even ones then wait for the journal to be written.
        deadline = time.monotonic() + random.Random(number).uniform(0, 0.1)
        while time.monotonic() < deadline:
            rig.spin(0.001)
        while number % 2 == 0 and not journal.exists() and time.monotonic() < deadline + 0.05:
            pass
        node.stop(signal.SIGKILL)
        for _ in range(10):
            rig.spin(0.005)
    replies = [(call.result(), name) for call, name in calls.items() if call.done()]
    done = {
        reply.example_id: (name,) for reply, name in [(first, "first"), *replies] if reply.success
    }
    return dict(done), journal.exists()


def main(rounds: int, path: Path) -> None:
    acknowledged: Acknowledged = {}
    inside = 0
    for number in range(rounds):
        new, in_write = one_round(path, number)
        acknowledged, inside = acknowledged | new, inside + in_write
        if (
            lost := acknowledged.items()
            - {row["id"]: row["labels"] for row in entries(path)}.items()
        ):
            sys.exit(f"round {number}: lost {lost}")
    print(f"{rounds} kills, {inside} leaving a journal: acknowledged {len(acknowledged)}, lost 0")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, Path(folder, "explored.bank"))
