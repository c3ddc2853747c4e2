"""Drive to a place, past rocks, sand and other rovers."""
