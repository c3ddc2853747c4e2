"""What a run decided, and the table and report that are made of it."""
