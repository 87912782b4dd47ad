"""The layout of everything that the collision kernels read and write.

Every check is of a straight piece of motion, `q + t * dq` for t from -1 to 1, with one piece in each lane.
Velocities and accelerations are with respect to that t.
"""

from planner.motion.kernels.tracing import (
    Bytes,
    Double,
    DoublePose,
    Doubles,
    Float,
    Float3,
    FloatAxes,
    FloatPose,
    Floats,
    Int,
    Ints,
    Short,
    Struct,
    Wide,
    Wide3,
    WidePose,
    Wides,
)

BRANCH, ROUNDED, CYLINDER, TRIANGLE = range(4)
"""Kinds of `Node`. A rounded box stands for boxes, spheres and capsules."""

MOVABLE, ROBOT, FIXED = range(3)
"""Ranks of `Part`: of several hits, the one of highest rank is named."""

SKIP, TOUCHING, MARGIN = range(3)
"""Rules for a pair of bodies: unchecked, free until they touch, or kept a margin apart."""

FIRST_HIT, EACH_LANE, EVERY_PAIR = range(3)
"""What a hit ends: every lane, its own lane, or nothing. After a first hit, the lanes that hit are `World.unsure`."""

ABSENT, STILL = -1, 0
"""Frames of bodies that do not move."""

STACK = 1024


class Node(Struct):
    """One node of a body's tree, in the body's frame. It is both a box and a sphere about `centre`."""

    centre: Float3
    half: Float3
    radius: Float
    """By which the box is rounded. So a sphere of this radius lies inside a leaf."""
    bound: Float
    """The radius of a sphere that contains the node."""
    kind: Short
    turned: Short
    """Whether `axes` differ from the body's."""
    first: Short
    count: Short
    """A branch's children, or the spheres that cover a leaf, counted from this node."""
    axes: FloatAxes
    apex: Float
    """A triangle's corners are (-half x, -half y), (half x, -half y) and (apex, half y)."""


class Link(Struct):
    """A link with the joint that carries it. Each joint frame is turned so that its axis is z."""

    parent: Int
    variable: Int
    multiplier: Double
    offset: Double
    slides: Int
    parent_tform_joint: DoublePose
    joint_tform_link: DoublePose
    tree: Node
    arm: Int
    hand: Int
    """The arm that it belongs to, and the arm whose hand it is part of, or -1."""


class Variable(Struct):
    index: Int
    lower: Double
    upper: Double
    wraps: Int


class Drive(Struct):
    """A joint that the group moves."""

    link: Int
    parent: Int
    """A frame."""
    variable: Int
    """Counted within the group."""


class Group(Struct):
    """A robot with a choice of variables that move. Frame 0 is the world, and each drive makes one more."""

    links: Link
    link_count: Int
    ignored: Bytes
    link_frames: Ints
    drives: Drive
    frame_count: Int
    variables: Variable
    size: Int
    full_size: Int


class Frame(Struct):
    pose: WidePose
    spin: Wide3
    velocity: Wide3
    top_spin: Wide
    top_spin_change: Wide
    top_acceleration: Wide
    """Bounds over the whole piece."""
    turn_sum: Wide
    slide_sum: Wide
    length_sum: Wide
    """Sums from the root: of |dq| for each kind of joint, and of distances from joint to joint."""
    parent_tform_joint: FloatPose
    length: Float
    multiplier: Float
    parent: Short
    variable: Short
    slides: Short


class Part(Struct):
    """An object or a link."""

    world_tform_body: DoublePose
    """With the group's variables at zero."""
    frame_tform_body: FloatPose
    world_tform_root: FloatPose
    """Of a still part: where the box at the root of its tree is."""
    tree: Node
    frame: Short
    rank: Short
    arm: Short
    hand: Short


class Mover(Struct):
    """A part that moves."""

    pose: WidePose
    centre: Wide3
    velocity: Wide3
    """Of its bounding sphere, in the world."""
    sag: Wide
    """No point of it strays further than this from the straight line that its velocity gives."""
    centre_in_frame: Float3
    bound: Float
    extent: Float
    """From the frame's origin to the farthest point."""
    upright: Float
    """The least that the height of its z axis may be."""
    posed: Short
    """Whether `pose` is up to date."""
    body: Short
    part: Part
    frame: Frame
    rules: Bytes


class MoverPair(Struct):
    first: Mover
    second: Mover
    common: Frame
    """The last frame that carries both."""


class Boxes(Struct):
    """Upright boxes around sixteen still parts."""

    low: Wide3
    high: Wide3


class Encounter(Struct):
    """One body's motion in the frame of another."""

    pose: WidePose
    spin: Wide3
    velocity: Wide3
    margin: Wide
    slack: Wide
    """The margin and the sag."""


class NodePair(Struct):
    first: Node
    second: Node


class World(Struct):
    """A group among objects, with room to work. One thread uses it at a time."""

    margin: Wide
    start: Wide
    width: Wide
    """The share of the current edge that each lane has."""
    encounter: Encounter
    group: Group
    size: Int
    state: Doubles
    q: Wides
    dq: Wides
    frames: Frame
    parts: Part
    part_count: Int
    object_count: Int
    boxes: Boxes
    movers: Mover
    mover_count: Int
    pairs: MoverPair
    pair_count: Int
    upright_count: Int
    node_stack: NodePair
    edge_stack: Floats
    ends: Doubles
    mode: Int
    live: Int
    unsure: Int
    """Lanes that are still being checked, and those of them that are not proved free."""
    first: Int
    second: Int
    """The bodies that hit, or else the last two that left a lane unsure."""
    hit_at: Double
    samples: Int
    first_sample: Int
    hit_objects: Bytes
    verdicts: Ints
    random: Int
