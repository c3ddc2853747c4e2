"""The regression of `policies.hybrid` for one team, in as few array operations as it allows.

Each of the models fits pace and merit with the same covariance. `_shared` is (model, term, column),
with the columns of the covariance and then the two means. `_personal` is (operator, term, model,
column), with the columns of the slope on the shared weights, the two offsets, and the spread.
"""

import math
from dataclasses import dataclass

import numpy as np

from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.evidence import MODELS, Trust
from assist_selector.policies.adaptive.terms import FORM, INDICATOR_KINDS, Kind, Layout, priors
from assist_selector.policies.arrays import Array

_FIRST_RELEVANCE = 0.5
_MAX_RELEVANCE = 1e6


@dataclass(slots=True)
class Forecast:
    mean: Array  # (model, candidate, output)
    personal_variance: Array  # (model, candidate): what would remain if the shared were known.
    variance: Array
    rows: Array  # (candidate, model, column of `_personal`)
    gains: Array  # (model, candidate, column of `_shared`)


class Regression:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self._keep = math.exp(-1 / constants.form_events)
        self.layout = Layout(0, 0)
        self._priors = self._variances = priors(self.layout.shared, constants)
        size = len(self.layout.shared)
        self._shared = np.zeros((MODELS, size, size + 2))
        self._shared[:, range(size), range(size)] = self._priors
        for output in range(2):
            self._shared[:, self.layout.shared.index((Kind.ECHO, output)), size + output] = 1
        self._personal = np.zeros((0, 2, MODELS, size + 2 + 2))
        self._fresh = priors(self.layout.personal, constants)[:, FORM] * (1 - self._keep**2)
        self.strength = 0.0  # The indicators' summed squared weights.

    def resize(self, operators: int, layout: Layout) -> None:
        """What is new starts at its prior. No array is changed in place."""
        if operators == len(self._personal) and layout.shared == self.layout.shared:
            return
        size, own = len(layout.shared), len(layout.personal)
        kept = [layout.shared.index(term) for term in self.layout.shared]
        kept_own = [layout.personal.index(term) for term in self.layout.personal]
        columns = [*kept, size, size + 1]
        self._priors = priors(layout.shared, self._constants)
        variances, shared = self._priors.copy(), np.zeros((MODELS, size, size + 2))
        variances[:, kept] = self._variances
        shared[:, range(size), range(size)] = variances
        shared[np.ix_(range(MODELS), kept, columns)] = self._shared
        personal = np.zeros((operators, own, MODELS, size + 2 + own))
        for term, variance in enumerate(priors(layout.personal, self._constants).T):
            personal[:, term, :, size + 2 + term] = variance
        columns += [size + 2 + term for term in kept_own]
        known = range(len(self._personal))
        personal[np.ix_(known, kept_own, range(MODELS), columns)] = self._personal
        self.layout, self._variances = layout, variances
        self._shared, self._personal = shared, personal

    def forecast(self, seats: Array, shared: Array, personal: Array) -> Forecast:
        (count, size), own = shared.shape, personal.shape[1]
        blocks = self._personal[seats].reshape(count, own, -1)
        rows = (personal[:, None] @ blocks).reshape(count, MODELS, -1)
        rows[..., :size] += shared[:, None]
        by_model = rows.swapaxes(0, 1)
        loading = by_model[..., :size]
        gains = loading @ self._shared
        personal_variance = (rows[..., size + 2 :] @ personal[..., None])[..., 0].T
        variance = personal_variance + np.einsum("mci,mci->mc", loading, gains[..., :size])
        mean = gains[..., size:] + by_model[..., size : size + 2]
        return Forecast(mean, personal_variance, variance, rows, gains)

    def update(self, seat: int, candidate: int, forecast: Forecast, outputs: Array) -> Array:
        """Uses the forecast up. Returns each model's errors, (model, output)."""
        size = self._shared.shape[1]
        row, gain = forecast.rows[candidate], forecast.gains[:, candidate]
        row[:, size : size + 2] -= outputs
        step = row[:, size + 2 :].T / (1 + forecast.personal_variance[:, candidate])
        self._personal[seat] -= step[..., None] * row
        gain[:, size:] = excess = forecast.mean[:, candidate] - outputs
        step = gain[:, :size] / (1 + forecast.variance[:, candidate, None])
        self._shared -= np.einsum("mi,mj->mij", step, gain)
        return -excess

    def drift(self) -> None:
        """One event passes: form fades, and gains what keeps its variance steady."""
        column = self._personal[..., self._shared.shape[2] + FORM]
        self._personal[:, FORM] *= self._keep
        column *= self._keep
        column[:, FORM] += self._fresh

    def reset_shared(self, kind: Kind, slot: int) -> None:
        """Back to its prior, for another task type. Nobody's expected weights change."""
        term, size = self.layout.shared.index((kind, slot)), self._shared.shape[1]
        slopes = self._personal[..., term]
        self._personal[..., size : size + 2] += slopes[..., None] * self._shared[:, term, size:]
        slopes[:] = self._shared[:, term] = self._shared[:, :, term] = 0
        self._shared[:, term, term] = self._priors[:, term]

    def reset_speciality(self, slot: int) -> None:
        """Back to its prior, for another task type."""
        term = self.layout.personal.index((Kind.SPECIALITY, slot))
        column = self._personal[..., self._shared.shape[2] + term]
        column[:] = self._personal[:, term] = 0
        column[:, term] = priors(self.layout.personal, self._constants)[:, term]

    def review(self, trust: Trust) -> None:
        """Each indicator's priors widen or narrow to what the results show (MacKay's update)."""
        count, size = self.layout.indicators, self._shared.shape[1]
        if not count:
            return
        starts = [self.layout.shared.index((kind, 0)) for kind in INDICATOR_KINDS]
        places = np.add.outer(starts, range(count))
        weights, old = self._shared[:, places, size:], self._variances[:, places]
        self.strength = float((np.einsum("mo,mkio->ki", trust.total, weights) ** 2).sum())
        seen = (weights @ trust.probes.T) ** 2 @ trust.main / self._priors[:, places]
        measured = np.maximum(1 - self._shared[:, places, places] / old, 0)
        firmness, pooling = self._constants.relevance_firmness, self._constants.relevance_pooling
        pooled = (firmness * _FIRST_RELEVANCE + seen.sum(1)) / (firmness + measured.sum(1))
        relevance = (pooling * pooled[:, None] + seen) / (pooling + measured)
        new = np.minimum(relevance, _MAX_RELEVANCE) * self._priors[:, places]
        self._variances[:, places] = new = np.where(measured > 1e-12, new, old)

        places = places.ravel()  # As if they had begun with these priors:
        rows = self._shared[:, places]
        scaled = (1 / new - 1 / old).reshape(MODELS, -1, 1) * rows
        solved = np.linalg.solve(np.eye(len(places)) + scaled[..., places], scaled)
        self._shared -= rows[..., :size].swapaxes(1, 2) @ solved
        covariance = self._shared[..., :size]
        covariance[:] = (covariance + covariance.swapaxes(1, 2)) / 2

    def weights(self, seats: Array, trust: Trust) -> tuple[Array, Array]:
        """On pace plus merit: the shared, (term), and the personal, (candidate, term)."""
        size, total = self._shared.shape[1], trust.total
        means = np.einsum("mio,mo->mi", self._shared[..., size:], total)
        factors = np.concatenate([means, total], axis=1)
        return means.sum(axis=0), np.einsum(
            "ctmi,mi->ct", self._personal[seats, ..., : size + 2], factors
        )
