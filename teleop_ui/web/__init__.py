"""The web server of a service."""
