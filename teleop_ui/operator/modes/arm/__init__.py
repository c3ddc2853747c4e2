"""Working the Mars rover's arm from a view of its work area."""
