"""What the launch files do: the overseer as a launch action, with the system's Gazebo and rqt."""
