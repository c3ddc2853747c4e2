"""How the stack's parts hear each other and tell the time, on ROS or in memory."""
