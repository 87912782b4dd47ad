<?xml version="1.0"?>
<!-- An invented six-axis arm with a parallel gripper. -->
<robot name="lab6">
  <material name="white"><color rgba="0.88 0.89 0.9 1"/></material>
  <material name="blue"><color rgba="0.2 0.42 0.68 1"/></material>
  <material name="black"><color rgba="0.18 0.19 0.21 1"/></material>

  <link name="base_link">
    <visual><geometry><mesh filename="package://lab6_description/meshes/base.stl" scale="0.001 0.001 0.001"/></geometry><material name="black"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/base.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="turret">
    <visual><geometry><mesh filename="package://lab6_description/meshes/turret.stl" scale="0.001 0.001 0.001"/></geometry><material name="blue"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/turret.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <visual><geometry><mesh filename="package://lab6_description/meshes/upper_arm.dae"/></geometry><material name="white"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/upper_arm.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="elbow">
    <visual><geometry><mesh filename="package://lab6_description/meshes/elbow.stl" scale="0.001 0.001 0.001"/></geometry><material name="blue"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/elbow.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="forearm">
    <visual><geometry><mesh filename="package://lab6_description/meshes/forearm.dae"/></geometry><material name="white"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/forearm.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="wrist">
    <visual><geometry><mesh filename="package://lab6_description/meshes/wrist.stl" scale="0.001 0.001 0.001"/></geometry><material name="blue"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/wrist.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <link name="palm">
    <visual><geometry><mesh filename="package://lab6_description/meshes/palm.obj"/></geometry><material name="black"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/palm.obj"/></geometry></collision>
  </link>
  <link name="finger_left">
    <visual><geometry><mesh filename="package://lab6_description/meshes/finger.obj"/></geometry><material name="white"/></visual>
    <collision><geometry><mesh filename="package://lab6_description/meshes/finger.obj"/></geometry></collision>
  </link>
  <link name="finger_right">
    <visual><origin rpy="0 0 3.14159265"/><geometry><mesh filename="package://lab6_description/meshes/finger.obj"/></geometry><material name="white"/></visual>
    <collision><origin rpy="0 0 3.14159265"/><geometry><mesh filename="package://lab6_description/meshes/finger.obj"/></geometry></collision>
  </link>
  <link name="tcp"/>

  <joint name="j1" type="revolute">
    <parent link="base_link"/><child link="turret"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" effort="150" velocity="2"/>
  </joint>
  <joint name="j2" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.15"/><axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" effort="150" velocity="2"/>
  </joint>
  <joint name="j3" type="revolute">
    <parent link="upper_arm"/><child link="elbow"/><origin xyz="0 0 0.36"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="80" velocity="2.5"/>
  </joint>
  <joint name="j4" type="revolute">
    <parent link="elbow"/><child link="forearm"/><origin xyz="0 0 0.12"/><axis xyz="0 0 1"/>
    <limit lower="-3.05" upper="3.05" effort="30" velocity="3"/>
  </joint>
  <joint name="j5" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.24"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="30" velocity="3"/>
  </joint>
  <joint name="j6" type="continuous">
    <parent link="wrist"/><child link="palm"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
    <limit effort="20" velocity="3"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="finger_left"/><origin xyz="0 0 0.06"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.035" effort="60" velocity="0.08"/>
  </joint>
  <joint name="grip_mirror" type="prismatic">
    <parent link="palm"/><child link="finger_right"/><origin xyz="0 0 0.06"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.035" effort="60" velocity="0.08"/>
    <mimic joint="grip"/>
  </joint>
  <joint name="tcp_mount" type="fixed">
    <parent link="palm"/><child link="tcp"/><origin xyz="0 0 0.118"/>
  </joint>
</robot>
