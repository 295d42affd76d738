"""Drawing with OpenGL, which needs no display and no GPU."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import cv2
import moderngl
import numpy as np

from afford_ros.arrays import Bools, Floats, Pixels
from finder.render import shaders
from finder.render.camera import FAR, Camera
from finder.render.geometry import Part
from finder.render.lights import Lights

SHADOW_SIDE = 640
SUPERSAMPLING = 1.5
"""On a CPU, this smooths edges at less cost than multisampling."""
HEADROOM = 2.0
"""The brightest light that the colour buffer holds."""
WHITE = np.full((1, 1, 3), 255, np.uint8)


@dataclass(frozen=True, eq=False)
class Layers:
    light: Floats
    """The square root of linear light, multiplied by `cover`."""
    cover: Floats
    ids: Pixels
    depth: Floats
    clear: Bools
    """Where the nearest surface is translucent."""


class Rasteriser:
    def __init__(self) -> None:
        settings: dict[str, Any] = {"backend": "egl"}
        gl: Any = moderngl.create_context(standalone=True, **settings)
        self._gl = gl
        gl.enable(moderngl.DEPTH_TEST)
        gl.blend_func = (gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
        self._shadow = gl.program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._truth = gl.program(shaders.TRUTH_VERTEX, shaders.TRUTH_FRAGMENT)
        self._colour = gl.program(shaders.VERTEX, shaders.COLOUR_FRAGMENT)
        _set(self._colour, paint=0, room=1, depths=2, shadow=3, headroom=HEADROOM)
        _set(self._colour, supersampling=SUPERSAMPLING)
        self._owned = ExitStack()

    def draw(self, parts: Sequence[tuple[int, Part]], camera: Camera, lights: Lights) -> Layers:
        """Draw parts, each with its id. It is fastest with the nearest ones first."""
        parts = sorted(parts, key=lambda entry: entry[1].material.opacity < 1)
        with self._owned:
            vertices, faces = self._upload(parts)

            def mesh(program: moderngl.Program, *layout: str) -> moderngl.VertexArray:
                return self._own(self._gl.vertex_array(program, [(vertices, *layout)], faces))

            solid = sum(part.faces.size for _, part in parts if part.material.opacity > 0.4)
            self._cast_shadows(mesh(self._shadow, "3f 28x", "in_point"), solid, lights)
            truth = self._draw_truth(mesh(self._truth, "3f 20x 2f", "in_point", "in_tag"), camera)
            coloured = mesh(self._colour, "3f 3f 2f 8x", "in_point", "in_normal", "in_uv")
            rgba = self._draw_colour(coloured, [part for _, part in parts], camera, lights)
        return Layers(
            light=rgba[..., :3] * np.float32(HEADROOM**0.5 / 255),
            cover=rgba[..., 3:] / np.float32(255),
            ids=truth[..., 1].astype(np.uint8),
            depth=truth[..., 0] * truth[..., 3],
            clear=truth[..., 2] > 0,
        )

    def _own(self, resource: Any) -> Any:
        self._owned.callback(resource.release)
        return resource

    def _upload(self, parts: Sequence[tuple[int, Part]]) -> tuple[moderngl.Buffer, moderngl.Buffer]:
        starts = np.cumsum([0, *(len(part.points) for _, part in parts)])
        vertices, faces = np.empty((starts[-1], 10), np.float32), []
        for start, (identity, part) in zip(starts, parts, strict=False):
            rows = vertices[start : start + len(part.points)]
            rows[:, :3], rows[:, 3:6], rows[:, 6:8] = part.points, part.normals, part.uv
            rows[:, 8:] = identity, part.material.opacity < 1
            faces.append(part.faces + start)
        vertices[:, 3:6] /= np.linalg.norm(vertices[:, 3:6], axis=1, keepdims=True) + 1e-20
        indices = np.vstack(faces).astype(np.uint32)
        return self._own(self._gl.buffer(vertices)), self._own(self._gl.buffer(indices))

    def _texture(self, picture: Pixels) -> moderngl.Texture:
        texture = self._own(
            self._gl.texture(picture.shape[1::-1], 3, np.ascontiguousarray(picture))
        )
        texture.build_mipmaps()
        texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        return texture

    def _cast_shadows(self, mesh: moderngl.VertexArray, count: int, lights: Lights) -> None:
        depth = self._own(self._gl.depth_texture((SHADOW_SIDE, SHADOW_SIDE)))
        depth.compare_func = ""
        self._begin(None, depth)
        _set(self._shadow, view=lights.matrix())
        mesh.render(vertices=count)
        _sample_exactly(depth, 3)

    def _draw_truth(self, mesh: moderngl.VertexArray, camera: Camera) -> Floats:
        texture = self._own(self._gl.texture(camera.size, 4, dtype="f4"))
        target = self._begin(texture, self._own(self._gl.depth_renderbuffer(camera.size)), FAR)
        _set(self._truth, view=camera.matrix())
        mesh.render()
        _sample_exactly(texture, 2)
        truth = np.frombuffer(target.read(components=4, dtype="f4"), np.float32)
        return truth.reshape(*camera.size[::-1], 4)[::-1]

    def _draw_colour(
        self, mesh: moderngl.VertexArray, parts: list[Part], camera: Camera, lights: Lights
    ) -> Pixels:
        gl = self._gl
        size = (int(camera.size[0] * SUPERSAMPLING), int(camera.size[1] * SUPERSAMPLING))
        pictures = {id(part.material.texture): part.material.texture for part in parts}
        paints = {key: self._texture(WHITE if p is None else p) for key, p in pictures.items()}
        self._texture(lights.room).use(1)
        colour, depth = gl.renderbuffer(size), gl.depth_renderbuffer(size)
        target = self._begin(self._own(colour), self._own(depth))
        _set(self._colour, view=camera.matrix(), eye=camera.position, frame=size)
        _set(self._colour, focal=size[1] / 2 / camera.slope, lamp_view=lights.matrix())
        _set(self._colour, softness=lights.penumbra / lights.radius / 2)
        for name in ("lamp", "lamp_colour", "fill", "fill_colour", "ambient", "ground"):
            _set(self._colour, **{name: getattr(lights, name)})
        first = 0
        for part in parts:
            look = part.material
            if look.opacity < 1:
                gl.enable(moderngl.BLEND)
            paints[id(look.texture)].use(0)
            finish = (look.gloss, look.metal, look.glow)
            _set(self._colour, colour=(*look.colour, look.opacity), finish=finish)
            mesh.render(vertices=part.faces.size, first=first)
            first += part.faces.size
        gl.disable(moderngl.BLEND)
        large = np.frombuffer(target.read(components=4), np.uint8).reshape(*size[::-1], 4)
        return np.asarray(cv2.resize(large, camera.size, interpolation=cv2.INTER_AREA), np.uint8)[
            ::-1
        ]

    def _begin(self, colour: Any, depth: Any, red: float = 0) -> moderngl.Framebuffer:
        target = self._own(self._gl.framebuffer([colour] if colour else [], depth))
        target.use()
        target.clear(red)
        return target


def _set(program: Any, **uniforms: Any) -> None:
    for name, value in uniforms.items():
        if isinstance(value, int):
            program[name].value = value
        else:
            program[name].write(np.asarray(value, np.float32).tobytes(order="F"))


def _sample_exactly(texture: moderngl.Texture, unit: int) -> None:
    texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
    texture.repeat_x = texture.repeat_y = False
    texture.use(unit)
