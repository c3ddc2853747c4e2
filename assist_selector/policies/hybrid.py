"""Bayesian linear regression with shared and personal weights, updated one result at a time.

    result = shared features . beta + personal features . theta[operator] + noise

Variances are in units of the noise's, and every weight has the prior N(0, 1). Given beta, operators
are independent, so the exact posterior is kept as

    beta ~ N(mean, covariance),    theta[operator] | beta ~ N(offset + slope beta, spread)

and an update costs the same however many operators there are. Every array has a leading team axis.
"""

from dataclasses import dataclass, replace

import numpy as np

from assist_selector.policies.arrays import Array, grown


@dataclass(frozen=True, slots=True)
class Forecast:
    """Each is (team, candidate). The last three have a further axis of features."""

    mean: Array
    personal_variance: Array  # What would remain if beta were known.
    variance: Array
    loading: Array  # How the mean depends on beta.
    shared_gain: Array  # covariance @ loading
    personal_gain: Array  # spread @ personal features


@dataclass
class HybridRegression:
    mean: Array
    covariance: Array
    personal: Array  # (team, operator, feature, column): the columns are offset, slope, spread.

    @classmethod
    def empty(cls, teams: int, shared: int) -> "HybridRegression":
        covariance = np.tile(np.eye(shared), (teams, 1, 1))
        return cls(np.zeros((teams, shared)), covariance, np.zeros((teams, 0, 0, 1 + shared)))

    def with_room(self, operators: int, own: int) -> "HybridRegression":
        """For so many operators and personal features. What is new starts at its prior."""
        teams, had_operators, had_own, _ = self.personal.shape
        if (operators, own) == (had_operators, had_own):
            return self
        first = 1 + self.mean.shape[1]
        personal = grown(self.personal, (teams, operators, own, first + own))
        personal[:, had_operators:, :, first:] = np.eye(own)
        personal[:, :, had_own:, first:] = np.eye(own)[had_own:]
        return replace(self, personal=personal)

    def forecast(self, seats: Array, shared: Array, personal: Array) -> Forecast:
        """`seats` is (candidate) or (team, candidate); features are (team, candidate, feature)."""
        teams, size = self.mean.shape
        product = (personal[:, :, None] @ self.personal[np.arange(teams)[:, None], seats])[:, :, 0]
        loading, personal_gain = product[..., 1 : 1 + size] + shared, product[..., 1 + size :]
        shared_gain, personal_variance = loading @ self.covariance, _dot(personal_gain, personal)
        return Forecast(
            product[..., 0] + _dot(loading, self.mean[:, None]),
            personal_variance,
            personal_variance + _dot(loading, shared_gain),
            loading,
            shared_gain,
            personal_gain,
        )

    def update(self, seat: Array, forecast: Forecast, result: Array) -> None:
        """`forecast` is for the one candidate in `seat`. That and `result` are (team)."""
        loading, personal_gain = forecast.loading[:, 0], forecast.personal_gain[:, 0]
        error = result[:, None] - forecast.mean
        offset_error = error + _dot(loading, self.mean)[:, None]
        row = np.concatenate([-offset_error, loading, personal_gain], axis=-1)
        gain = personal_gain / (1 + forecast.personal_variance)
        self.personal[np.arange(len(seat)), seat] -= gain[..., None] * row[:, None]
        root = np.sqrt(1 + forecast.variance)
        step = forecast.shared_gain[:, 0] / root
        self.mean += step * (error / root)
        self.covariance -= step[..., None] * step[:, None]


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("...i,...i->...", left, right)
