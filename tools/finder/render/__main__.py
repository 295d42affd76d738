"""Render the scenes of a range of seeds."""

import argparse
from pathlib import Path

import cv2

from finder.render import render_scenes

parser = argparse.ArgumentParser(prog="python -m finder.render", description=__doc__)
parser.add_argument("sources", type=Path, help="the folder for the listed meshes and photos")
parser.add_argument("out", type=Path)
parser.add_argument("start", type=int, help="the first seed")
parser.add_argument("stop", type=int, help="the seed after the last")
arguments = parser.parse_args()
cv2.setNumThreads(1)
render_scenes(arguments.sources, arguments.out, range(arguments.start, arguments.stop))
