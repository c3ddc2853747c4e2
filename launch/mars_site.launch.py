"""A mission on Mars, in Gazebo, with the panels in rqt."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from assist_bringup.launching.arguments import ARGUMENTS
from assist_bringup.launching.mars_site import mission_actions
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=mission_actions)])
