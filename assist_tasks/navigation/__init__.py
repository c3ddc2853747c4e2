"""Drive to a place, past rocks and sand."""
