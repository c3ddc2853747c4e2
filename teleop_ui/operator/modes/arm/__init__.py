"""Working a robot's arm and gripper by its wrist camera."""
