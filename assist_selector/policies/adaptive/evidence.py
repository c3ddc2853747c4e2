"""How far to trust each model, judged by its past forecasts.

People and indicators may act on pace, on merit or on both. With the noise made round, six
directions in that plane are each tried as the main one; the direction at right angles to it holds
the rest, and is expected to be quieter. Every direction weighs the models by their Student-t
likelihood. The models are linear, so any direction's forecast follows from the two outputs.
"""

from dataclasses import dataclass

import numpy as np

from assist_selector.policies.arrays import Array

MODELS = 16
QUIET = np.arange(MODELS) == MODELS - 1  # The model in which next to nothing matters.
MEMORY = 500  # Results.
_TEMPER = 0.85  # No model is exact, so its likelihood counts for a little less.
_ANGLES = np.radians([0, 30, 60, 90, 120, 150])  # From pace alone, through merit alone.
_ANGLE_LOG_PRIOR = np.array([0, 0.2, -1, -1.3, -2.5, -2])
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_ACROSS = np.array([3, 4, 5, 0, 1, 2])
_LOG_PRIORS = np.outer([-3.0, 1.5], QUIET)[:, None, None]  # Along the main direction, and across.
_FIRST_NOISE = np.diag([0.09, 0.04])  # Worth one result.


@dataclass(frozen=True, slots=True)
class Trust:
    """With `d` a direction: a model's forecast along it is `outputs . probes[d]`."""

    probes: Array  # (team, direction, output)
    worth: Array  # (team, direction): a unit along it, in pace plus merit.
    main: Array  # (team, direction): the chance that it is the main one.
    weights: Array  # (team, direction, model): the chance of being in play with that model.
    models: Array  # (team, model): the chance of each.
    blend: Array  # (team, model x output, 2): turns forecasts into pace, and pace plus merit.
    noises: Array  # (team, model): turns the models' variances into one of pace plus merit.
    noise: Array  # (team, 1): the standard deviation of pace plus merit.
    pace_noise: Array  # (team): that of pace.

    @property
    def total(self) -> Array:
        """(team, model, output): turns forecasts or weights into pace plus merit."""
        return self.blend[..., 1].reshape(-1, MODELS, 2)


class Evidence:
    def __init__(self, teams: int) -> None:
        self._count = 0.0
        self._products = np.zeros((teams, MODELS, 2, 2))
        self._log_widths = np.zeros((teams, MODELS))

    def add(self, errors: Array, variances: Array) -> None:
        """`errors` is (team, model, output) and `variances` (team, model), noise included."""
        keep = 1 - 1 / MEMORY
        self._count = keep * self._count + 1
        self._products *= keep
        self._products += errors[..., None] * (errors / variances[..., None])[:, :, None]
        self._log_widths = keep * self._log_widths + np.log(variances)

    def trust(self) -> Trust:
        teams, count = len(self._products), self._count + 1
        errors = (self._products + _FIRST_NOISE) / count
        root = np.linalg.cholesky(errors.sum(axis=1) / MODELS)
        pace, link, merit = root[:, 0, :1], root[:, 1, :1], root[:, 1, 1:]
        probes = np.stack([(_COS - _SIN * link / merit) / pace, _SIN / merit], axis=-1)
        worth = _COS * (pace + link) + _SIN * merit
        pairs = (probes[..., None] * probes[:, :, None]).reshape(teams, -1, 4)
        along = pairs @ errors.reshape(teams, -1, 4).swapaxes(1, 2)

        fit = -_TEMPER / 2 * (self._log_widths[:, None] + count * np.log(along))
        (as_main, as_rest), (main_fit, rest_fit) = _normalised(fit + _LOG_PRIORS)
        main, _ = _normalised(_ANGLE_LOG_PRIOR + main_fit + rest_fit[:, _ACROSS])
        weights = main[..., None] * as_main + main[:, _ACROSS, None] * as_rest
        parts = probes[..., None] * np.stack([_COS * pace, worth], axis=-1)[:, :, None]
        blend = (weights.swapaxes(1, 2) @ parts.reshape(teams, -1, 4)).reshape(teams, -1, 2)
        noises = (weights * along * worth[..., None] ** 2).sum(axis=1)
        noise = np.sqrt(noises.sum(axis=1, keepdims=True))
        models = weights.sum(axis=1) / 2
        return Trust(probes, worth, main, weights, models, blend, noises, noise, pace[:, 0])


def _normalised(logs: Array) -> tuple[Array, Array]:
    """Shares along the last axis, and the log of their total."""
    top = logs.max(axis=-1, keepdims=True)
    shares = np.exp(logs - top)
    total = shares.sum(axis=-1, keepdims=True)
    return shares / total, (top + np.log(total))[..., 0]
