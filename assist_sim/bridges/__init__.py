"""The nodes that give every version of Gazebo the same ROS topics."""
