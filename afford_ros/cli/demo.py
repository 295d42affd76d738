"""afford demo"""

from pathlib import Path
from typing import Annotated

from afford_ros.cli import common
from afford_ros.io.files import refuse_overwriting


def demo(
    output: Annotated[
        Path,
        common.file_option("--output", "-o", help="Where to save the overlay. Default: demo.png."),
    ] = Path("demo.png"),
    json: common.Json = False,
) -> None:
    """Play a built-in scene to the real node over ROS 2 topics, and teach it an affordance."""
    from afford_ros import samples
    from afford_ros.backbones.weights import find_weights
    from afford_ros.io.images import save_rgb
    from afford_ros.testing.demo import NEW_LABEL, play

    weights = find_weights()  # here, where the progress bar can be seen
    refuse_overwriting([weights, *samples.SCENE.iterdir()], [output])
    common.note("Starting the labeler node and playing rendered RGB-D frames to it...")
    run = play()
    save_rgb(output, run.overlay)
    if json:
        before, after = (
            [found.to_json() for found in objects] for objects in (run.before, run.after)
        )
        common.say_json(
            {"before": before, "registered": run.reply, "after": after, "overlay": str(output)}
        )
        return
    common.say("\nOn /affordances:")
    common.say_objects(run.before)
    common.say(
        f"\nregister_affordance(labels=[{NEW_LABEL}], object_id={run.object_id}) -> {run.reply}"
    )
    common.say("\nOn /affordances, for the next frame:")
    common.say_objects(run.after)
    common.say(f"\nThe overlay from /affordances/image is in {output}")
