version: 1
description: Two KUKA iiwa 7 arms open a jar and spread peanut butter on bread.

robot:
  parts:
    - {urdf: "bundled:iiwa7.urdf", prefix: left_, xyz: [0, 0.42, 0]}
    - {urdf: "bundled:iiwa7.urdf", prefix: right_, xyz: [0, -0.42, 0]}
  arms:
    left:
      joints: [left_A1, left_A2, left_A3, left_A4, left_A5, left_A6, left_A7]
      tool: left_tool
      home: [0.3, 0.1, 0, -1.5, 0, 1.4, 0]
      accelerations: &iiwa7 [8.65, 5.44, 5.69, 11.01, 11.78, 13.76, 13.17]
      gripper: {joint: left_finger, open: 0.0425, closed: 0, width: 0.085}
    right:
      joints: [right_A1, right_A2, right_A3, right_A4, right_A5, right_A6, right_A7]
      tool: right_tool
      home: [-0.3, 0.1, 0, -1.5, 0, 1.4, 0]
      accelerations: *iiwa7
      gripper: {joint: right_finger, open: 0.0425, closed: 0, width: 0.085}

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
  jar:
    movable: true
    parent: table
    xyz: [0.27, 0.36, 0.07]
    mass: 0.4
    max_tilt: 0.25
    shapes:
      - {cylinder: {radius: 0.032, length: 0.14}, hollow: {wall: 0.003, depth: 0.05}, colour: "#b9772f"}
    grasps:
      - {kind: side, height: -0.015, pitch: [0.35, 0.6]}
  lid:
    movable: true
    parent: jar
    xyz: [0, 0, 0.085]
    mass: 0.03
    joint: {kind: screw, axis: [0, 0, 1], limit: 2.0, pitch: 0.001, lets_go_at: 1.7, friction: 0.1}
    shapes:
      - {cylinder: {radius: 0.034, length: 0.03}, colour: "#c0392b"}
  knife:
    movable: true
    parent: table
    xyz: [0.15, -0.5, 0.013]
    rpy: [0, 0, 0.2]
    mass: 0.08
    shapes:
      - {box: [0.11, 0.022, 0.026], colour: "#2f3338"}
      - {box: [0.1, 0.022, 0.003], xyz: [0.105, 0, 0], colour: "#d5d9de"}
    frames:
      tip: {xyz: [0.155, 0, 0]}
    grasps:
      - {xyz: [0, 0, 0.014], rpy: [3.1416, 0, 0], bounds: {x: [-0.02, 0]}, thickness: 0.022}
      - {xyz: [0, 0, 0.014], rpy: [3.1416, 0, 3.1416], bounds: {x: [0, 0.02]}, thickness: 0.022}
  bread:
    movable: true
    parent: table
    xyz: [0.3, -0.2, 0.008]
    mass: 0.3
    shapes:
      - {box: [0.12, 0.11, 0.016], colour: "#ecd3a0"}
    frames:
      top: {xyz: [0, 0, 0.008]}

predicates:
  empty: empty
  holding: holding
  on: on
  off: {travelled: {at_least: 0.99}}
  lid-of: given

observers:
  has-paste: driver
  loaded: driver
  covered: driver

