"""A recovery policy that is learned from people's paths, and is one more candidate to help."""
