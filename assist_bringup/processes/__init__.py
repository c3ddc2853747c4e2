"""A run's processes: which they are, and how they are started, watched and ended."""
