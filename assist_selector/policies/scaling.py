"""Running means and spreads, from the past and the present only."""

from dataclasses import dataclass

import numpy as np

from assist_selector.policies.arrays import Array, grown

MAX_SCORE = 4.0
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Moments:
    """Count, mean and summed squared deviation of each of an array of quantities."""

    count: Array
    mean: Array
    squares: Array

    @classmethod
    def empty(cls, *shape: int) -> "Moments":
        return cls(np.zeros(shape), np.zeros(shape), np.zeros(shape))

    def grown(self, *shape: int) -> "Moments":
        return Moments(*(grown(part, shape) for part in (self.count, self.mean, self.squares)))

    def including(self, values: Array) -> "Moments":
        """With the values along axis 1 added. NaN is skipped."""
        known = values == values
        deviations = np.where(known, values - self.mean[:, None], 0.0)
        count = self.count + known.sum(axis=1)
        shift = deviations.sum(axis=1) / np.maximum(count, 1)
        remaining = np.where(known, deviations - shift[:, None], 0.0)
        squares = self.squares + self.count * shift**2 + (remaining**2).sum(axis=1)
        return Moments(count, self.mean + shift, squares)

    def scores(self, values: Array) -> Array:
        """Standard scores of the values along axis 1."""
        spread = np.sqrt(self.squares / np.maximum(self.count, 1))
        return standard(values, self.mean[:, None], spread[:, None])


def standard(values: Array, centre: Array, spread: Array) -> Array:
    """Bounded standard scores. A missing value, or a spread that is rounding error, gives 0."""
    usable = (spread > _ROUNDING * np.abs(centre)) & (values == values)
    scores = np.divide(values - centre, spread, out=np.zeros(usable.shape), where=usable)
    return np.minimum(np.maximum(scores, -MAX_SCORE), MAX_SCORE)
