"""What a fleet remembers of its sites: where robots get stuck, and the help that worked there."""
