"""Close two jaws on an object."""
