"""A mission that runs until it is stopped, and carries on from its folder."""
