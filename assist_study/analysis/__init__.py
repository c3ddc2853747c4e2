"""A table's analysis: the paper's questions and model, and the policies of a team study."""
