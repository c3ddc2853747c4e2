"""The simulated rover: its drive, arm and frames, and the node that runs its executive."""
