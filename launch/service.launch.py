"""A mission that runs until it is stopped, and carries on from its folder: `assist serve`."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from assist_bringup.launching.service import SERVICE_ARGUMENTS, service_actions
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in SERVICE_ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=service_actions)])
