"""Talking to a running node."""

import time

from afford_ros.srv import RegisterAffordance
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from afford_ros.ros.convert import to_image


def labels(array):
    return [{one.label for one in found.affordances} for found in array.objects]


def show(rig, rgb):
    return rig.show(to_image(rig.header(), rgb))


def register(rig, **fields):
    return rig.call(RegisterAffordance, "register_affordance", **fields)


def set_parameter(rig, name, value):
    change = Parameter(name, value=value).to_parameter_msg()
    return rig.call(SetParameters, "labeler/set_parameters", parameters=[change]).results[0]


def diagnosed(rig, holds):
    """The first status from now on for which `holds(message, values)`."""
    arrays = rig.listen(DiagnosticArray, "/diagnostics")

    def found():
        for status in (array.status[0] for array in arrays):
            values = {pair.key: pair.value for pair in status.values}
            if holds(status.message, values):
                return values
        return None

    return rig.wait(found, "a diagnosis", 20)


def pump(rig, publisher, make, arrays):
    """Publish until something comes back."""
    arrays.clear()
    rig.wait(lambda: publisher.publish(make()) or time.sleep(0.03) or arrays, "an answer")
    return arrays[-1]
