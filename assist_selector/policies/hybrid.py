"""Bayesian linear regression with shared and personal weights, updated one result at a time.

    result = shared features . beta + personal features . theta[operator] + noise

Variances are in units of the noise's. Given beta, operators are independent, so the exact posterior
is kept as

    beta ~ N(mean, covariance),    theta[operator] | beta ~ N(offset + slope beta, spread)

and an update costs the same however many operators there are. Every array has a leading team axis.
Each team holds several models that differ in their priors, and a model fits each of several
outputs with the same covariance.
"""

from dataclasses import dataclass

import numpy as np

from assist_selector.policies.arrays import Array, grown


@dataclass(frozen=True, slots=True)
class Forecast:
    """Each is (team, model, candidate), most with a last axis of outputs or features."""

    mean: Array
    personal_variance: Array  # What would remain if beta were known.
    variance: Array
    loading: Array  # How the mean depends on beta.
    shared_gain: Array  # covariance @ loading
    personal_gain: Array  # spread @ personal features

    def of(self, chosen: Array) -> "Forecast":
        """For one candidate in each team."""
        teams = np.arange(len(chosen))
        return Forecast(*(getattr(self, name)[teams, :, chosen, None] for name in self.__slots__))


class HybridRegression:
    def __init__(self, teams: int, models: int, outputs: int = 1) -> None:
        self._teams = np.arange(teams)
        self._outputs = outputs
        self.mean = np.zeros((teams, models, 0, outputs))
        self.covariance = np.zeros((teams, models, 0, 0))
        # (team, operator, personal feature, model, column): the columns are offset, spread, slope.
        self._personal = np.zeros((teams, 0, 0, models, outputs))

    def resize(self, operators: int, shared_prior: Array, personal_prior: Array) -> None:
        """Append operators and features. Priors are variances, (model, feature)."""
        teams, old_operators, old_own, models, _ = self._personal.shape
        old_shared, shared, own = self.mean.shape[2], shared_prior.shape[1], personal_prior.shape[1]
        outputs = self._outputs
        self.mean = grown(self.mean, (teams, models, shared, outputs))
        self.covariance = grown(self.covariance, (teams, models, shared, shared))
        added = np.arange(old_shared, shared)
        self.covariance[..., added, added] = shared_prior[:, old_shared:]
        personal = np.zeros((teams, operators, own, models, outputs + own + shared))
        for feature in range(own):
            personal[:, :, feature, :, outputs + feature] = personal_prior[:, feature]
        kept, slope = personal[:, :old_operators, :old_own], outputs + own
        kept[..., : outputs + old_own] = self._personal[..., : outputs + old_own]
        kept[..., slope : slope + old_shared] = self._personal[..., outputs + old_own :]
        self._personal = personal

    def forecast(self, seats: Array, shared: Array, personal: Array) -> Forecast:
        """`seats` is (candidate) or (team, candidate); features are (team, candidate, feature)."""
        teams, _, own, models, columns = self._personal.shape
        candidates, outputs = shared.shape[1], self._outputs
        if seats.ndim == 1:
            blocks = self._personal[:, self._span(seats)]
        else:
            blocks = self._personal[self._teams[:, None], seats]
        product = personal[:, :, None] @ blocks.reshape(teams, candidates, own, models * columns)
        product = product.reshape(teams, candidates, models, columns).transpose(0, 2, 1, 3)
        personal_gain = product[..., outputs : outputs + own]
        loading = product[..., outputs + own :] + shared[:, None]
        shared_gain = loading @ self.covariance
        personal_variance = dot(personal_gain, personal[:, None])
        return Forecast(
            product[..., :outputs] + loading @ self.mean,
            personal_variance,
            personal_variance + dot(loading, shared_gain),
            loading,
            shared_gain,
            personal_gain,
        )

    def update(self, seat: Array, forecast: Forecast, result: Array) -> None:
        """`forecast` is for the one candidate in `seat`, and `result` is (team, output)."""
        error = result[:, None, None] - forecast.mean
        offset_error = error + forecast.loading @ self.mean
        row = np.concatenate([-offset_error, forecast.personal_gain, forecast.loading], axis=-1)
        gain = forecast.personal_gain[:, :, 0] / (1 + forecast.personal_variance)
        self._personal[self._teams, seat] -= np.einsum("tmf,tmc->tfmc", gain, row[:, :, 0])
        root = np.sqrt(1 + forecast.variance)
        step = forecast.shared_gain[:, :, 0] / root
        self.mean += np.einsum("tmi,tmo->tmio", step, error[:, :, 0] / root)
        self.covariance -= np.einsum("tmi,tmj->tmij", step, step)

    def change_prior(self, features: Array, precision: Array) -> None:
        """As if these shared weights had begun with so much more precision, which may be less."""
        rows = precision[..., None] * self.covariance[:, :, features]
        gain = np.linalg.solve(np.eye(len(features)) + rows[..., features], rows).swapaxes(2, 3)
        self.mean -= gain @ self.mean[:, :, features]
        covariance = self.covariance - gain @ self.covariance[:, :, features]
        self.covariance = (covariance + covariance.swapaxes(2, 3)) / 2

    def drift(self, seats: Array, feature: int, keep: float, variance: Array) -> None:
        """One step of theta <- keep * theta + noise, which has `variance` when left alone."""
        span, column = self._span(seats), self._outputs + feature
        self._personal[:, span, feature] *= keep
        self._personal[:, span, :, :, column] *= keep
        self._personal[:, span, feature, :, column] += variance * (1 - keep**2)

    def _span(self, seats: Array) -> Array:
        """An index that copies nothing when it stands for everybody in order."""
        everybody = seats.tolist() == list(range(self._personal.shape[1]))
        return slice(None) if everybody else seats


def dot(left: Array, right: Array) -> Array:
    return np.einsum("...i,...i->...", left, right)
