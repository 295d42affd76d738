"""The settings as ROS parameters. `reference` writes docs/node.md's table."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from afford_ros.config import PARAMETERS, Settings
from afford_ros.errors import AffordError


def declare(node: Node) -> None:
    """Raises for a value at start that is misspelled or breaks its rule."""
    overrides = {name: given.value for name, given in node._parameter_overrides.items()}
    _check_spelling(node, overrides)
    _checked({name: value for name, value in overrides.items() if name in PARAMETERS})
    for name, parameter in PARAMETERS.items():
        # The types are checked by the settings and not by rclpy, which would refuse 1 for 1.0.
        descriptor = ParameterDescriptor(
            description=parameter.description,
            additional_constraints=parameter.rule,
            read_only=not parameter.live,
            dynamic_typing=True,
        )
        if parameter.bounds:
            low, high = map(type(parameter.default), parameter.bounds)
            if isinstance(low, int):
                descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
            else:
                descriptor.floating_point_range = [
                    FloatingPointRange(from_value=low, to_value=high)
                ]
        node.declare_parameter(name, parameter.default, descriptor)


def read(node: Node, changes: Mapping[str, object]) -> dict[str, object]:
    """Every parameter's checked value, as it would be after `changes`."""
    values = {name: changes.get(name, node.get_parameter(name).value) for name in PARAMETERS}
    settings = _checked(values)
    return {name: getattr(settings, name) for name in PARAMETERS}


def _checked(values: Mapping[str, object]) -> Settings:
    try:
        plain = {
            name: PARAMETERS[name].checked(name, value.strip() if isinstance(value, str) else value)
            for name, value in values.items()
        }
        return Settings(**plain)
    except AffordError as error:
        raise AffordError(f"the parameter {error}") from None


def _check_spelling(node: Node, overrides: Mapping[str, object]) -> None:
    """ROS ignores a parameter that nobody declares. A file under /** may hold other nodes' too."""
    for given in overrides.keys() - PARAMETERS.keys():
        if given.strip().lower() in PARAMETERS:
            raise AffordError(f"the parameter {given!r} must be spelled {given.strip().lower()}")
        if meant := difflib.get_close_matches(given, PARAMETERS, 1, 0.85):
            node.get_logger().warning(f"ignoring the parameter {given!r}; did you mean {meant[0]}?")


def default_explored(namespace: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "afford_ros" / namespace.strip("/") / "explored.bank"


def reference() -> str:
    """A Markdown table."""
    rows = [
        f"| `{name}` | `{one.default!r}` | {one.rule} | {'yes' if one.live else 'no'} | "
        f"{one.description} |"
        for name, one in PARAMETERS.items()
    ]
    head = ["| Name | Default | Must be | Set while running | Meaning |", "|---|---|---|---|---|"]
    return "\n".join([*head, *rows])
