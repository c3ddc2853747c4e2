"""A lab's own robot: reading its SDF, URDF or xacro, and fitting it to the simulators."""
