"""Each closed request as an episode to learn from, read from the bags of a run or a service."""

from assist_learning.episodes.course import Course, Series
from assist_learning.episodes.reading import Episode, read_episodes

__all__ = ["Course", "Episode", "Series", "read_episodes"]
