"""What is stored: tables, bags, a run's folder and report pages."""