skills:
  grasp:
    arm: ?a
    frame: ?i
    start: grasps
    path: [{take: "?i"}]
    approach: 0.08
    retreat: 0.03
    lift: 0.04

  put-down:
    arm: ?a
    tool: ?i
    frame: ?s
    start: resting
    path: [{release: "?i", onto: "?s"}]
    retreat: 0.08
    lift: 0.04

  open:
    arm: ?a
    hold:
      object: ?c
      frame: table
      regions:
        - {xyz: [0.2, 0.05, 0.11], bounds: {x: [-0.06, 0.06], y: [-0.05, 0.08], yaw: [-3.1416, 3.1416]}}
    frame: ?l
    moves: ?l
    start:
      regions: [{bounds: {yaw: [-3.1416, 3.1416]}}]
    path:
      - {time: 0, xyz: [0, 0, 0.012], rpy: [3.1416, 0, 0], travel: 0, take: "?l"}
      - {time: 2.5, xyz: [0, 0, 0.014], rpy: [3.1416, 0, 2.0], travel: 1}
      - {time: 3.2, xyz: [0, 0, 0.06], rpy: [3.1416, 0, 2.0], travel: 1}
      - {time: 4.6, xyz: [0.16, 0, 0.06], rpy: [3.1416, 0, 2.0], travel: 1}
      - {time: 6.4, xyz: [0.16, 0, -0.166], rpy: [3.1416, 0, 2.0], travel: 1, release: "?l", onto: table}
    approach: 0.08
    retreat: 0.1
    policy: {kind: playback, stiffness: 1500}

  scoop:
    arm: ?a
    tool: ?k/tip
    hold:
      object: ?c
      frame: table
      regions:
        - {xyz: [0.2, 0.12, 0.2], bounds: {x: [-0.08, 0.08], y: [-0.06, 0.08], z: [0, 0.08], yaw: [-3.1416, 3.1416]}}
    frame: ?c
    start:
      regions: [{bounds: {yaw: [-3.1416, 3.1416]}}]
    path:
      - {time: 0, xyz: [-0.008, 0, 0.1], rpy: [0, 1.5708, 0]}
      - {time: 1.5, xyz: [-0.008, 0, 0.015], rpy: [0, 1.5708, 0]}
      - {time: 2.7, xyz: [0.008, 0, 0.015], rpy: [0, 1.5708, 0]}
      - {time: 4.0, xyz: [0.008, 0, 0.1], rpy: [0, 1.5708, 0]}
    touch: [["?k", "?c"]]
    policy: {kind: playback}

  spread:
    arm: ?a
    tool: ?k/tip
    frame: ?f/top
    start:
      regions: [{bounds: {yaw: [-3.1416, 3.1416]}}]
    path:
      - {time: 0, xyz: [0.048, -0.029, 0.03], rpy: [0, 0.4, 0]}
      - {time: 0.8, xyz: [0.048, -0.029, -0.002], rpy: [0, 0.4, 0]}
      - {time: 1.8, xyz: [-0.04, -0.029, -0.002], rpy: [0, 0.4, 0]}
      - {time: 2.3, xyz: [-0.04, 0, -0.002], rpy: [0, 0.4, 0]}
      - {time: 3.3, xyz: [0.048, 0, -0.002], rpy: [0, 0.4, 0]}
      - {time: 3.8, xyz: [0.048, 0.029, -0.002], rpy: [0, 0.4, 0]}
      - {time: 4.8, xyz: [-0.04, 0.029, -0.002], rpy: [0, 0.4, 0]}
      - {time: 5.6, xyz: [-0.04, 0.029, 0.03], rpy: [0, 0.4, 0]}
    touch: [["?k", "?f"]]
    policy: {kind: playback}

simulation:
  floor: -0.75
  quantities:
    in-jar: {object: jar, xyz: [0, 0, 0.02], size: [0.04, 0.04], capacity: 30, colour: &paste "#a5682a"}
    on-knife: {object: knife, xyz: [0.135, 0, 0.0015], size: [0.04, 0.022], capacity: 3, colour: *paste}
    on-bread: {object: bread, xyz: [0, 0, 0.008], size: [0.11, 0.1], cell: 0.005, colour: *paste}
  transfers:
    - {from: in-jar, to: on-knife, force: [0.3, 30]}
    - {from: on-knife, to: on-bread, force: [0.3, 30]}
  facts:
    (has-paste jar): {quantity: in-jar, at_least: 0.1}
    (loaded knife): {quantity: on-knife, at_least: 0.5}
    (covered bread): {quantity: on-bread, at_least: 0.6}

# For two launches of lbr_fri_ros2_stack, with robot_name:=left and robot_name:=right. See docs/kuka.md.
drivers:
  ros2:
    tracking: 0.3  # the stack smooths commands, so a joint trails by about 0.1 s
    arms:
      left:
        trajectory: left/joint_trajectory_controller/follow_joint_trajectory
        joint_states: left/joint_states
        state: left/state
        open_loop_stiffness: 2000  # as set on the cabinet
        wrench: {topic: left/force_torque_broadcaster/wrench, link: left_hand}
        gripper: {action: left/gripper_controller/gripper_cmd, type: ParallelGripperCommand}
      right:
        trajectory: right/joint_trajectory_controller/follow_joint_trajectory
        joint_states: right/joint_states
        state: right/state
        open_loop_stiffness: 2000
        wrench: {topic: right/force_torque_broadcaster/wrench, link: right_hand}
        gripper: {action: right/gripper_controller/gripper_cmd, type: ParallelGripperCommand}
    poses:
      jar: perception/jar/pose
      lid: perception/lid/pose
      knife: perception/knife/pose
      bread: perception/bread/pose
    facts:
      (has-paste jar): perception/has_paste/jar
      (loaded knife): perception/loaded/knife
      (covered bread): perception/covered/bread
