"""Random generators that every process derives alike from the mission's seed."""

import zlib

import numpy as np


def generator(seed: int, *labels: str | int) -> np.random.Generator:
    """An independent stream for each list of labels, such as a robot's id and a purpose."""
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])
