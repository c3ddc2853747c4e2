"""The operator draws a way, and the robot follows it by itself."""
