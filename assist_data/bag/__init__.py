"""Writing and reading rosbag2 bags without rosbag2."""
