"""The apprentice at work: what it learns from, and the paths that it suggests."""
