"""Who may sign in, and how the server is reached."""
