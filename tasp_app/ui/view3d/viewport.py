"""The widget that shows a `Picture`, and turns the mouse into camera moves, picks and drags."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from planner.model.pose import Array, Pose, invert, rotation, translation
from planner.model.shapes import Colour
from planner.model.state import WorldState
from tasp_app.ui.awaiting import when_done
from tasp_app.ui.view3d import marks
from tasp_app.ui.view3d.bodies import UNCUT, Bodies, Hit, Look
from tasp_app.ui.view3d.camera import Camera
from tasp_app.ui.view3d.marks import Marks, Vertices, vertices
from tasp_app.ui.view3d.renderer import POINT_LIFT, Colours, Frame, NoOpenGL, Stain, render

PICK_PIXELS = 7
SETTLE_MS = 320
"""The view is at rest, and is drawn finely, once nothing has changed for this long."""


@dataclass(frozen=True, eq=False)
class Ghost:
    """Whatever is elsewhere in `state` than in the picture is drawn see-through, and so is whatever is tinted."""

    state: WorldState
    hand: tuple[str, Pose] | None = None
    """An arm and a pose of its tool: only that hand and its load are drawn, at that pose."""
    tints: Mapping[str, Colour] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Picture:
    state: WorldState
    floor: float = 0.0
    look: Look = Look.NATURAL
    cut_walls: bool = True
    tints: Mapping[str, Colour] = field(default_factory=dict)
    """By body. A tint's opacity is how much of it is mixed in."""
    named: Mapping[str, Colour] = field(default_factory=dict)
    """Bodies that get a label of this colour."""
    near: Array | None = None
    """Labels point at the place on their body that is nearest to this."""
    ghost: Ghost | None = None
    marks: Marks = field(default_factory=Marks)
    points: Vertices = field(default_factory=vertices)
    stains: tuple[Stain, ...] = ()
    draggable: str | None = None


