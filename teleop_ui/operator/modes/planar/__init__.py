"""The planar model of the paper's grasping and sample handling, in a view of its work area."""
