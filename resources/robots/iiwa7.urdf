<?xml version="1.0"?>
<!-- A KUKA LBR iiwa 7 R800 with a parallel gripper the size of a Robotiq 2F-85. Sources: CREDITS.md. -->
<robot name="iiwa7">
  <material name="silver"><color rgba="0.8 0.81 0.83 1"/></material>
  <material name="orange"><color rgba="1 0.42 0.04 1"/></material>
  <material name="steel"><color rgba="0.6 0.62 0.65 1"/></material>
  <material name="dark"><color rgba="0.2 0.21 0.23 1"/></material>
  <material name="black"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="blue"><color rgba="0.1 0.55 0.9 1"/></material>
  <link name="link_0">
    <inertial><origin xyz="-0.0129 0 0.07"/><mass value="4.8557"/><inertia ixx="0.01784" iyy="0.02229" izz="0.02133" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.004 0 0.05"/><geometry><cylinder radius="0.106" length="0.1"/></geometry></collision>
    <collision><origin xyz="0 0 0.1275"/><geometry><cylinder radius="0.085" length="0.055"/></geometry></collision>
    <visual><origin xyz="0 0 0.007"/><geometry><cylinder radius="0.104" length="0.014"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="-0.0865 0 0.0525"/><geometry><box size="0.053 0.09 0.065"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.0495"/><geometry><cylinder radius="0.095" length="0.071"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.084"/><geometry><sphere radius="0.0835"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.0925"/><geometry><cylinder radius="0.09" length="0.015"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.1275"/><geometry><cylinder radius="0.068" length="0.055"/></geometry><material name="silver"/></visual>
  </link>
  <link name="link_1">
    <inertial><origin xyz="0 -0.0348 0.1233"/><mass value="3.394"/><inertia ixx="0.02138" iyy="0.0204" izz="0.00756" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.068" length="0.06"/></geometry></collision>
    <collision><origin xyz="0 -0.0235 0.12125" rpy="0.31859 0 0"/><geometry><cylinder radius="0.066" length="0.1501"/></geometry></collision>
    <collision><origin xyz="0 -0.047 0.1925"/><geometry><sphere radius="0.068"/></geometry></collision>
    <visual><origin xyz="0 0 0.038"/><geometry><cylinder radius="0.066" length="0.056"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.0235 0.12925" rpy="0.35574 0 0"/><geometry><cylinder radius="0.066" length="0.1349"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.066"/><geometry><sphere radius="0.066"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.047 0.1925"/><geometry><sphere radius="0.066"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.012"/><geometry><cylinder radius="0.0675" length="0.008"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 -0.096 0.1925" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.032"/></geometry><material name="steel"/></visual>
  </link>
  <link name="link_2">
    <inertial><origin xyz="0 0.0398 0.0869"/><mass value="4.032"/><inertia ixx="0.0317" iyy="0.03008" izz="0.00967" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.0575 0"/><geometry><sphere radius="0.068"/></geometry></collision>
    <collision><origin xyz="0 0.034 0.0675" rpy="0.33502 0 0"/><geometry><cylinder radius="0.066" length="0.1429"/></geometry></collision>
    <collision><origin xyz="0 0.0105 0.15"/><geometry><cylinder radius="0.068" length="0.05"/></geometry></collision>
    <visual><origin xyz="0 0.034 0.0575" rpy="0.38798 0 0"/><geometry><cylinder radius="0.066" length="0.1242"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0575 0"/><geometry><sphere radius="0.066"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0105 0.115"/><geometry><sphere radius="0.066"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0105 0.145"/><geometry><cylinder radius="0.066" length="0.06"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.10625 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.0325"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0.011 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.06" length="0.022"/></geometry><material name="dark"/></visual>
  </link>
  <link name="link_3">
    <inertial><origin xyz="0 0.0348 0.1233"/><mass value="3.394"/><inertia ixx="0.02138" iyy="0.0204" izz="0.00756" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.0135"/><geometry><cylinder radius="0.068" length="0.093"/></geometry></collision>
    <collision><origin xyz="0 0.0235 0.12125" rpy="-0.31859 0 0"/><geometry><cylinder radius="0.066" length="0.1501"/></geometry></collision>
    <collision><origin xyz="0 0.047 0.1925"/><geometry><sphere radius="0.068"/></geometry></collision>
    <visual><origin xyz="0 0 0.0145"/><geometry><cylinder radius="0.066" length="0.071"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.0235 0.12125" rpy="-0.31859 0 0"/><geometry><cylinder radius="0.066" length="0.1501"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.05"/><geometry><sphere radius="0.066"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.047 0.1925"/><geometry><sphere radius="0.066"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 -0.029"/><geometry><cylinder radius="0.0675" length="0.008"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0.096 0.1925" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.032"/></geometry><material name="steel"/></visual>
  </link>
  <link name="link_4">
    <inertial><origin xyz="0 -0.0398 0.0869"/><mass value="4.032"/><inertia ixx="0.0317" iyy="0.03008" izz="0.00967" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 -0.0575 0"/><geometry><sphere radius="0.068"/></geometry></collision>
    <collision><origin xyz="0 -0.034 0.0675" rpy="-0.33502 0 0"/><geometry><cylinder radius="0.066" length="0.1429"/></geometry></collision>
    <collision><origin xyz="0 -0.0105 0.15"/><geometry><cylinder radius="0.068" length="0.05"/></geometry></collision>
    <visual><origin xyz="0 -0.034 0.0575" rpy="-0.38798 0 0"/><geometry><cylinder radius="0.066" length="0.1242"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 -0.0575 0"/><geometry><sphere radius="0.066"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 -0.0105 0.115"/><geometry><sphere radius="0.066"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 -0.0105 0.145"/><geometry><cylinder radius="0.066" length="0.06"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 -0.10625 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.0325"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 -0.011 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.06" length="0.022"/></geometry><material name="dark"/></visual>
  </link>
  <link name="link_5">
    <inertial><origin xyz="0 -0.0298 0.0763"/><mass value="1.5292"/><inertia ixx="0.00848" iyy="0.00714" izz="0.00385" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.0215"/><geometry><cylinder radius="0.068" length="0.107"/></geometry></collision>
    <collision><origin xyz="0 -0.0725 0.125"/><geometry><box size="0.096 0.045 0.13"/></geometry></collision>
    <collision><origin xyz="0 -0.0795 0.1925" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.039"/></geometry></collision>
    <visual><origin xyz="0 0 0.0055"/><geometry><cylinder radius="0.066" length="0.059"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.035"/><geometry><sphere radius="0.066"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.022 -0.056 0.0875" rpy="0.40328 0 0"/><geometry><cylinder radius="0.026" length="0.0815"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.022 -0.04 0.05"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.022 -0.072 0.125"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.022 -0.072 0.1575"/><geometry><cylinder radius="0.026" length="0.065"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.056 0.0875" rpy="0.40328 0 0"/><geometry><cylinder radius="0.026" length="0.0815"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.04 0.05"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.072 0.125"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.072 0.1575"/><geometry><cylinder radius="0.026" length="0.065"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.022 -0.056 0.0875" rpy="0.40328 0 0"/><geometry><cylinder radius="0.026" length="0.0815"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.022 -0.04 0.05"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.022 -0.072 0.125"/><geometry><sphere radius="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.022 -0.072 0.1575"/><geometry><cylinder radius="0.026" length="0.065"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.0765 0.1925" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.051" length="0.043"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 -0.028"/><geometry><cylinder radius="0.0675" length="0.008"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 -0.095 0.1925" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.036" length="0.01"/></geometry><material name="steel"/></visual>
  </link>
  <link name="link_6">
    <inertial><origin xyz="0 0.071 0.005"/><mass value="2.4036"/><inertia ixx="0.00707" iyy="0.0068" izz="0.00463" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.0707 -0.018"/><geometry><sphere radius="0.068"/></geometry></collision>
    <collision><origin xyz="0 0.0707 0.0325"/><geometry><cylinder radius="0.064" length="0.095"/></geometry></collision>
    <visual><origin xyz="0 0.0707 0.0025"/><geometry><cylinder radius="0.065" length="0.045"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0707 -0.02"/><geometry><sphere radius="0.065"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0707 0.025"/><geometry><sphere radius="0.065"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0.0707 0.061"/><geometry><cylinder radius="0.054" length="0.042"/></geometry><material name="silver"/></visual>
  </link>
  <link name="link_7">
    <inertial><origin xyz="0 0 0.0138"/><mass value="0.2595"/><inertia ixx="0.00017" iyy="0.00017" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.013"/><geometry><cylinder radius="0.052" length="0.044"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0055"/><geometry><cylinder radius="0.052" length="0.007"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.011"/><geometry><cylinder radius="0.051" length="0.026"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.0295"/><geometry><cylinder radius="0.04" length="0.011"/></geometry><material name="steel"/></visual>
  </link>
  <link name="hand">
    <inertial><origin xyz="0 0 0.046"/><mass value="0.777"/><inertia ixx="0.0009" iyy="0.0007" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.0375" length="0.07"/></geometry></collision>
    <collision><origin xyz="0 0 0.08"/><geometry><box size="0.036 0.12 0.04"/></geometry></collision>
    <visual><origin xyz="0 0 0.0305"/><geometry><cylinder radius="0.0375" length="0.039"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.0615"/><geometry><box size="0.06 0.06 0.033"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.082" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.084"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.042 0.082"/><geometry><sphere radius="0.018"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.042 0.082"/><geometry><sphere radius="0.018"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.032 0.0625" rpy="-0.60107 0 0"/><geometry><cylinder radius="0.015" length="0.0424"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.032 0.0625" rpy="0.60107 0 0"/><geometry><cylinder radius="0.015" length="0.0424"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.0055"/><geometry><cylinder radius="0.0375" length="0.011"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.062" rpy="0 1.5708 0"/><geometry><cylinder radius="0.006" length="0.062"/></geometry><material name="blue"/></visual>
  </link>
  <link name="finger_a">
    <inertial><origin xyz="0 0.008 -0.02"/><mass value="0.06"/><inertia ixx="3e-05" iyy="3e-05" izz="5e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.004 0.00025"/><geometry><box size="0.022 0.008 0.0375"/></geometry></collision>
    <collision><origin xyz="0 0.011 -0.03725"/><geometry><box size="0.022 0.014 0.0375"/></geometry></collision>
    <visual><origin xyz="0 0.0015 0.00025"/><geometry><box size="0.022 0.003 0.0375"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.0115 -0.042"/><geometry><box size="0.018 0.011 0.04"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.0055 -0.00175"/><geometry><box size="0.021 0.005 0.0405"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0.011 -0.024" rpy="0 1.5708 0"/><geometry><cylinder radius="0.007" length="0.022"/></geometry><material name="steel"/></visual>
  </link>
  <link name="finger_b">
    <inertial><origin xyz="0 -0.008 -0.02"/><mass value="0.06"/><inertia ixx="3e-05" iyy="3e-05" izz="5e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 -0.004 0.00025"/><geometry><box size="0.022 0.008 0.0375"/></geometry></collision>
    <collision><origin xyz="0 -0.011 -0.03725"/><geometry><box size="0.022 0.014 0.0375"/></geometry></collision>
    <visual><origin xyz="0 -0.0015 0.00025"/><geometry><box size="0.022 0.003 0.0375"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.0115 -0.042"/><geometry><box size="0.018 0.011 0.04"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.0055 -0.00175"/><geometry><box size="0.021 0.005 0.0405"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 -0.011 -0.024" rpy="0 1.5708 0"/><geometry><cylinder radius="0.007" length="0.022"/></geometry><material name="steel"/></visual>
  </link>
  <link name="tool"/>
  <joint name="A1" type="revolute">
    <parent link="link_0"/><child link="link_1"/><origin xyz="0 0 0.1475"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="1.71042" effort="176"/>
  </joint>
  <joint name="A2" type="revolute">
    <parent link="link_1"/><child link="link_2"/><origin xyz="0 -0.0105 0.1925"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="1.71042" effort="176"/>
  </joint>
  <joint name="A3" type="revolute">
    <parent link="link_2"/><child link="link_3"/><origin xyz="0 0.0105 0.2075"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="1.74533" effort="110"/>
  </joint>
  <joint name="A4" type="revolute">
    <parent link="link_3"/><child link="link_4"/><origin xyz="0 0.0105 0.1925"/><axis xyz="0 -1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="2.26893" effort="110"/>
  </joint>
  <joint name="A5" type="revolute">
    <parent link="link_4"/><child link="link_5"/><origin xyz="0 -0.0105 0.2075"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="2.44346" effort="110"/>
  </joint>
  <joint name="A6" type="revolute">
    <parent link="link_5"/><child link="link_6"/><origin xyz="0 -0.0707 0.1925"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="3.14159" effort="40"/>
  </joint>
  <joint name="A7" type="revolute">
    <parent link="link_6"/><child link="link_7"/><origin xyz="0 0.0707 0.091"/><axis xyz="0 0 1"/>
    <limit lower="-3.05433" upper="3.05433" velocity="3.14159" effort="40"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="link_7"/><child link="hand"/><origin xyz="0 0 0.035"/>
  </joint>
  <joint name="finger" type="prismatic">
    <parent link="hand"/><child link="finger_a"/><origin xyz="0 0 0.1558"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.0425" velocity="0.075" effort="235"/>
  </joint>
  <joint name="finger_mimic" type="prismatic">
    <parent link="hand"/><child link="finger_b"/><origin xyz="0 0 0.1558"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.0425" velocity="0.075" effort="235"/><mimic joint="finger"/>
  </joint>
  <joint name="pinch" type="fixed">
    <parent link="hand"/><child link="tool"/><origin xyz="0 0 0.1558"/>
  </joint>
</robot>
