"""The web server: its listening socket and its routes."""
