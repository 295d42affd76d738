"""What a region of a frame can be. Robots and people are obstacles, and are called bodies."""

KINDS = OBJECT, ROBOT, PERSON = "object", "robot", "person"
