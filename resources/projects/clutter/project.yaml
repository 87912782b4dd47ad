version: 1
description: One arm fetches a can from behind 15 others, and works out which to move.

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
  target: &target
    movable: true
    parent: table
    mass: 0.15
    grasps:
      - {kind: side, height: 0.04, pitch: [0, 0.2]}
    xyz: [0.250, 0.000, 0.075]
    shapes:
      - {cylinder: {radius: 0.03, length: 0.15}, colour: "#3f9d5a"}
  can1: &can
    <<: *target
    xyz: [0.346, 0.030, 0.075]
    shapes:
      - {cylinder: {radius: 0.03, length: 0.15}, colour: "#5b8fb9"}
  can2: {<<: *can, xyz: [0.251, 0.100, 0.075]}
  can3: {<<: *can, xyz: [0.155, 0.032, 0.075]}
  can4: {<<: *can, xyz: [0.190, -0.080, 0.075]}
  can5: {<<: *can, xyz: [0.308, -0.082, 0.075]}
  can6: {<<: *can, xyz: [0.449, 0.020, 0.075]}
  can7: {<<: *can, xyz: [0.399, 0.133, 0.075]}
  can8: {<<: *can, xyz: [0.293, 0.195, 0.075]}
  can9: {<<: *can, xyz: [0.170, 0.183, 0.075]}
  can10: {<<: *can, xyz: [0.077, 0.101, 0.075]}
  can11: {<<: *can, xyz: [0.051, -0.020, 0.075]}
  can12: {<<: *can, xyz: [0.101, -0.133, 0.075]}
  can13: {<<: *can, xyz: [0.207, -0.195, 0.075]}
  can14: {<<: *can, xyz: [0.330, -0.183, 0.075]}
  can15: {<<: *can, xyz: [0.423, -0.101, 0.075]}

predicates:
  empty: empty
  holding: holding
  on: on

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

simulation:
  floor: -0.75
