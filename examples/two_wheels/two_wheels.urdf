<?xml version="1.0"?>
<!-- A robot with two driven wheels, and a smooth ball behind them. -->
<robot name="two_wheels">
  <material name="white"><color rgba="0.85 0.85 0.85 1"/></material>
  <material name="black"><color rgba="0.15 0.15 0.15 1"/></material>

  <link name="base_footprint"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/><origin xyz="0 0 0.2"/>
  </joint>
  <link name="base_link">
    <inertial>
      <origin xyz="-0.1 0 -0.08"/><mass value="24"/>
      <inertia ixx="1" iyy="1" izz="1.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><box size="0.8 0.44 0.16"/></geometry><material name="white"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><box size="0.8 0.68 0.16"/></geometry></collision>
    <visual>
      <origin xyz="-0.32 0 -0.12"/><geometry><sphere radius="0.08"/></geometry><material name="black"/>
    </visual>
    <collision><origin xyz="-0.32 0 -0.12"/><geometry><sphere radius="0.08"/></geometry></collision>
  </link>
  <gazebo reference="base_link"><mu1>0</mu1><mu2>0</mu2></gazebo>

  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/>
    <origin xyz="0 0.28 0" rpy="-1.5708 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="left_wheel">
    <inertial><mass value="3"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><cylinder radius="0.2" length="0.1"/></geometry><material name="black"/></visual>
    <collision><geometry><sphere radius="0.2"/></geometry></collision>
  </link>

  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/>
    <origin xyz="0 -0.28 0" rpy="1.5708 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="right_wheel">
    <inertial><mass value="3"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><cylinder radius="0.2" length="0.1"/></geometry><material name="black"/></visual>
    <collision><geometry><sphere radius="0.2"/></geometry></collision>
  </link>
</robot>
