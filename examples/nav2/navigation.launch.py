"""Stock Nav2 with its output on cmd_vel_auto, for a base that must keep cmd_vel."""

import os

from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import SetRemap
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

# Each names its node. A remap for all nodes would also rename the smoother's input.
OUTPUTS = {
    "humble": ("velocity_smoother:cmd_vel_smoothed", "behavior_server:cmd_vel"),
    "jazzy": ("collision_monitor:cmd_vel", "docking_server:cmd_vel"),
}


def generate_launch_description() -> LaunchDescription:
    stock = PathJoinSubstitution([FindPackageShare("nav2_bringup"), "launch/navigation_launch.py"])
    remaps = [SetRemap(name, "cmd_vel_auto") for name in OUTPUTS[os.environ["ROS_DISTRO"]]]
    nav2 = IncludeLaunchDescription(PythonLaunchDescriptionSource(LaunchConfiguration("nav2")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("nav2", default_value=stock, description="Nav2's launch file"),
            GroupAction([*remaps, nav2]),
        ]
    )
