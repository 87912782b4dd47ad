<robot name="cart">
  <link name="trunk"><collision><geometry><mesh filename="package://lab/meshes/wedge.obj" scale="0.2 0.2 0.2"/></geometry></collision></link>
  <link name="leg"><collision><geometry><capsule radius="0.02" length="0.2"/></geometry></collision></link>
  <link name="upper"><collision><geometry><cylinder radius="0.04" length="0.4"/></geometry></collision></link>
  <link name="palm"><collision><geometry><sphere radius="0.03"/></geometry></collision></link>
  <link name="finger"><collision><geometry><box size="0.02 0.01 0.06"/></geometry></collision></link>
  <link name="tip"/>
  <joint name="hip" type="continuous"><parent link="trunk"/><child link="leg"/><limit velocity="2"/></joint>
  <joint name="swing" type="revolute">
    <parent link="trunk"/><child link="upper"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/><limit lower="-3" upper="3"/>
  </joint>
  <joint name="reach" type="prismatic"><parent link="upper"/><child link="palm"/><limit lower="0" upper="0.5"/></joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="finger"/><origin xyz="0 0 0.06"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1"/>
  </joint>
  <joint name="flange" type="fixed"><parent link="palm"/><child link="tip"/><origin xyz="0 0 0.08"/></joint>
</robot>
