<?xml version="1.0"?>
<!-- Boston Dynamics' Spot with its arm. The lower jaw is fixed, 0.029 m from the tool along its -y. Sources: CREDITS.md. -->
<robot name="spot">
  <material name="yellow"><color rgba="0.98 0.76 0.08 1"/></material>
  <material name="black"><color rgba="0.11 0.11 0.12 1"/></material>
  <material name="grey"><color rgba="0.28 0.29 0.31 1"/></material>
  <material name="green"><color rgba="0.2 0.9 0.4 1"/></material>
  <link name="body">
    <inertial><origin xyz="0 0 -0.005"/><mass value="16.7077"/><inertia ixx="0.08154" iyy="0.54923" izz="0.56945" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.007 0 -0.0025"/><geometry><box size="0.868 0.248 0.193"/></geometry></collision>
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.47 0.178 0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 -0.089 -0.025" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.4"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 -0.089 0.055" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.4"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0.089 -0.025" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.4"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0.089 0.055" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.4"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.4 0.248 0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 0 -0.025" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.178"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 0 0.055" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.178"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0 -0.025" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.178"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0 0.055" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.178"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.4 0.178 0.15"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 -0.089 0.015"/><geometry><cylinder radius="0.035" length="0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 0.089 0.015"/><geometry><cylinder radius="0.035" length="0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 -0.089 0.015"/><geometry><cylinder radius="0.035" length="0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0.089 0.015"/><geometry><cylinder radius="0.035" length="0.08"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 -0.089 -0.025"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 -0.089 0.055"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 0.089 -0.025"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.2 0.089 0.055"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 -0.089 -0.025"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 -0.089 0.055"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0.089 -0.025"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0.089 0.055"/><geometry><sphere radius="0.035"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 0 0.0645"/><geometry><box size="0.845 0.16 0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 -0.08 0.06" rpy="0 1.5708 0"/><geometry><cylinder radius="0.025" length="0.795"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 -0.08 0.069" rpy="0 1.5708 0"/><geometry><cylinder radius="0.025" length="0.795"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 0.08 0.06" rpy="0 1.5708 0"/><geometry><cylinder radius="0.025" length="0.795"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 0.08 0.069" rpy="0 1.5708 0"/><geometry><cylinder radius="0.025" length="0.795"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 0 0.0645"/><geometry><box size="0.795 0.21 0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 0 0.06" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.025" length="0.16"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 0 0.069" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.025" length="0.16"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 0 0.06" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.025" length="0.16"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 0 0.069" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.025" length="0.16"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0025 0 0.0645"/><geometry><box size="0.795 0.16 0.059"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 -0.08 0.0645"/><geometry><cylinder radius="0.025" length="0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 0.08 0.0645"/><geometry><cylinder radius="0.025" length="0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 -0.08 0.0645"/><geometry><cylinder radius="0.025" length="0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 0.08 0.0645"/><geometry><cylinder radius="0.025" length="0.009"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 -0.08 0.06"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 -0.08 0.069"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 0.08 0.06"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.395 0.08 0.069"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 -0.08 0.06"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 -0.08 0.069"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 0.08 0.06"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.4 0.08 0.069"/><geometry><sphere radius="0.025"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.0045 0 -0.0125"/><geometry><box size="0.863 0.1 0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 -0.05 -0.05" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.793"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 -0.05 0.025" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.793"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 0.05 -0.05" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.793"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 0.05 0.025" rpy="0 1.5708 0"/><geometry><cylinder radius="0.035" length="0.793"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 0 -0.0125"/><geometry><box size="0.793 0.17 0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 0 -0.05" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.1"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 0 0.025" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.1"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 0 -0.05" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.1"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 0 0.025" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.1"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0045 0 -0.0125"/><geometry><box size="0.793 0.1 0.145"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 -0.05 -0.0125"/><geometry><cylinder radius="0.035" length="0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 0.05 -0.0125"/><geometry><cylinder radius="0.035" length="0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 -0.05 -0.0125"/><geometry><cylinder radius="0.035" length="0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 0.05 -0.0125"/><geometry><cylinder radius="0.035" length="0.075"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 -0.05 -0.05"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 -0.05 0.025"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 0.05 -0.05"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.392 0.05 0.025"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 -0.05 -0.05"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 -0.05 0.025"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 0.05 -0.05"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.401 0.05 0.025"/><geometry><sphere radius="0.035"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.0695"/><geometry><box size="0.44 0.2 0.059"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.05 -0.065 0.0945"/><geometry><box size="0.5 0.02 0.009"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.05 0.065 0.0945"/><geometry><box size="0.5 0.02 0.009"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.1 0.251 0.03"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.4345 -0.028 -0.0125"/><geometry><box size="0.009 0.024 0.075"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.4345 0.028 -0.0125"/><geometry><box size="0.009 0.024 0.075"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.4305 -0.06 -0.01"/><geometry><box size="0.011 0.006 0.06"/></geometry><material name="green"/></visual>
    <visual><origin xyz="0.4305 0.06 -0.01"/><geometry><box size="0.011 0.006 0.06"/></geometry><material name="green"/></visual>
  </link>
  <link name="fl_hip">
    <inertial><origin xyz="-0.0159 0.0086 0"/><mass value="1.1369"/><inertia ixx="0.00122" iyy="0.00159" izz="0.00173" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.015 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.09"/></geometry></collision>
    <visual><origin xyz="0 0.03 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.047" length="0.06"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.001 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.047" length="0.098"/></geometry><material name="black"/></visual>
  </link>
  <link name="fl_uleg">
    <inertial><origin xyz="0.0021 -0.0111 -0.0788"/><mass value="2.2562"/><inertia ixx="0.02693" iyy="0.02584" izz="0.00319" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.03"/><geometry><box size="0.098 0.106 0.18"/></geometry></collision>
    <collision><origin xyz="0.0075 0 -0.2325" rpy="0 3.07502 0"/><geometry><cylinder radius="0.042" length="0.2255"/></geometry></collision>
    <visual><origin xyz="0 0 -0.025" rpy="0 3.14159 0"/><geometry><cylinder radius="0.05" length="0.07"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.01"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.002 0.0035 -0.105" rpy="0.0111 3.09718 0"/><geometry><cylinder radius="0.043" length="0.0901"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.008 0.0015 -0.1975" rpy="0.02602 3.07214 0"/><geometry><cylinder radius="0.037" length="0.1153"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 0.003 -0.14"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.012 0 -0.255"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 0.003 -0.15"/><geometry><sphere radius="0.043"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 -0.028 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.056"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.017 0 -0.285" rpy="0 2.9997 0"/><geometry><cylinder radius="0.03" length="0.0707"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.025 0 -0.3205" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.06"/></geometry><material name="black"/></visual>
  </link>
  <link name="fl_lleg">
    <inertial><origin xyz="0.006 0 -0.1747"/><mass value="0.33"/><inertia ixx="0.00701" iyy="0.0071" izz="0.00015" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.14" rpy="0 3.14159 0"/><geometry><cylinder radius="0.026" length="0.34"/></geometry></collision>
    <collision><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.036"/></geometry></collision>
    <visual><origin xyz="0.003 0 -0.0625" rpy="0 3.01653 0"/><geometry><cylinder radius="0.021" length="0.1764"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.008 0 0.025"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.014 0 -0.15"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.007 0 -0.235" rpy="0 -3.05943 0"/><geometry><cylinder radius="0.016" length="0.1706"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <link name="fr_hip">
    <inertial><origin xyz="-0.0159 -0.0086 0"/><mass value="1.1369"/><inertia ixx="0.00122" iyy="0.00159" izz="0.00173" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 -0.015 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.09"/></geometry></collision>
    <visual><origin xyz="0 -0.03 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.047" length="0.06"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.001 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.047" length="0.098"/></geometry><material name="black"/></visual>
  </link>
  <link name="fr_uleg">
    <inertial><origin xyz="0.0021 0.0111 -0.0788"/><mass value="2.2562"/><inertia ixx="0.02693" iyy="0.02584" izz="0.00319" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.03"/><geometry><box size="0.098 0.106 0.18"/></geometry></collision>
    <collision><origin xyz="0.0075 0 -0.2325" rpy="0 3.07502 0"/><geometry><cylinder radius="0.042" length="0.2255"/></geometry></collision>
    <visual><origin xyz="0 0 -0.025" rpy="0 3.14159 0"/><geometry><cylinder radius="0.05" length="0.07"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.01"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.002 -0.0035 -0.105" rpy="-0.0111 3.09718 0"/><geometry><cylinder radius="0.043" length="0.0901"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.008 -0.0015 -0.1975" rpy="-0.02602 3.07214 0"/><geometry><cylinder radius="0.037" length="0.1153"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 -0.003 -0.14"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.012 0 -0.255"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 -0.003 -0.15"/><geometry><sphere radius="0.043"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0.028 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.056"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.017 0 -0.285" rpy="0 2.9997 0"/><geometry><cylinder radius="0.03" length="0.0707"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.025 0 -0.3205" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.06"/></geometry><material name="black"/></visual>
  </link>
  <link name="fr_lleg">
    <inertial><origin xyz="0.006 0 -0.1747"/><mass value="0.33"/><inertia ixx="0.00701" iyy="0.0071" izz="0.00015" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.14" rpy="0 3.14159 0"/><geometry><cylinder radius="0.026" length="0.34"/></geometry></collision>
    <collision><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.036"/></geometry></collision>
    <visual><origin xyz="0.003 0 -0.0625" rpy="0 3.01653 0"/><geometry><cylinder radius="0.021" length="0.1764"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.008 0 0.025"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.014 0 -0.15"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.007 0 -0.235" rpy="0 -3.05943 0"/><geometry><cylinder radius="0.016" length="0.1706"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <link name="hl_hip">
    <inertial><origin xyz="0.0159 0.0086 0"/><mass value="1.1369"/><inertia ixx="0.00122" iyy="0.00159" izz="0.00173" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.015 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.09"/></geometry></collision>
    <visual><origin xyz="0 0.03 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.047" length="0.06"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.001 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.047" length="0.098"/></geometry><material name="black"/></visual>
  </link>
  <link name="hl_uleg">
    <inertial><origin xyz="0.0021 -0.0111 -0.0788"/><mass value="2.2562"/><inertia ixx="0.02693" iyy="0.02584" izz="0.00319" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.03"/><geometry><box size="0.098 0.106 0.18"/></geometry></collision>
    <collision><origin xyz="0.0075 0 -0.2325" rpy="0 3.07502 0"/><geometry><cylinder radius="0.042" length="0.2255"/></geometry></collision>
    <visual><origin xyz="0 0 -0.025" rpy="0 3.14159 0"/><geometry><cylinder radius="0.05" length="0.07"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.01"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.002 0.0035 -0.105" rpy="0.0111 3.09718 0"/><geometry><cylinder radius="0.043" length="0.0901"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.008 0.0015 -0.1975" rpy="0.02602 3.07214 0"/><geometry><cylinder radius="0.037" length="0.1153"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 0.003 -0.14"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.012 0 -0.255"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 0.003 -0.15"/><geometry><sphere radius="0.043"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 -0.028 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.056"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.017 0 -0.285" rpy="0 2.9997 0"/><geometry><cylinder radius="0.03" length="0.0707"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.025 0 -0.3205" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.06"/></geometry><material name="black"/></visual>
  </link>
  <link name="hl_lleg">
    <inertial><origin xyz="0.006 0 -0.1747"/><mass value="0.33"/><inertia ixx="0.00701" iyy="0.0071" izz="0.00015" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.14" rpy="0 3.14159 0"/><geometry><cylinder radius="0.026" length="0.34"/></geometry></collision>
    <collision><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.036"/></geometry></collision>
    <visual><origin xyz="0.003 0 -0.0625" rpy="0 3.01653 0"/><geometry><cylinder radius="0.021" length="0.1764"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.008 0 0.025"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.014 0 -0.15"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.007 0 -0.235" rpy="0 -3.05943 0"/><geometry><cylinder radius="0.016" length="0.1706"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <link name="hr_hip">
    <inertial><origin xyz="0.0159 -0.0086 0"/><mass value="1.1369"/><inertia ixx="0.00122" iyy="0.00159" izz="0.00173" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 -0.015 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.09"/></geometry></collision>
    <visual><origin xyz="0 -0.03 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.047" length="0.06"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.001 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.047" length="0.098"/></geometry><material name="black"/></visual>
  </link>
  <link name="hr_uleg">
    <inertial><origin xyz="0.0021 0.0111 -0.0788"/><mass value="2.2562"/><inertia ixx="0.02693" iyy="0.02584" izz="0.00319" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.03"/><geometry><box size="0.098 0.106 0.18"/></geometry></collision>
    <collision><origin xyz="0.0075 0 -0.2325" rpy="0 3.07502 0"/><geometry><cylinder radius="0.042" length="0.2255"/></geometry></collision>
    <visual><origin xyz="0 0 -0.025" rpy="0 3.14159 0"/><geometry><cylinder radius="0.05" length="0.07"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0.01"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.05"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.002 -0.0035 -0.105" rpy="-0.0111 3.09718 0"/><geometry><cylinder radius="0.043" length="0.0901"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.008 -0.0015 -0.1975" rpy="-0.02602 3.07214 0"/><geometry><cylinder radius="0.037" length="0.1153"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 -0.003 -0.14"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.012 0 -0.255"/><geometry><sphere radius="0.037"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.004 -0.003 -0.15"/><geometry><sphere radius="0.043"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0.028 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.056"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.017 0 -0.285" rpy="0 2.9997 0"/><geometry><cylinder radius="0.03" length="0.0707"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.025 0 -0.3205" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.06"/></geometry><material name="black"/></visual>
  </link>
  <link name="hr_lleg">
    <inertial><origin xyz="0.006 0 -0.1747"/><mass value="0.33"/><inertia ixx="0.00701" iyy="0.0071" izz="0.00015" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.14" rpy="0 3.14159 0"/><geometry><cylinder radius="0.026" length="0.34"/></geometry></collision>
    <collision><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.036"/></geometry></collision>
    <visual><origin xyz="0.003 0 -0.0625" rpy="0 3.01653 0"/><geometry><cylinder radius="0.021" length="0.1764"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.008 0 0.025"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.014 0 -0.15"/><geometry><sphere radius="0.021"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.007 0 -0.235" rpy="0 -3.05943 0"/><geometry><cylinder radius="0.016" length="0.1706"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.3365"/><geometry><sphere radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <link name="arm_link_sh0">
    <inertial><origin xyz="-0.0084 0.0003 -0.0246"/><mass value="1.9047"/><inertia ixx="0.0089" iyy="0.00492" izz="0.0073" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.005 0 -0.0685"/><geometry><cylinder radius="0.07" length="0.047"/></geometry></collision>
    <collision><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.21"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0725"/><geometry><cylinder radius="0.068" length="0.055"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.19"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 -0.035"/><geometry><box size="0.08 0.16 0.05"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.077 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.054"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 -0.077 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.054"/></geometry><material name="yellow"/></visual>
  </link>
  <link name="arm_link_sh1">
    <inertial><origin xyz="0.0808 -0.0017 0.0005"/><mass value="1.857"/><inertia ixx="0.00262" iyy="0.02704" izz="0.0282" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.16925 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.038" length="0.3385"/></geometry></collision>
    <collision><origin xyz="0.335 0 0"/><geometry><sphere radius="0.038"/></geometry></collision>
    <visual><origin xyz="0.155 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.036" length="0.23"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.04 0 0"/><geometry><sphere radius="0.036"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.27 0 0"/><geometry><sphere radius="0.036"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.30425 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.03" length="0.0685"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.3385 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.08"/></geometry><material name="black"/></visual>
  </link>
  <link name="arm_link_el0">
    <inertial><origin xyz="0.0448 -0.0027 0.0499"/><mass value="0.9483"/><inertia ixx="0.00176" iyy="0.00269" izz="0.00203" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.006 0 0.016"/><geometry><box size="0.068 0.092 0.088"/></geometry></collision>
    <collision><origin xyz="0.069 0 0.075" rpy="0 1.5708 0"/><geometry><cylinder radius="0.042" length="0.138"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.028" length="0.092"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.015 0 0.04" rpy="0 0.40489 0"/><geometry><cylinder radius="0.033" length="0.0762"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.03 0 0.075"/><geometry><sphere radius="0.039"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.084 0 0.075" rpy="0 1.5708 0"/><geometry><cylinder radius="0.039" length="0.108"/></geometry><material name="black"/></visual>
  </link>
  <link name="arm_link_el1">
    <inertial><origin xyz="-0.1687 -0.0162 0"/><mass value="1.0175"/><inertia ixx="0.00118" iyy="0.01649" izz="0.0169" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.157 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.039" length="0.214"/></geometry></collision>
    <collision><origin xyz="-0.04 -0.049 0"/><geometry><box size="0.14 0.038 0.068"/></geometry></collision>
    <visual><origin xyz="-0.181 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.038" length="0.162"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.1 0 0"/><geometry><sphere radius="0.038"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.07 -0.0315 0" rpy="0.22607 1.5708 0"/><geometry><cylinder radius="0.024" length="0.1026"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.12 -0.02 0"/><geometry><sphere radius="0.024"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.02 -0.043 0"/><geometry><sphere radius="0.024"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.048 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.033" length="0.036"/></geometry><material name="black"/></visual>
  </link>
  <link name="arm_link_wr0">
    <inertial><origin xyz="0.0095 -0.0114 0"/><mass value="0.5826"/><inertia ixx="0.00047" iyy="0.00045" izz="0.00054" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.007 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.04" length="0.094"/></geometry></collision>
    <visual><origin xyz="-0.004 0 0"/><geometry><sphere radius="0.039"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.027 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.038" length="0.054"/></geometry><material name="black"/></visual>
  </link>
  <link name="arm_link_wr1">
    <inertial><origin xyz="0.0975 0.0001 -0.0112"/><mass value="0.9334"/><inertia ixx="0.00099" iyy="0.00197" izz="0.00166" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.098 0 -0.007"/><geometry><box size="0.084 0.084 0.086"/></geometry></collision>
    <collision><origin xyz="0.17 0 -0.0405"/><geometry><box size="0.06 0.064 0.023"/></geometry></collision>
    <collision><origin xyz="0.22 0 -0.0345"/><geometry><box size="0.04 0.036 0.011"/></geometry></collision>
    <visual><origin xyz="0.078 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.04" length="0.044"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.114 0 -0.013"/><geometry><box size="0.048 0.076 0.066"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.169 0 -0.0395"/><geometry><box size="0.062 0.06 0.017"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.222 0 -0.0355"/><geometry><cylinder radius="0.018" length="0.009"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.211 0 -0.0355"/><geometry><box size="0.022 0.036 0.009"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.1905 0 -0.03"/><geometry><box size="0.091 0.032 0.002"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.135 0 -0.008" rpy="0 1.5708 0"/><geometry><cylinder radius="0.012" length="0.01"/></geometry><material name="grey"/></visual>
  </link>
  <link name="arm_link_fngr">
    <inertial><origin xyz="0.0357 0.0007 -0.0123"/><mass value="0.2238"/><inertia ixx="0.00025" iyy="0.00048" izz="0.00059" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.036 0 0.004"/><geometry><box size="0.092 0.08 0.024"/></geometry></collision>
    <collision><origin xyz="0.0945 0 -0.016" rpy="0 0.96851 0"/><geometry><box size="0.0582 0.036 0.012"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.016" length="0.088"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.034 0 0.005"/><geometry><box size="0.068 0.072 0.022"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.068 0 0.005" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.011" length="0.072"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.093 0 -0.016" rpy="0 0.9273 0"/><geometry><box size="0.06 0.036 0.012"/></geometry><material name="black"/></visual>
  </link>
  <link name="tool"/>
  <joint name="fl_hx" type="revolute">
    <parent link="body"/><child link="fl_hip"/><origin xyz="0.29785 0.055 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="17.647" effort="45"/>
  </joint>
  <joint name="fl_hy" type="revolute">
    <parent link="fl_hip"/><child link="fl_uleg"/><origin xyz="0 0.11095 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.89885" upper="2.29511" velocity="17.647" effort="45"/>
  </joint>
  <joint name="fl_kn" type="revolute">
    <parent link="fl_uleg"/><child link="fl_lleg"/><origin xyz="0.025 0 -0.3205"/><axis xyz="0 1 0"/>
    <limit lower="-2.7929" upper="-0.2471" velocity="12" effort="115"/>
  </joint>
  <joint name="fr_hx" type="revolute">
    <parent link="body"/><child link="fr_hip"/><origin xyz="0.29785 -0.055 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="17.647" effort="45"/>
  </joint>
  <joint name="fr_hy" type="revolute">
    <parent link="fr_hip"/><child link="fr_uleg"/><origin xyz="0 -0.11095 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.89885" upper="2.29511" velocity="17.647" effort="45"/>
  </joint>
  <joint name="fr_kn" type="revolute">
    <parent link="fr_uleg"/><child link="fr_lleg"/><origin xyz="0.025 0 -0.3205"/><axis xyz="0 1 0"/>
    <limit lower="-2.7929" upper="-0.2471" velocity="12" effort="115"/>
  </joint>
  <joint name="hl_hx" type="revolute">
    <parent link="body"/><child link="hl_hip"/><origin xyz="-0.29785 0.055 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="17.647" effort="45"/>
  </joint>
  <joint name="hl_hy" type="revolute">
    <parent link="hl_hip"/><child link="hl_uleg"/><origin xyz="0 0.11095 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.89885" upper="2.29511" velocity="17.647" effort="45"/>
  </joint>
  <joint name="hl_kn" type="revolute">
    <parent link="hl_uleg"/><child link="hl_lleg"/><origin xyz="0.025 0 -0.3205"/><axis xyz="0 1 0"/>
    <limit lower="-2.7929" upper="-0.2471" velocity="12" effort="115"/>
  </joint>
  <joint name="hr_hx" type="revolute">
    <parent link="body"/><child link="hr_hip"/><origin xyz="-0.29785 -0.055 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="17.647" effort="45"/>
  </joint>
  <joint name="hr_hy" type="revolute">
    <parent link="hr_hip"/><child link="hr_uleg"/><origin xyz="0 -0.11095 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.89885" upper="2.29511" velocity="17.647" effort="45"/>
  </joint>
  <joint name="hr_kn" type="revolute">
    <parent link="hr_uleg"/><child link="hr_lleg"/><origin xyz="0.025 0 -0.3205"/><axis xyz="0 1 0"/>
    <limit lower="-2.7929" upper="-0.2471" velocity="12" effort="115"/>
  </joint>
  <joint name="arm_sh0" type="revolute">
    <parent link="body"/><child link="arm_link_sh0"/><origin xyz="0.292 0 0.188"/><axis xyz="0 0 1"/>
    <limit lower="-2.61799" upper="3.14159" velocity="10" effort="90.9"/>
  </joint>
  <joint name="arm_sh1" type="revolute">
    <parent link="arm_link_sh0"/><child link="arm_link_sh1"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-3.14159" upper="0.5236" velocity="10" effort="181.8"/>
  </joint>
  <joint name="arm_el0" type="revolute">
    <parent link="arm_link_sh1"/><child link="arm_link_el0"/><origin xyz="0.3385 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="3.14159" velocity="10" effort="90.9"/>
  </joint>
  <joint name="arm_el1" type="revolute">
    <parent link="arm_link_el0"/><child link="arm_link_el1"/><origin xyz="0.4033 0 0.075"/><axis xyz="1 0 0"/>
    <limit lower="-2.79253" upper="2.79253" velocity="10" effort="30.3"/>
  </joint>
  <joint name="arm_wr0" type="revolute">
    <parent link="arm_link_el1"/><child link="arm_link_wr0"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.8326" upper="1.8326" velocity="10" effort="30.3"/>
  </joint>
  <joint name="arm_wr1" type="revolute">
    <parent link="arm_link_wr0"/><child link="arm_link_wr1"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.87989" upper="2.87979" velocity="10" effort="30.3"/>
  </joint>
  <joint name="arm_f1x" type="revolute">
    <parent link="arm_link_wr1"/><child link="arm_link_fngr"/><origin xyz="0.11745 0 0.01482"/><axis xyz="0 1 0"/>
    <limit lower="-1.5708" upper="0" velocity="10" effort="15.32"/>
  </joint>
  <joint name="pinch" type="fixed">
    <parent link="arm_link_wr1"/><child link="tool"/><origin xyz="0.222 0 0" rpy="1.5707963268 0 1.5707963268"/>
  </joint>
</robot>
