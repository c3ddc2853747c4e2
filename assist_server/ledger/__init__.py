"""One row for every request, derived from the journal: for History, exports and metrics."""
