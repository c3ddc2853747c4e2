"""Looking after a service's folder: backups, restoring one, and erasing a person."""
