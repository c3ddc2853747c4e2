"""The nodes that give both Gazebos the same ROS topics."""
