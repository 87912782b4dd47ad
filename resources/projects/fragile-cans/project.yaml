version: 1
description: One arm fetches a can from a bay. A delicate can may be crushed when grasped, and must then be discarded.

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
  bay:
    parent: table
    xyz: [0.23, 0.27, 0.09]
    shapes:
      - {box: [0.02, 0.26, 0.18], xyz: [-0.135, 0, 0], colour: &steel "#8c939c"}
      - {box: [0.02, 0.26, 0.18], xyz: [0.135, 0, 0], colour: *steel}
      - {box: [0.29, 0.02, 0.18], xyz: [0, 0.14, 0], colour: *steel}
  bin:
    parent: table
    xyz: [-0.3, -0.6, 0.005]
    shapes:
      - {box: [0.45, 0.3, 0.01], colour: "#3d4248"}
    surface: top
  target: &target
    movable: true
    parent: table
    mass: 0.15
    grasps:
      - {kind: side, height: 0.04, pitch: [0, 0.05]}
    xyz: [0.230, 0.300, 0.075]
    shapes:
      - {cylinder: {radius: 0.03, length: 0.15}, colour: "#3f9d5a"}
  delicate1: &delicate
    <<: *target
    xyz: [0.230, 0.210, 0.075]
    shapes:
      - {cylinder: {radius: 0.03, length: 0.15}, colour: "#e8d9a8"}
  delicate2: {<<: *delicate, xyz: [0.230, 0.120, 0.075]}
  delicate3: {<<: *delicate, xyz: [0.230, 0.030, 0.075]}
  sturdy1: &sturdy
    <<: *target
    xyz: [0.082, 0.004, 0.075]
    shapes:
      - {cylinder: {radius: 0.03, length: 0.15}, colour: "#5b8fb9"}
  sturdy2: {<<: *sturdy, xyz: [0.134, -0.085, 0.075]}
  sturdy3: {<<: *sturdy, xyz: [0.230, -0.120, 0.075]}
  delicate4: {<<: *delicate, xyz: [0.326, -0.085, 0.075]}
  delicate5: {<<: *delicate, xyz: [0.378, 0.004, 0.075]}
  sturdy4: {<<: *sturdy, xyz: [-0.036, -0.017, 0.075]}
  sturdy5: {<<: *sturdy, xyz: [0.029, -0.151, 0.075]}
  sturdy6: {<<: *sturdy, xyz: [0.156, -0.230, 0.075]}
  delicate6: {<<: *delicate, xyz: [0.304, -0.230, 0.075]}
  delicate7: {<<: *delicate, xyz: [0.431, -0.151, 0.075]}
  delicate8: {<<: *delicate, xyz: [0.496, -0.017, 0.075]}

predicates:
  empty: empty
  holding: holding
  on: on
  delicate: given

observers:
  crushed: driver

skills:
  pick:
    arm: arm
    frame: ?c
    start: grasps
    path: [{take: "?c"}]
    approach: 0.1
    retreat: 0.1
    lift: 0.025

  place:
    arm: arm
    tool: ?c
    frame: ?s
    start: resting
    path: [{release: "?c", onto: "?s"}]
    retreat: 0.1
    lift: 0.025

  discard:
    arm: arm
    tool: ?c
    frame: ?b
    start: resting
    path: [{release: "?c", onto: "?b"}]
    retreat: 0.1
    lift: 0.025

simulation:
  floor: -0.75
  mishaps:
    - {sets: crushed, chance: 0.2, only: delicate}
