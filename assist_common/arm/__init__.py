"""An arm of any make: its chain of joints, and its topics."""
