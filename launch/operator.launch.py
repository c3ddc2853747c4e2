"""Join a running mission as an operator or the supervisor, in rqt."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from assist_bringup.launching.arguments import ARGUMENTS
from assist_bringup.launching.panels import joining_actions
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "operator",
                default_value="",
                description="An operator of the mission; empty to choose one in the panel.",
            ),
            DeclareLaunchArgument(
                "panel",
                default_value="operator",
                choices=["operator", "supervisor"],
                description="Which panel to open.",
            ),
            DeclareLaunchArgument(
                "namespace", default_value="", description="The namespace of the mission."
            ),
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in ARGUMENTS.items()
                if name in ("hang_limit", "network")
            ),
            OpaqueFunction(function=joining_actions),
        ]
    )
