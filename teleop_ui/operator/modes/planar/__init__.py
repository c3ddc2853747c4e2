"""The planar model of the paper's tasks of the arm, in a view of its work area."""
