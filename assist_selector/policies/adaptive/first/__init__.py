"""Revision 1, for the runs that were stored with it. Its numbers must never change."""