class Viewport(QWidget):
    """It draws only when something has changed, and never has more than one frame in hand."""

    point_picked = Signal(int)
    body_picked = Signal(object)
    """A `Hit`, or None for the sky."""
    dragged = Signal(str, object, bool)
    """An object, `world_tform_object`, and whether it has been let go."""
    drawn = Signal()

    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self.camera, self.colours = Camera(), colours
        self.picture: Picture | None = None
        self.bodies: Bodies | None = None
        self._image, self._problem = QImage(), ""
        self._labels: list[tuple[QPointF, str, Colour]] = []
        self._wanted: bool | None = None
        self._drawing = False
        self._framed: Array | None = None
        self._pressed: QPointF | None = None
        self._last, self._moved = QPointF(), False
        self._grabbed: tuple[str, Pose, Array] | None = None
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(lambda: self._want(fine=True))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(240, 160)

    @property
    def settled(self) -> bool:
        """Whether what is on the screen is the last word."""
        return not self._drawing and self._wanted is None and not self._settle.isActive()

    @property
    def dragging(self) -> bool:
        return self._grabbed is not None

    def show_picture(self, picture: Picture, colours: Colours) -> None:
        """A picture that looks like the last one is not drawn again."""
        if self.picture and colours == self.colours and _alike(picture, self.picture):
            return
        self.colours = colours
        old, state = self.bodies, picture.state
        if old is None or old.robot is not state.robot or old.scene is not state.scene or old.look is not picture.look:
            self.bodies = Bodies(state, picture.floor, picture.look)
        self.picture = picture
        self.redraw()

    def look(self, camera: Camera) -> None:
        self.camera, self._framed = camera, None
        self.redraw()

    def frame(self, names: tuple[str, ...] = (), azimuth: float | None = None, elevation: float | None = None) -> None:
        """Show these bodies, or by default the robot and all that can move, and the walls around them."""
        if not (self.bodies and self.picture and self.bodies.parts):
            return
        bodies = self.bodies
        corners, chosen = bodies.corners(bodies.poses(self.picture.state)), bodies.named(names)
        if not chosen.any():
            chosen = ~bodies.walls
            if bodies.robot.base is None:
                chosen = bodies.links | bodies.named(name for name, thing in bodies.scene.items() if not thing.fixed)
        self.look(
            replace(
                self.camera,
                azimuth=self.camera.azimuth if azimuth is None else azimuth,
                elevation=self.camera.elevation if elevation is None else elevation,
            )
        )
        self._framed = corners[chosen].reshape(-1, 3)
        self._fit()

    def frame_scene(self) -> None:
        """A room from high up, and a workbench from in front."""
        mobile = self.bodies is not None and self.bodies.robot.base is not None
        self.frame((), *((-1.95, 0.8) if mobile else (-0.5, 0.42)))

    def redraw(self) -> None:
        self._settle.start()
        self._want(fine=False)

    def _fit(self) -> None:
        """What was framed stays framed as the widget changes size, until the camera is moved."""
        self.camera = replace(self.camera, size=(self.width(), self.height()))
        if self._framed is not None and self.bodies:
            self.camera = self.camera.framing(self._framed, 1.1 if self.bodies.walls.any() else 1.25)

    def _want(self, fine: bool) -> None:
        if self._wanted is None and not self._drawing:
            QTimer.singleShot(0, self, self._draw)
        self._wanted = fine

    def _draw(self) -> None:
        if self._drawing or self._wanted is None:
            return
        fine, self._wanted = self._wanted, None
        if not (self.picture and self.bodies and self.bodies.parts):
            return
        picture, bodies = self.picture, self.bodies
        poses, cuts = self._placed(picture, bodies)
        ghost_poses, ghosted = _ghosted(picture.ghost, bodies, poses)
        frame = Frame(
            self.camera,
            self.devicePixelRatioF(),
            fine,
            self.colours,
            bodies,
            bodies.table(poses, picture.tints, cuts),
            bodies.table(ghost_poses, picture.ghost.tints if picture.ghost else {}, cuts),
            tuple(np.flatnonzero(ghosted).tolist()),
            picture.stains,
            picture.marks,
            marks.box(bodies.corners(poses)[cuts < UNCUT], marks.faded(self.colours.grid, 0.09)).lines,
            picture.points,
        )
        labels = self._label(picture, bodies, np.where(ghosted[:, None, None], ghost_poses, poses))
        self._drawing = True
        when_done(render(frame), self, lambda future: self._show(future, labels), 3)

    def _show(self, future: "Future[QImage]", labels: list[tuple[QPointF, str, Colour]]) -> None:
        self._drawing = False
        try:
            self._image, self._labels = future.result(), labels
        except NoOpenGL as error:
            self._problem = str(error)
        self.update()
        self.drawn.emit()
        QTimer.singleShot(0, self, self._draw)

    def _placed(self, picture: Picture, bodies: Bodies) -> tuple[Pose, Array]:
        poses = bodies.poses(picture.state)
        return poses, bodies.cuts(poses, self.camera.eye) if picture.cut_walls else np.full(len(poses), UNCUT)

    def _label(self, picture: Picture, bodies: Bodies, poses: Pose) -> list[tuple[QPointF, str, Colour]]:
        labels = []
        for name, colour in picture.named.items():
            boxes = bodies.corners(poses)[bodies.named([name])]
            if not len(boxes):
                continue
            near = boxes.mean((0, 1)) if picture.near is None else picture.near
            places = np.clip(near, boxes.min(1), boxes.max(1))
            pixels, depths = self.camera.project(places[[np.linalg.norm(places - near, axis=1).argmin()]])
            if depths[0] > 0:
                labels.append((QPointF(*pixels[0]), name, colour))
        return labels

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._image.deviceIndependentSize().toSize() != self.size():
                painter.fillRect(self.rect(), QColor.fromRgbF(*self.colours.sky))
            painter.drawImage(0, 0, self._image)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._problem)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for i, (anchor, name, colour) in enumerate(self._labels):
                width = painter.fontMetrics().horizontalAdvance(name) + 14
                rise = 52 + 24 * (i // 2)
                corner = anchor + QPointF(-34 - width if i % 2 else 34, -rise if anchor.y() - rise > 44 else rise - 20)
                plate = QRectF(corner.x(), corner.y(), width, 20)
                painter.setPen(QColor.fromRgbF(*colour[:3]))
                painter.setBrush(QColor.fromRgbF(*colour[:3]))
                painter.drawLine(anchor, QPointF(plate.right() if i % 2 else plate.left(), plate.center().y()))
                painter.drawEllipse(anchor, 2, 2)
                painter.drawRoundedRect(plate, 3, 3)
                painter.setPen(Qt.GlobalColor.white)
                painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, name)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.redraw()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look(self.camera.zoomed(0.9985 ** event.angleDelta().y(), event.position().x(), event.position().y()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._moved, self._grabbed = False, None
        if event.button() == Qt.MouseButton.LeftButton and self.picture and self.picture.draggable:
            hit = self.body_at(event.position())
            if hit and hit.body == self.picture.draggable:
                point = self.camera.eye + hit.distance * self.camera.ray(event.position().x(), event.position().y())
                self._grabbed = hit.body, self.picture.state.shut_pose(hit.body), point

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or not (self._moved or (event.position() - self._pressed).manhattanLength() > 3):
            return
        step, self._last, self._moved = event.position() - self._last, event.position(), True
        if self._grabbed:
            self._drag(event, done=False)
        elif event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.look(self.camera.orbited(step.x(), step.y()))
        else:
            self.look(self.camera.panned(step.x(), step.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._moved and self._grabbed:
            self._drag(event, done=True)
        elif self._pressed is not None and not self._moved and event.button() == Qt.MouseButton.LeftButton:
            if (point := self.point_at(event.position())) is not None:
                self.point_picked.emit(point)
            else:
                self.body_picked.emit(self.body_at(event.position()))
        self._pressed = self._grabbed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit = self.body_at(event.position())
        self.frame((hit.body,) if hit else ())

    def _drag(self, event: QMouseEvent, done: bool) -> None:
        """Level by default, up and down with Shift, and about the vertical with Ctrl."""
        if not (self._grabbed and self._pressed is not None):
            return
        (name, start, point), camera = self._grabbed, self.camera
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            turn = rotation((0, 0, 1), (event.position().x() - self._pressed.x()) / 80)
            moved = translation(start[:3, 3]) @ turn @ translation(-start[:3, 3]) @ start
        else:
            upright = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            normal = (point - camera.eye) * (1, 1, 0) if upright else np.array([0.0, 0, 1])
            ray = camera.ray(event.position().x(), event.position().y())
            reach = np.clip((point - camera.eye) @ normal / (ray @ normal or 1e-9), 0, 4 * camera.distance)
            moved = translation((camera.eye + reach * ray - point) * ((0, 0, 1) if upright else (1, 1, 0))) @ start
        self.dragged.emit(name, moved, done)

    def body_at(self, position: QPointF) -> Hit | None:
        if not (self.picture and self.bodies):
            return None
        poses, cuts = self._placed(self.picture, self.bodies)
        return self.bodies.pick(poses, cuts, self.camera.eye, self.camera.ray(position.x(), position.y()))

    def point_at(self, position: QPointF) -> int | None:
        """The index of the nearest of the picture's points that is not hidden."""
        if not (self.picture and len(self.picture.points)):
            return None
        points = self.picture.points["position"]
        pixels, depths = self.camera.project(points)
        off = np.linalg.norm(pixels - (position.x(), position.y()), axis=1)
        hit = self.body_at(position)
        hidden = np.linalg.norm(points - self.camera.eye, axis=1) > (hit.distance + POINT_LIFT if hit else np.inf)
        off[hidden | (depths <= 0)] = np.inf
        return int(off.argmin()) if off.min() <= PICK_PIXELS else None


def _ghosted(ghost: Ghost | None, bodies: Bodies, solid: Pose) -> tuple[Pose, np.ndarray]:
    """The ghost's poses, and which parts it has."""
    if ghost is None:
        return solid, np.zeros(len(solid), bool)
    poses = bodies.poses(ghost.state)
    if ghost.hand is None:
        return poses, (np.abs(poses - solid).max((1, 2)) > 0.004) | bodies.named(ghost.tints)
    arm, world_tform_tool = ghost.hand
    chosen = bodies.named((*bodies.robot.hands[arm], *ghost.state.riders(arm)))
    return world_tform_tool @ invert(ghost.state.pose(arm)) @ poses, chosen


def _alike(a: object, b: object) -> bool:
    """Field by field, taking no account of a tremor too small to see."""
    if a is b:
        return True
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        if a.shape != b.shape:
            return False
        if a.dtype.names:
            return all(_alike(a[name], b[name]) for name in a.dtype.names)
        return bool(np.abs(a - b).max(initial=0) < 2e-4)
    if isinstance(a, WorldState) and isinstance(b, WorldState):
        return a.scene is b.scene and _alike(a.q, b.q) and all(_alike(a.pose(name), b.pose(name)) for name in a.scene)
    if isinstance(a, Picture | Ghost | Stain | Marks) and type(a) is type(b):
        return _alike(tuple(vars(a).values()), tuple(vars(b).values()))
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_alike, a, b))
    return type(a) is type(b) and a == b
