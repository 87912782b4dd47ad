<robot name="post" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="post"><collision><geometry><sphere radius="$(arg rise)"/></geometry></collision></link>
</robot>
