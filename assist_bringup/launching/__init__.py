"""The process list as `ros2 launch` actions, with the system's Gazebo and rqt."""
