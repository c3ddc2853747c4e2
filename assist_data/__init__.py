"""What is stored: tables, bags and their recorder, a run's folder and report pages."""
