"""The regression of `policies.hybrid` for one team, for all the models side by side."""

import math
from typing import NamedTuple

import numpy as np

from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.evidence import (
    MERIT,
    MODELS,
    PACE,
    PERSONAL_VARIANCE,
    VARIANCE,
    Trust,
)
from assist_selector.policies.adaptive.terms import (
    FORM,
    Kind,
    Layout,
    Term,
    priors,
)
from assist_selector.policies.arrays import Array
from assist_selector.policies.compiled import (
    Floats1,
    Floats2,
    Floats3,
    Floats4,
    Ints,
    helper,
    lanes,
    step,
)

_FIRST_RELEVANCE = 0.5
_MAX_RELEVANCE = 1e6


class Posterior(NamedTuple):
    """Each of the models fits pace and merit with the same covariance.

    `shared` is (row, term, model). Its row d is the covariance of each term with the one d places
    later, since going by diagonals makes for long, unbroken loops; its last two rows are the means.
    `personal` is (operator, term, column, model), with the columns of the slope on the shared
    weights, the two offsets, and the spread.
    """

    shared: Floats3
    personal: Floats4
    kept_form: float  # The share that outlasts an event.
    fresh_form: Floats1  # (model): the variance that then keeps form's steady.


class Regression:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self.layout = layout = Layout(0, 0)
        self._priors = self._variances = priors(layout.shared, constants)
        size, kept = len(layout.shared), math.exp(-1 / constants.form_events)
        shared = np.zeros((size + 2, size, MODELS))
        shared[0] = self._priors
        for output in (PACE, MERIT):
            shared[size + output, layout.shared.index((Kind.ECHO, output))] = 1
        fresh = priors(layout.personal, constants)[FORM] * (1 - kept**2)
        self.posterior = Posterior(shared, np.zeros((0, 2, size + 2 + 2, MODELS)), kept, fresh)
        self.strength = 0.0  # The indicators' summed squared weights.

    def resize(self, operators: int, layout: Layout) -> None:
        """What is new starts at its prior. No array is changed in place."""
        old = self.posterior
        if operators == len(old.personal) and layout.shared == self.layout.shared:
            return
        size, own = len(layout.shared), len(layout.personal)
        kept = _places(self.layout.shared, layout.shared)
        kept_own = _places(self.layout.personal, layout.personal)
        self._priors = priors(layout.shared, self._constants)
        variances, shared = self._priors.copy(), np.zeros((size + 2, size, MODELS))
        variances[kept], shared[size:, kept] = self._variances, old.shared[-2:]
        shared[0] = variances
        first, second = np.nonzero(kept[:, None] <= kept)
        shared[kept[second] - kept[first], kept[first]] = old.shared[second - first, first]
        personal, terms = np.zeros((operators, own, size + 2 + own, MODELS)), np.arange(own)
        personal[:, terms, size + 2 + terms] = priors(layout.personal, self._constants)
        columns = np.concatenate([kept, (size, size + 1), size + 2 + kept_own])
        personal[: len(old.personal), kept_own[:, None], columns] = old.personal
        self.layout, self._variances = layout, variances
        self.posterior = old._replace(shared=shared, personal=personal)

    def reset_shared(self, kind: Kind, slot: int) -> None:
        """Back to its prior, for another task type. Nobody's expected weights change."""
        term, size = self.layout.shared.index((kind, slot)), len(self.layout.shared)
        shared, personal, *_ = self.posterior
        slopes = personal[:, :, term : term + 1]
        personal[:, :, size : size + 2] += slopes * shared[size:, term]
        earlier = np.arange(term)
        slopes[:] = shared[:, term] = shared[term - earlier, earlier] = 0
        shared[0, term] = self._priors[term]

    def reset_speciality(self, slot: int) -> None:
        """Back to its prior, for another task type."""
        term = self.layout.personal.index((Kind.SPECIALITY, slot))
        personal = self.posterior.personal
        column = personal[:, :, len(self.layout.shared) + 2 + term]
        column[:] = personal[:, term] = 0
        column[:, term] = priors(self.layout.personal, self._constants)[term]

    def review(self, trust: Trust) -> None:
        """Each indicator's priors widen or narrow to what the results show (MacKay's update)."""
        if count := self.layout.indicators:
            self.strength = _review(
                self.posterior.shared,
                self._variances,
                self._priors,
                self.layout.indicator_starts,
                count,
                trust,
                self._constants,
            )

    def weights(self, seats: Array, trust: Trust) -> tuple[Array, Array]:
        """On pace plus merit: the shared, (term), and the personal, (candidate, term)."""
        size = len(self.layout.shared)
        means = (self.posterior.shared[size:] * trust.total[:, None]).sum(axis=0)
        factors = np.concatenate([means, trust.total])
        return means.sum(axis=1), np.tensordot(
            self.posterior.personal[seats, :, : size + 2], factors
        )


