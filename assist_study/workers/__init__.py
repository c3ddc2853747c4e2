"""Independent jobs on this machine's cores, or on a Dask cluster."""

from assist_study.workers.jobs import Job, Progress, Workers

__all__ = ["Job", "Progress", "Workers"]
