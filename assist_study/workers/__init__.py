"""Independent jobs on this machine's cores, or on a Dask cluster."""

from assist_study.workers.jobs import Job, Progress, Workers, progress_bar

__all__ = ["Job", "Progress", "Workers", "progress_bar"]
