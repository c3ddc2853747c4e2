<?xml version="1.0"?>
<package format="3">
  <name>assist_sim</name>
  <version>0.2.0</version>
  <description>
    What the simulated Mars site needs besides assist_bringup: Gazebo and RViz. A robot or a
    service's machine needs none of it.
  </description>
  <maintainer email="maintainers@assist.example">The assist maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>assist_bringup</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">gazebo_msgs</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">gazebo_plugins</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">gazebo_ros</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">ros2run</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">ros_gz_bridge</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">ros_gz_sim</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">xvfb</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
