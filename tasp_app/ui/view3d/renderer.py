"""Draws a `Frame` into an image with vispy, on a thread of its own, so that Stop never waits behind drawing.

Every body is drawn by one call, from one buffer, with the poses in a texture.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext

from planner.model.pose import Array, Pose
from planner.model.shapes import Colour, box_corners
from tasp_app.ui.view3d import marks, shaders
from tasp_app.ui.view3d.bodies import Bodies
from tasp_app.ui.view3d.camera import Camera
from tasp_app.ui.view3d.marks import Marks, Vertices

SUN = Camera(azimuth=-1.0, elevation=1.12, distance=1.0).world_tform_camera[:3, :3]
QUICK_POINTS = 20_000
POINT_LIFT = 0.06
"""Points are drawn this much nearer to the eye, so that a grasp inside an object can be seen."""


class NoOpenGL(Exception):
    """The rest of the window works without it."""


@dataclass(frozen=True, eq=False)
class Stain:
    """A quantity on a rectangle, such as ink. `amounts[i, j]`, from 0 to 1, is the cell i along x and j along y."""

    world_tform_centre: Pose
    size: tuple[float, float]
    colour: Colour
    amounts: Array


@dataclass(frozen=True)
class Colours:
    sky: Colour
    ground: Colour
    grid: Colour
    ghost: Colour


@dataclass(frozen=True, eq=False)
class Frame:
    """Arrays are uploaded again only when they are other objects than in the last frame."""

    camera: Camera
    scale: float
    fine: bool
    """Whether the view is at rest, so that there is time to smooth the edges even without a graphics card."""
    colours: Colours
    bodies: Bodies
    table: NDArray[np.float32]
    ghost_table: NDArray[np.float32]
    ghost_parts: tuple[int, ...]
    stains: tuple[Stain, ...]
    marks: Marks
    outlines: Vertices
    points: Vertices


def prepare() -> "Future[Renderer]":
    """Start the drawing thread ahead of the first frame. It lasts as long as the process."""
    thread, surface = _drawing_thread()
    return thread.submit(_renderer, surface)


def render(frame: Frame) -> "Future[QImage]":
    """Call from the window's thread."""
    thread, surface = _drawing_thread()
    return thread.submit(lambda: _renderer(surface).draw(frame))


@cache
def _drawing_thread() -> tuple[ThreadPoolExecutor, QOffscreenSurface]:
    surface = QOffscreenSurface()
    surface.create()
    return ThreadPoolExecutor(1, "drawing"), surface


@cache
def _renderer(surface: QOffscreenSurface) -> "Renderer":
    return Renderer(surface)


