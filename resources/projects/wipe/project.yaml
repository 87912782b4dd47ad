version: 1
description: One arm wipes a stain off a table with a sponge, but only if the table is wet.

robot:
  parts:
    - {urdf: "bundled:iiwa7.urdf"}
  arms:
    arm:
      joints: [A1, A2, A3, A4, A5, A6, A7]
      tool: tool
      home: [0, 0, 0, -1.4, 0, 1.5, 0]
      accelerations: [8.65, 5.44, 5.69, 11.01, 11.78, 13.76, 13.17]
      gripper: {joint: finger, open: 0.0425, closed: 0, width: 0.085}

scene:
  table:
    xyz: [0.35, 0, 0]
    shapes:
      - {box: [1.2, 1.6, 0.04], xyz: [0, 0, -0.02], colour: "#c9ab82"}
    decor:
      - {box: [0.06, 0.06, 0.71], xyz: [0.53, 0.73, -0.395], colour: "#4a4f57"}
      - {box: [0.06, 0.06, 0.71], xyz: [0.53, -0.73, -0.395], colour: "#4a4f57"}
      - {box: [0.06, 0.06, 0.71], xyz: [-0.53, 0.73, -0.395], colour: "#4a4f57"}
      - {box: [0.06, 0.06, 0.71], xyz: [-0.53, -0.73, -0.395], colour: "#4a4f57"}
    surface: {size: [1.2, 1.6]}
    frames:
      stain: {xyz: [0.2, 0.1, 0]}
  sponge:
    movable: true
    parent: table
    xyz: [0.15, -0.3, 0.02]
    mass: 0.03
    shapes:
      - {box: [0.09, 0.06, 0.04], colour: "#e9c53a"}
    frames:
      pad: {xyz: [0, 0, -0.02]}
    grasps:
      - {xyz: [0, 0, 0.015], rpy: [3.1416, 0, 0], thickness: 0.06}
      - {xyz: [0, 0, 0.015], rpy: [3.1416, 0, 3.1416], thickness: 0.06}

predicates:
  empty: empty
  holding: holding

observers:
  wet: driver
  clean: driver

skills:
  grasp:
    arm: arm
    frame: ?s
    start: grasps
    path: [{take: "?s"}]
    approach: 0.08
    lift: 0.05

  wipe:
    arm: arm
    tool: ?s/pad
    frame: ?t/stain
    start:
      regions:
        - {}
        - {rpy: [0, 0, 3.1416]}
    path:
      - {time: 0, xyz: [-0.06, -0.12, 0.03]}
      - {time: 1, xyz: [-0.06, -0.12, 0]}
      - {time: 3, xyz: [-0.06, 0.12, 0], force: &press [0, 0, -10]}
      - {time: 3.6, xyz: [0, 0.12, 0], force: *press}
      - {time: 5.6, xyz: [0, -0.12, 0], force: *press}
      - {time: 6.2, xyz: [0.06, -0.12, 0], force: *press}
      - {time: 8.2, xyz: [0.06, 0.12, 0], force: *press}
      - {time: 9, xyz: [0.06, 0.12, 0.03]}
    volume:
      - {box: [0.3, 0.4, 0.2], xyz: [0, 0, 0.09]}
    approach: 0.05
    retreat: 0.05
    touch: [["?s", "?t"]]
    policy: {kind: force}

simulation:
  floor: -0.75
  quantities:
    water: {object: table, xyz: [0.2, 0.1, 0], size: [0.3, 0.36], colour: "#7fb8e655"}
    dirt: {object: table, xyz: [0.2, 0.1, 0], size: [0.18, 0.26], cell: 0.01, colour: "#5b3a1e"}
  transfers:
    - {from: dirt, by: sponge, force: [5, 30], only_if: [(wet table)]}
  facts:
    (wet table): {quantity: water, at_least: 0.5}
    (clean table): {quantity: dirt, at_most: 0.02}