def _places(terms: list[Term], among: list[Term]) -> Array:
    places = {term: place for place, term in enumerate(among)}
    return np.array([places[term] for term in terms])


@helper
def _fill_row(row: Floats2, own: Floats3, shared: Floats1, personal: Floats1) -> None:
    """The features times one operator's part of the posterior, plus the shared features.

    Its first columns are the loading: how the forecast depends on the shared weights.
    """
    flat, blocks = row.reshape(row.size), own.reshape((len(own), row.size))
    for k in lanes(row.size):
        flat[k] = 0.0
    for term in range(len(personal)):
        feature = personal[term]
        if feature:
            for k in lanes(row.size):
                flat[k] += feature * blocks[term, k]
    for term in range(len(shared)):
        feature = shared[term]
        for m in lanes(row.shape[1]):
            row[term, m] += feature


@helper
def _subtract_products(table: Floats3, gain: Floats2, factor: Floats1) -> None:
    """A Kalman step on the shared part: less `factor` times the outer product of `gain`."""
    _, size, models = table.shape
    scaled = np.zeros((size, models))
    for i in range(size):
        for m in lanes(models):
            scaled[i, m] = gain[i, m] * factor[m]
        for row in range(size, size + 2):
            for m in lanes(models):
                table[row, i, m] -= scaled[i, m] * gain[row, m]
    diagonals = table.reshape((size + 2, size * models))
    first, gains = scaled.reshape(scaled.size), gain.reshape(gain.size)
    for d in range(size):
        second = gains[d * models :]
        for k in lanes((size - d) * models):
            diagonals[d, k] -= first[k] * second[k]


@helper
def forecast_of(posterior: Posterior, seats: Ints, shared: Floats2, personal: Floats2) -> Floats3:
    """(candidate, row, model), from features that are (candidate, term)."""
    table, people = posterior.shared, posterior.personal
    _, size, models = table.shape
    forecast, diagonals = np.zeros((len(seats), 4, models)), table.reshape((size + 2, -1))
    row, halves = np.zeros((people.shape[2], models)), np.zeros((size, models))
    loading, half = row.reshape(row.size), halves.reshape(halves.size)
    for c in range(len(seats)):
        _fill_row(row, people[seats[c]], shared[c], personal[c])
        for k in lanes(size * models):  # The covariance's upper half, times the loading.
            half[k] = 0.5 * diagonals[0, k] * loading[k]
        for d in range(1, size):
            later = loading[d * models :]
            for k in lanes((size - d) * models):
                half[k] += diagonals[d, k] * later[k]
        for i in range(size):
            for m in lanes(models):
                forecast[c, VARIANCE, m] += 2 * row[i, m] * halves[i, m]
        for output in range(2):
            for i in range(size):
                for m in lanes(models):
                    forecast[c, output, m] += row[i, m] * table[size + output, i, m]
        for term in range(personal.shape[1]):
            feature = personal[c, term]
            for m in lanes(models):
                forecast[c, PERSONAL_VARIANCE, m] += feature * row[size + 2 + term, m]
        for m in lanes(models):
            forecast[c, PACE, m] += row[size + PACE, m]
            forecast[c, MERIT, m] += row[size + MERIT, m]
            forecast[c, VARIANCE, m] += forecast[c, PERSONAL_VARIANCE, m]
    return forecast