class Renderer:
    """Lives on the drawing thread, and serves every view."""

    def __init__(self, surface: QOffscreenSurface) -> None:
        from vispy import gloo

        self._context = QOpenGLContext()
        if not (self._context.create() and self._context.makeCurrent(surface)):
            raise NoOpenGL("The 3D view needs OpenGL 2.1, which this display does not offer.")
        self._gloo, self._canvas = gloo, gloo.context.FakeCanvas()
        self._software = any(word in gloo.gl.glGetParameter(gloo.gl.GL_RENDERER) for word in ("pipe", "Software"))
        self._kept: dict[str, tuple[tuple[Any, ...], Any]] = {}
        self._programs = {
            name: gloo.Program(*getattr(shaders, name))
            for name in ("BODIES", "SHADOWS", "GHOST", "GROUND", "MARKS", "POINTS", "STAIN", "SHRINK")
        }
        self._quad = gloo.VertexBuffer(np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]], np.float32))
        self._shadows = {size: self._target((size, size), "r32f") for size in (1024, 2048)}
        self._cast: dict[int, bytes] = {}
        self._amounts = gloo.Texture2D((1, 1, 1), interpolation="linear")
        self._table, self._ghost_table = (gloo.Texture2D((1, 1, 4), internalformat="rgba32f") for _ in range(2))

    def draw(self, frame: Frame) -> QImage:
        gloo, camera = self._gloo, frame.camera
        width, height = (max(round(side * frame.scale), 1) for side in camera.size)
        large = (frame.fine or not self._software) and frame.scale < 2
        scale = frame.scale * (1 + large)
        shadow_size = 2048 if frame.fine or not self._software else 1024
        sun_tform_world, breadth = _sun(frame.bodies)
        self._table.set_data(frame.table)
        shared = {
            "clip_tform_world": camera.clip_tform_world.T,
            "sun_tform_world": sun_tform_world.T,
            "eye": camera.eye,
            "sun": SUN[:, 2],
            "headlamp": camera.world_tform_camera[:3, :3] @ (-0.35, -0.1, 0.93),
            "shadow_bias": 2.5 * breadth / shadow_size,
            "shadow_size": shadow_size,
            "shadows": self._shadows[shadow_size].color_buffer,
            "table": self._table,
            "scale": scale,
        }
        self._cast_shadows(frame, shared)
        target = self._keep("target", (width, height), lambda: self._target((height, width), "rgba8"))
        canvas = target
        if large:
            canvas = self._keep("large", (width, height), lambda: self._target((2 * height, 2 * width), "rgba8"))
        with canvas:
            gloo.set_viewport(0, 0, *canvas.shape[::-1])
            self._draw_scene(frame, shared, scale)
        with target:
            if large:
                gloo.set_viewport(0, 0, width, height)
                gloo.set_state(depth_test=False, blend=False, cull_face=False)
                sources = {"large": canvas.color_buffer, "corner": self._quad, "clip_tform_quad": np.eye(4)}
                self._run("SHRINK", "triangle_strip", sources)
            pixels = np.ascontiguousarray(gloo.read_pixels((0, 0, width, height)))
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(frame.scale)
        return image

    def _cast_shadows(self, frame: Frame, shared: dict[str, Any]) -> None:
        """Only when something has moved. Walls cast none, so that rooms stay light."""
        bodies, size = frame.bodies, shared["shadow_size"]
        cast = frame.table[~bodies.walls, :3].tobytes() + shared["sun_tform_world"].tobytes()
        if cast == self._cast.get(size):
            return
        self._cast[size] = cast
        with self._shadows[size]:
            self._gloo.set_viewport(0, 0, size, size)
            self._gloo.set_state(depth_test=True, depth_mask=True, blend=False, cull_face=True, depth_func="lequal")
            self._gloo.clear(color=(1, 1, 1, 1), depth=True)
            casters = tuple(np.flatnonzero(~bodies.walls).tolist())
            from_sun = shared | {"clip_tform_world": shared["sun_tform_world"]}
            self._draw_parts("SHADOWS", "casters", bodies, casters, True, from_sun)

    def _draw_scene(self, frame: Frame, shared: dict[str, Any], scale: float) -> None:
        gloo, bodies, colours = self._gloo, frame.bodies, frame.colours
        every = tuple(range(len(bodies.parts)))
        gloo.set_state(depth_test=True, depth_mask=True, blend=False, cull_face=True, depth_func="lequal")
        gloo.clear(color=colours.sky, depth=True)
        self._draw_parts("BODIES", "opaque", bodies, every, True, shared)
        ground, grid = self._keep("floor", (bodies, colours), lambda: _floor(bodies, colours))
        self._draw_marks("GROUND", "ground", "triangles", ground, shared)
        points = frame.points
        if self._software and not frame.fine:
            points = self._keep("thinned", (points,), lambda: thinned(frame.points))
        self._draw_marks("POINTS", "points", "points", points, shared | {"nearer": POINT_LIFT})

        gloo.set_state(blend=True, depth_mask=False, blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"))
        gloo.set_line_width(scale)
        self._draw_marks("MARKS", "grid", "lines", grid, shared | {"nearer": 0.0})
        self._draw_marks("MARKS", "outlines", "lines", frame.outlines, shared | {"nearer": 0.0})
        for stain in frame.stains:
            self._amounts.set_data((stain.amounts.T[..., None].clip(0, 1) * 255).astype(np.uint8))
            centre_tform_quad = np.diag([stain.size[0] / 2, stain.size[1] / 2, 1, 1])
            centre_tform_quad[2, 3] = 0.0008
            clip_tform_quad = frame.camera.clip_tform_world @ stain.world_tform_centre @ centre_tform_quad
            sources = {"amounts": self._amounts, "paint": stain.colour, "clip_tform_quad": clip_tform_quad.T}
            self._run("STAIN", "triangle_strip", sources | {"corner": self._quad})
        self._draw_parts("BODIES", "clear", bodies, every, False, shared)
        gloo.set_line_width(2 * scale)
        self._draw_marks("MARKS", "lines", "lines", frame.marks.lines, shared | {"nearer": 0.03})
        self._draw_marks("MARKS", "triangles", "triangles", frame.marks.triangles, shared | {"nearer": 0.002})
        if frame.ghost_parts:
            self._ghost_table.set_data(frame.ghost_table)
            sources = shared | {"table": self._ghost_table, "ghost": colours.ghost}
            gloo.set_depth_mask(True)
            for seen in (False, True):  # Depth first, so that only the ghost's nearest skin shows.
                gloo.set_color_mask(seen, seen, seen, seen)
                self._draw_parts("GHOST", "ghost", bodies, frame.ghost_parts, None, sources)

    def _draw_parts(
        self,
        program: str,
        key: str,
        bodies: Bodies,
        parts: tuple[int, ...],
        opaque: bool | None,
        sources: dict[str, Any],
    ) -> None:
        faces = self._keep(key + " faces", (bodies, parts), lambda: bodies.faces(parts, opaque))
        if len(faces):
            buffer = self._keep("bodies", (bodies,), lambda: self._gloo.VertexBuffer(bodies.vertices))
            indices = self._keep(key, (faces,), lambda: self._gloo.IndexBuffer(faces))
            self._run(program, "triangles", sources | self._fields(buffer), indices)

    def _draw_marks(self, program: str, key: str, mode: str, vertices: Vertices, sources: dict[str, Any]) -> None:
        if len(vertices):
            buffer = self._keep(key, (vertices,), lambda: self._gloo.VertexBuffer(vertices))
            self._run(program, mode, sources | self._fields(buffer))

    @staticmethod
    def _fields(buffer: Any) -> dict[str, Any]:
        return {name: buffer[name] for name in buffer.dtype.names}

    def _run(self, name: str, mode: str, sources: dict[str, Any], indices: Any = None) -> None:
        program = self._programs[name]
        for kind, _, variable in program.variables:
            if kind in ("uniform", "attribute"):
                program[variable] = sources[variable]
        program.draw(mode, indices)

    def _keep(self, key: str, inputs: tuple[Any, ...], make: Callable[[], Any]) -> Any:
        """What `make` gave last time, unless its inputs have changed. Arrays are compared by identity."""
        old, made = self._kept.get(key, ((), None))
        if made is None or any(
            a is not b and (isinstance(a, np.ndarray) or a != b) for a, b in zip(old, inputs, strict=True)
        ):
            made = make()
            self._kept[key] = inputs, made
        return made

    def _target(self, shape: tuple[int, int], internalformat: str) -> Any:
        depths = internalformat == "r32f"
        texture = self._gloo.Texture2D(
            (*shape, 1 if depths else 4), internalformat=internalformat, interpolation="nearest" if depths else "linear"
        )
        return self._gloo.FrameBuffer(texture, self._gloo.RenderBuffer(shape, "depth"))


def thinned(points: Vertices) -> Vertices:
    """For a view that is changing: evenly fewer, but at least `QUICK_POINTS`, and every one of the largest."""
    stride = len(points) // QUICK_POINTS
    if stride < 2:
        return points
    return np.concatenate([points[::stride], points[points["size"] > points["size"].min()]])


def _sun(bodies: Bodies) -> tuple[Array, float]:
    """A view from the sun that takes in the scene, and how many metres across it is."""
    low, high = bodies.bounds + np.array([[-0.4], [0.4]])
    seen = box_corners(np.minimum(low, (np.inf, np.inf, bodies.floor - 0.1)), high) @ SUN
    half = np.ptp(seen, axis=0) / 2 * (1, 1, -2)
    out = np.eye(4)
    out[:3, :3], out[:3, 3] = SUN.T / half[:, None], -(seen.min(0) + seen.max(0)) / 2 / half
    return out, float(2 * half[:2].max())


def _floor(bodies: Bodies, colours: Colours) -> tuple[Vertices, Vertices]:
    """A disc that fades into the sky, and the grid."""
    centre, radius = marks.ground_disc(bodies.bounds)
    angle = np.linspace(0, 2 * np.pi, 41)
    rim = np.column_stack([np.cos(angle), np.sin(angle)]) * radius
    a, b = rim[:-1], rim[1:]
    flat = np.stack([0 * a, a / 2, b / 2, a / 2, a, b, a / 2, b, b / 2], 1).reshape(-1, 2)
    outer = np.linalg.norm(flat, axis=1, keepdims=True) > 0.75 * radius
    points = np.column_stack([flat + centre, np.full(len(flat), bodies.floor - 0.01)])
    disc = marks.vertices(points, np.where(outer, colours.sky, colours.ground))
    return disc, marks.grid(bodies.bounds, bodies.floor, colours.grid)
