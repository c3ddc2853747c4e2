<?xml version="1.0"?>
<package format="3">
  <name>ask_cpp</name>
  <version>0.1.0</version>
  <description>Asks an operator a question from C++.</description>
  <maintainer email="maintainers@assist.example">The assist maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <depend>assist_msgs</depend>
  <depend>rclcpp_action</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
