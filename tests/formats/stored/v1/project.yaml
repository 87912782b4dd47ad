# Frozen: a user's project as version 1 reads it. Never edit this folder; a later version gets one beside it.
version: 1
description: Every key of version 1.
margin: 0.02
motion_planner: ompl:BITstar
touch: [[table, trunk]]

robot:
  parts:
    - {urdf: cart.urdf, srdf: cart.srdf, packages: {lab: parts}}
    - {urdf: parts/post.xacro, args: {rise: 0.25}, prefix: aux_, parent: trunk, xyz: [0, 0.2, 0], rpy: [0, 0, 0.5]}
  base:
    bounds: {x: [-3, 3], y: [-2, 4]}
    height: 0.3
    start: [1, 2, 0.5]
    speed: 0.4
    turn_speed: 0.7
    acceleration: 0.8
    turn_acceleration: 0.9
    legs: [[hip]]
  arms:
    main:
      tool: tip
      joints: [swing, reach]
      home: [0.2, 0.1]
      speeds: [1.5, 0.25]
      accelerations: [3, 0.75]
      gripper: {joint: grip, open: 0.04, closed: 0, width: 0.08}
  start: {hip: 0.3}

scene:
  table:
    xyz: [2, 0, 0.5]
    shapes: [{box: [0.6, 0.8, 0.04], xyz: [0, 0, -0.02], colour: "#ff000033"}]
    decor: [{sphere: 0.05, colour: [0, 1, 0]}, {sphere: {radius: 0.06}, colour: [0, 0, 1, 0.5]}]
    surface: top
  shelf:
    quat_xyzw: [0, 0, 0.6, 0.8]
    shapes: [{capsule: {radius: 0.02, length: 0.5}}]
    surface: {xyz: [0, 0, 0.3], size: [0.2, 0.1]}
  Jar: &jar
    movable: true
    parent: table
    xyz: [0.1, 0.2, 0.05]
    mass: 0.4
    max_tilt: 0.25
    shapes: [{cylinder: {radius: 0.03, length: 0.1}, hollow: {wall: 0.003, depth: 0.05}}]
    frames: {rim: {xyz: [0, 0, 0.05]}}
    grasps:
      - {xyz: [0, 0, 0.04], bounds: {yaw: [-1, 1]}, offset: {rpy: [3, 0, 0]}, thickness: 0.05}
      - {kind: top, standoff: 0.01}
      - {kind: side, height: [0.01, 0.02], pitch: 0.3, depth: 0.02}
  spare:
    <<: *jar
    parent: main
    grasps: [top, side]
  block: {movable: true, shapes: [{box: [0.04, 0.1, 0.06]}], frames: {rim: {}}}
  lid:
    movable: true
    detached: true
    quat_wxyz: [0.8, 0, 0, 0.6]
    joint: {kind: screw, axis: [0, 0, 2], limit: 9, pitch: 0.001, lets_go_at: 8, friction: 0.1}
    shapes: [{mesh: {file: parts/meshes/wedge.obj, units: cm, scale: [1, 2, 3]}}]
  drawer:
    travel: 0.25
    joint: {kind: slide, axis: [1, 0, 0], limit: 0.2}
    shapes: [{mesh: parts/meshes/wedge.obj}]
  door:
    joint: {kind: hinge, axis: [0, 0, -1], limit: 1.5}
    shapes: [{mesh: {file: parts/meshes/wedge.obj, units: mm, scale: 2}}]
  walls:
    shapes: [{map: {file: map.yaml, height: 1.5, unknown: free}}, {map: map.yaml}]
  corner:

predicates:
  empty: empty
  holding: holding
  on: on
  about: {on: {tolerance: 0.05}}
  open: {travelled: {at_least: 0.2, at_most: 0.9}}
  near: near
  close: {near: {within: 0.5}}
  fragile: given

observers:
  clean: driver
  wet: operator
  cracked: lab.py:look
  locked: driver
  free: driver

skills:
  pick: {frame: ?i, start: grasps, path: [{take: ?i}]}
  place:
    arm: ?a
    tool: ?i
    frame: ?s
    start: {resting: {gap: 0.004}}
    path: [{release: ?i, onto: ?s}]
    approach: 0.08
    retreat: 0.07
    lift: 0.06
    policy: motion
  drop: {tool: ?i, frame: table, start: resting, policy: {kind: native, source: let-go}}
  walk: {frame: ?s, start: {beside: {within: 0.9}}}
  roam: {frame: corner, start: beside}
  pull:
    frame: ?d
    moves: ?d
    start: {sampler: lab.py:sample}
    stance: {x: [1, 1.2], y: 0.1, yaw: [3, 3.3]}
    path:
      - {time: 10, xyz: [0.1, 0, 0], travel: 0, base: [1, 0, 3]}
      - {time: 12, quat_xyzw: [0, 0, 0.6, 0.8], travel: 1, base: [1.2, 0, 3], force: [5, 0, 0]}
    policy: playback
  wipe:
    tool: ?i/rim
    frame: ?s
    hold: {object: block, frame: world, regions: [{xyz: [0, 0, 1], offset: {xyz: [0.5, 0, 0]}}]}
    start:
      regions:
        - bounds: {x: [-0.1, 0.1], y: [0, 0.2], z: 0.3, roll: [0, 0.4], pitch: [0, 0.5], yaw: [0, 0.6]}
    path: wipe.csv
    end: {z: [0, 0.1]}
    touch: [[?i, ?s], [hand, ?s]]
    volume: [{box: [0.3, 0.4, 0.2]}]
    corridor: 0.09
    motion_planner: ompl
    policy: {kind: force, stiffness: 1200, force_limit: 30, options: {gain: 2.5}}
  push:
    frame: door
    start: {regions: [{}]}
    path: push.csv
    moves: door
    policy: {kind: learned, source: push.onnx, rate: 20, timeout: 15}
  stir: {frame: jar/rim, start: {regions: [{}]}, policy: {kind: external, source: lab.py:act}}
  shake: {frame: world, start: {regions: [{}]}, policy: {kind: external, command: [python, lab.py, 007]}}

simulation:
  floor: -0.1
  quantities:
    dirt: {object: table, xyz: [0.1, 0, 0], size: [0.2, 0.1], cell: 0.05, amount: 0.5, capacity: 3, colour: "#0000ff"}
    film: {object: jar, size: [0.02, 0.02]}
  transfers:
    - {from: dirt, by: block, force: [5, 30], only_if: [(wet table)]}
    - {from: dirt, to: film}
  facts:
    (clean table): {quantity: dirt, at_most: 0.02}
    (wet table): {quantity: film, at_least: 0.5}
    (locked drawer): {locks: drawer}
    (free door): {unlocks: door}
  mishaps:
    - {sets: cracked, chance: 0.25, only: fragile}

drivers:
  own: {port: 7, rate: 1e-3, name: "7", mode: no, safe: true, arms: {main: [a, b]}}
