"""Self-contained HTML reports: `page` builds one, `figures` styles its plots."""
