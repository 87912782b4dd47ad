version: 1
description: Two arms over a table, for testing how motions are run.

robot:
  parts:
    - {urdf: "bundled:iiwa7.urdf", prefix: left_, xyz: [0, 0.5, 0]}
    - {urdf: "bundled:iiwa7.urdf", prefix: right_, xyz: [0, -0.5, 0]}
  arms:
    left:
      joints: [left_A1, left_A2, left_A3, left_A4, left_A5, left_A6, left_A7]
      tool: left_tool
      home: &home [0, 0.4, 0, -1.5, 0, 1.2416, 0]
      accelerations: &limits [4, 4, 4, 6, 6, 8, 8]
      gripper: {joint: left_finger, open: 0.0425, closed: 0, width: 0.085}
    right:
      joints: [right_A1, right_A2, right_A3, right_A4, right_A5, right_A6, right_A7]
      tool: right_tool
      home: *home
      accelerations: *limits
      gripper: {joint: right_finger, open: 0.0425, closed: 0, width: 0.085}

scene:
  table:
    xyz: [0.7, 0, 0]
    shapes:
      - {box: [1.0, 2.0, 0.04], xyz: [0, 0, -0.02]}
    surface: {size: [1.0, 2.0]}
  block:
    movable: true
    parent: table
    xyz: [-0.15, 0.5, 0.04]
    shapes:
      - {box: [0.04, 0.04, 0.08]}
  box:
    movable: true
    parent: table
    xyz: [0.3, 0, 0.05]
    shapes:
      - {box: [0.1, 0.1, 0.1]}
  cap:
    movable: true
    parent: box
    xyz: [0, 0, 0.06]
    joint: {kind: screw, axis: [0, 0, 1], limit: 2.0, pitch: 0.001, lets_go_at: 1.7, friction: 0.1}
    shapes:
      - {cylinder: {radius: 0.03, length: 0.02}}
  drawer:
    xyz: [1.0, -0.8, 0.1]
    joint: {kind: slide, axis: [-1, 0, 0], limit: 0.2, friction: 4}
    shapes:
      - {box: [0.2, 0.2, 0.02]}
    surface: {xyz: [0, 0, 0.01], size: [0.2, 0.2]}

predicates:
  holding: holding

skills:
  probe:
    arm: left
    frame: table
    start:
      regions: [{xyz: [-0.15, 0.5, 0.3], rpy: [3.1416, 0, 0]}]
