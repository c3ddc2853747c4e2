"""What a service adds: the web server, accounts, the audit log, metrics, alerts and reports."""
