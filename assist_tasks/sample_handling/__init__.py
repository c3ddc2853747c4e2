"""Drop a sample into a funnel, through the wind."""
