version: 1
description: Spot fetches an eraser from a drawer and erases a whiteboard that the open door covers.

robot:
  parts:
    - {urdf: "bundled:spot.urdf"}
  base:
    height: 0.52
    start: [-2.2, 1.0, 0]
    bounds: {x: [-4, 3.6], y: [-2.4, 2.0]}
    speed: 0.8
    turn_speed: 0.9
    legs: [[fl_hx, fl_hy, fl_kn], [fr_hx, fr_hy, fr_kn], [hl_hx, hl_hy, hl_kn], [hr_hx, hr_hy, hr_kn]]
  arms:
    arm:
      joints: [arm_sh0, arm_sh1, arm_el0, arm_el1, arm_wr0, arm_wr1]
      tool: tool
      home: [0, -3.0, 2.95, 0, 0, 0]
      accelerations: [5, 5, 5, 8, 8, 8]
      gripper: {joint: arm_f1x, open: -0.9, closed: 0, width: 0.1}
  start: {fl_hy: 0.85, fr_hy: 0.85, hl_hy: 0.85, hr_hy: 0.85, fl_kn: -1.57, fr_kn: -1.57, hl_kn: -1.57, hr_kn: -1.57}

touch: [[floor, fl_lleg], [floor, fr_lleg], [floor, hl_lleg], [floor, hr_lleg]]

scene:
  floor:
    shapes:
      - {box: [7.8, 4.6, 0.1], xyz: [-0.2, -0.2, -0.05], colour: "#b8b4ab"}
  walls:
    shapes:
      - {box: [0.1, 1.545, 2.4], xyz: [-0.05, 1.2275, 1.2], colour: &wall "#dcdad4"}
      - {box: [0.1, 1.945, 2.4], xyz: [-0.05, -1.4275, 1.2], colour: *wall}
      - {box: [0.1, 0.91, 0.12], xyz: [-0.05, 0, 2.34], colour: *wall}
      - {box: [3.6, 0.1, 2.4], xyz: [1.8, 0.97, 1.2], colour: *wall}
      - {box: [4.0, 0.1, 2.4], xyz: [-2.0, 2.05, 1.2], colour: *wall}
      - {box: [7.6, 0.1, 2.4], xyz: [-0.2, -2.45, 1.2], colour: *wall}
      - {box: [0.1, 4.6, 2.4], xyz: [-4.05, -0.2, 1.2], colour: *wall}
      - {box: [0.1, 3.52, 2.4], xyz: [3.65, -0.74, 1.2], colour: *wall}
  # The door's origin is its hinge. It swings into the office, towards the board.
  door:
    xyz: [0.035, 0.485, 0]
    mass: 15
    joint: {kind: hinge, axis: [0, 0, 1], limit: 1.5708, friction: 3}
    shapes:
      - {box: [0.05, 0.91, 2.26], xyz: [0, -0.485, 1.14], colour: "#9a6b43"}
    decor:
      - {capsule: {radius: 0.011, length: 0.11}, xyz: [-0.04, -0.82, 1.05], rpy: [1.5708, 0, 0], colour: "#c8ccd2"}
      - {capsule: {radius: 0.011, length: 0.11}, xyz: [0.04, -0.82, 1.05], rpy: [1.5708, 0, 0], colour: "#c8ccd2"}
  # Its x axis points out of its front.
  dresser:
    xyz: [-2.4, -2.1, 0]
    rpy: [0, 0, 1.5708]
    shapes:
      - {box: [0.496, 0.754, 0.53], xyz: [0, 0, 0.265], colour: &oak "#b58c5c"}
      - {box: [0.47, 0.754, 0.02], xyz: [-0.013, 0, 0.684], colour: *oak}
      - {box: [0.496, 0.02, 0.144], xyz: [0, 0.367, 0.602], colour: *oak}
      - {box: [0.496, 0.02, 0.144], xyz: [0, -0.367, 0.602], colour: *oak}
      - {box: [0.02, 0.714, 0.144], xyz: [-0.238, 0, 0.602], colour: *oak}
  # Its origin is on its floor, under its front.
  drawer:
    parent: dresser
    xyz: [0.248, 0, 0.545]
    mass: 2
    joint: {kind: slide, axis: [1, 0, 0], limit: 0.22, friction: 4}
    shapes:
      - {box: [0.44, 0.7, 0.01], xyz: [-0.22, 0, -0.005], colour: &pine "#d2b183"}
      - {box: [0.016, 0.74, 0.135], xyz: [0.01, 0, 0.058], colour: *pine}
      - {box: [0.44, 0.01, 0.08], xyz: [-0.22, 0.345, 0.04], colour: *pine}
      - {box: [0.44, 0.01, 0.08], xyz: [-0.22, -0.345, 0.04], colour: *pine}
      - {box: [0.06, 0.16, 0.02], xyz: [0.048, 0, 0.06], colour: "#c8ccd2"}
    surface: {xyz: [-0.105, 0, 0], size: [0.2, 0.66]}
  eraser:
    movable: true
    parent: drawer
    xyz: [-0.11, 0, 0.016]
    rpy: [0, 0, 1.5708]
    mass: 0.05
    shapes:
      - {box: [0.05, 0.125, 0.03], colour: "#2d6cb5"}
    frames:
      felt: {xyz: [0, 0, -0.015], rpy: [3.1416, 0, 0]}
    # Off centre, so that the fixed jaw just clears it.
    grasps:
      - {xyz: [0.003, 0, 0.02], rpy: [3.1416, 0, 1.5708], thickness: 0.05}
      - {xyz: [-0.003, 0, 0.02], rpy: [3.1416, 0, -1.5708], thickness: 0.05}
  cabinet:
    xyz: [2.2, -2.15, 0.345]
    shapes:
      - {box: [0.38, 0.45, 0.69], colour: "#7d858f"}
    surface: {xyz: [0, 0, 0.345], size: [0.36, 0.43]}
  # Its x axis points into the wall.
  board:
    xyz: [0.75, 0.9, 0.8]
    rpy: [0, 0, 1.5708]
    shapes:
      - {box: [0.02, 1.3, 0.9], xyz: [0.01, 0, 0], colour: "#fbfbfb"}