@helper
def update(
    posterior: Posterior,
    seat: int,
    shared: Floats1,
    personal: Floats1,
    forecast: Floats2,
    pace: float,
    merit: float,
) -> None:
    """With one candidate's features, forecast and outputs."""
    table, own = posterior.shared, posterior.personal[seat]
    _, size, models = table.shape
    factor = np.zeros(models)
    row, gain = np.zeros((own.shape[1], models)), np.zeros((size + 2, models))
    _fill_row(row, own, shared, personal)
    for m in lanes(models):
        row[size + PACE, m] -= pace
        row[size + MERIT, m] -= merit
        gain[size + PACE, m] = forecast[PACE, m] - pace
        gain[size + MERIT, m] = forecast[MERIT, m] - merit
    for term in range(len(own)):
        for m in lanes(models):
            factor[m] = row[size + 2 + term, m] / (1 + forecast[PERSONAL_VARIANCE, m])
        for column in range(len(row)):
            for m in lanes(models):
                own[term, column, m] -= factor[m] * row[column, m]
    diagonals = table.reshape((size + 2, -1))
    loading, gains = row.reshape(row.size), gain.reshape(gain.size)
    for d in range(size):  # The covariance times the loading.
        later, later_gains = loading[d * models :], gains[d * models :]
        for k in lanes((size - d) * models):
            gains[k] += diagonals[d, k] * later[k]
        if d:
            for k in lanes((size - d) * models):
                later_gains[k] += diagonals[d, k] * loading[k]
    for m in lanes(models):
        factor[m] = 1 / (1 + forecast[VARIANCE, m])
    _subtract_products(table, gain, factor)


@helper
def drift(posterior: Posterior) -> None:
    """One event passes."""
    _, people, keep, fresh = posterior
    operators, terms, columns, models = people.shape
    spread = columns - terms + FORM
    for seat in range(operators):
        form = people[seat, FORM].reshape(columns * models)
        for k in lanes(len(form)):
            form[k] *= keep
        for term in range(terms):
            for m in lanes(models):
                people[seat, term, spread, m] *= keep
        for m in lanes(models):
            people[seat, FORM, spread, m] += fresh[m]


@step
def _review(
    table: Floats3,
    variances: Floats2,
    first_variances: Floats2,
    starts: Ints,
    indicators: int,
    trust: Trust,
    constants: Constants,
) -> float:
    """Returns the strength. `starts` has the first term of each kind that indicators have."""
    _, size, models = table.shape
    firmness, pooling = constants.relevance_firmness, constants.relevance_pooling
    seen, measured = np.zeros((size, models)), np.zeros((size, models))
    all_seen, all_measured = np.zeros((indicators, models)), np.zeros((indicators, models))
    strength = 0.0
    for start in starts:
        for i in range(indicators):
            term, weight = start + i, 0.0
            for m in range(models):
                pace, merit = table[size + PACE, term, m], table[size + MERIT, term, m]
                weight += trust.total[PACE, m] * pace + trust.total[MERIT, m] * merit
                for d in range(len(trust.main)):
                    along = pace * trust.probes[d, PACE] + merit * trust.probes[d, MERIT]
                    seen[term, m] += along * along * trust.main[d]
                seen[term, m] /= first_variances[term, m]
                measured[term, m] = max(1 - table[0, term, m] / variances[term, m], 0.0)
                all_seen[i, m] += seen[term, m]
                all_measured[i, m] += measured[term, m]
            strength += weight * weight

    # As if they had begun with the new priors: a change of precision is an observation of 0.
    gain, factor = np.zeros((size + 2, models)), np.zeros(models)
    for start in starts:
        for i in range(indicators):
            term = start + i
            for m in range(models):
                pooled = firmness * _FIRST_RELEVANCE + all_seen[i, m]
                pooled /= firmness + all_measured[i, m]
                relevance = (pooling * pooled + seen[term, m]) / (pooling + measured[term, m])
                old = variances[term, m]
                if measured[term, m] > 1e-12:
                    variances[term, m] = min(relevance, _MAX_RELEVANCE) * first_variances[term, m]
                precision = 1 / variances[term, m] - 1 / old
                factor[m] = precision / (1 + precision * table[0, term, m])
            for j in range(size + 2):
                row, first = (abs(j - term), min(j, term)) if j < size else (j, term)
                for m in lanes(models):
                    gain[j, m] = table[row, first, m]
            _subtract_products(table, gain, factor)
    return strength
