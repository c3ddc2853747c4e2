"""Studies: their protocol, planning, export and analysis; also evaluation, replay and staffing."""