predicates:
  near: {near: {within: 2.2}}
  empty: empty
  holding: holding
  on: on
  open: {travelled: {at_least: 0.9}}
  shut: {travelled: {at_most: 0.06}}

observers:
  unlocked: driver
  erased: driver

skills:
  go-to:
    frame: ?p
    start: {beside: {within: 2.0}}

  pick:
    arm: arm
    frame: ?i
    start: grasps
    path: [{take: "?i"}]
    approach: 0.15
    retreat: 0.15

  place:
    arm: arm
    tool: ?i
    frame: ?s
    start: resting
    path: [{release: "?i", onto: "?s"}]
    approach: 0.15
    retreat: 0.15

  open-drawer:
    arm: arm
    frame: ?d
    moves: ?d
    start:
      regions: [{bounds: {y: [-0.02, 0.02]}}]
    stance: {x: [1.05, 1.2], y: [-0.15, 0.15], yaw: [2.95, 3.33]}
    path:
      - {time: 0, xyz: [0.065, 0, 0.077], rpy: [1.5708, 0, -1.5708], travel: 0, take: "?d"}
      - {time: 3, xyz: [0.285, 0, 0.077], rpy: [1.5708, 0, -1.5708], travel: 1, release: "?d"}
    approach: 0.08
    retreat: 0.08
    policy: {kind: playback, stiffness: 1500, force_limit: 60}

  open-door:
    arm: arm
    frame: ?d
    moves: ?d
    start:
      regions: [{bounds: {z: [-0.03, 0.03]}}]
    stance: {x: [-0.03, 0.03], y: [-0.02, 0.02], yaw: [-0.02, 0.02]}
    path:
      - {time: 0, xyz: [-0.1, -0.6, 0.95], rpy: [1.5708, 0, 1.5708], base: [-1.1, -0.485, 0], travel: 0}
      - {time: 1, xyz: [-0.06, -0.6, 0.95], rpy: [1.5708, 0, 1.5708], base: [-1.1, -0.485, 0], travel: 0}
      - {time: 4, xyz: [0.382, -0.467, 0.95], rpy: [1.5708, 0, 1.9], base: [-0.68, -0.485, 0], travel: 0.5}
      - {time: 7, xyz: [0.6, -0.06, 0.95], rpy: [1.5708, 0, 2.6], base: [-0.3, -0.485, 0], travel: 1}
      - {time: 8, xyz: [0.7, -0.4, 0.95], rpy: [1.5708, 0, 1.8], base: [-0.25, -0.485, 0], travel: 1}
      - {time: 11, xyz: [2.35, -0.5, 0.95], rpy: [1.5708, 0, 1.5708], base: [1.45, -0.55, 0], travel: 1}
    end: {x: [-0.2, 0.2], y: [-0.2, 0.2], z: [-0.2, 0.2], roll: [-0.6, 0.6], pitch: [-0.6, 0.6], yaw: [-0.6, 0.6]}
    touch: [[hand, "?d"]]
    corridor: 0.3
    policy: {kind: native, source: push-door, force_limit: 120}

  close-door:
    arm: arm
    frame: ?d
    moves: ?d
    start:
      regions: [{bounds: {z: [-0.04, 0.04]}}]
    stance: {x: [-0.05, 0.05], y: [-0.04, 0.04], yaw: [-0.06, 0.06]}
    path:
      - {time: 0, xyz: [0.8, 0.17, 0.95], rpy: [1.5708, 0, -1.2], base: [1.8, 0.05, 3.1416], travel: 1}
      - {time: 1, xyz: [0.8, 0.07, 0.95], rpy: [1.5708, 0, -1.1], base: [1.8, 0.05, 3.1416], travel: 1}
      - {time: 4, xyz: [0.61, -0.52, 0.95], rpy: [1.5708, 0, -1.3], base: [1.62, -0.4, 3.1416], travel: 0.5}
      - {time: 7, xyz: [0.055, -0.8, 0.95], rpy: [1.5708, 0, -1.5708], base: [1.08, -0.75, 3.1416], travel: 0}
    end: {x: [-0.12, 0.12], y: [-0.12, 0.12], z: [-0.12, 0.12], roll: [-0.5, 0.5], pitch: [-0.5, 0.5], yaw: [-0.5, 0.5]}
    approach: 0.15
    retreat: 0.12
    touch: [[hand, "?d"]]
    corridor: 0.2
    policy: {kind: learned, source: close-door.onnx, force_limit: 120}

  erase:
    arm: arm
    tool: ?i/felt
    frame: ?b
    start:
      regions:
        - {offset: {rpy: [0, 1.5708, 0]}}
        - {offset: {rpy: [0, 1.5708, 0]}, bounds: {roll: [3.1416, 3.1416]}}
    stance: {x: [-1.08, -0.92], y: [-0.15, 0.15], yaw: [-0.2, 0.2]}
    path:
      - {time: 0, xyz: [-0.15, 0.25, -0.03], rpy: [0, 0, 1.5708]}
      - {time: 1, xyz: [-0.15, 0.25, 0], rpy: [0, 0, 1.5708]}
      - {time: 4, xyz: [-0.15, -0.25, 0], rpy: [0, 0, 1.5708], force: &press [10, 0, 0]}
      - {time: 4.8, xyz: [-0.05, -0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 7.8, xyz: [-0.05, 0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 8.6, xyz: [0.05, 0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 11.6, xyz: [0.05, -0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 12.4, xyz: [0.15, -0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 15.4, xyz: [0.15, 0.25, 0], rpy: [0, 0, 1.5708], force: *press}
      - {time: 16.2, xyz: [0.15, 0.25, -0.03], rpy: [0, 0, 1.5708]}
    approach: 0.05
    retreat: 0.05
    touch: [["?i", "?b"]]
    policy: {kind: force}

simulation:
  quantities:
    ink: {object: board, rpy: [0, -1.5708, 0], size: [0.32, 0.5], cell: 0.01, colour: "#27408b"}
  transfers:
    - {from: ink, by: eraser, force: [5, 30]}
  facts:
    (erased board): {quantity: ink, at_most: 0.02}
    (unlocked door): {unlocks: door}

# Only the real robot reads this. Facing a tag, its x axis points up and its z axis at the viewer.
drivers:
  spot:
    anchor: 1
    fiducials:
      1: {object: walls, xyz: [-0.1, 1.2, 0.5], rpy: [0, -1.5708, 0]}
      2: {object: door, xyz: [-0.025, -0.485, 0.5], rpy: [0, -1.5708, 0]}
      3: {object: door, xyz: [0.025, -0.485, 0.5], rpy: [3.1416, -1.5708, 0]}
