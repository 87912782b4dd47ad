<?xml version="1.0"?>
<package format="3">
  <name>lab6_description</name>
  <version>1.0.0</version>
  <description>An invented six-axis arm with a parallel gripper, for the tutorial.</description>
  <license>Apache-2.0</license>
</package>
