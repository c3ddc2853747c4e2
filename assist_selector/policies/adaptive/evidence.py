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
_LOG_PRIORS = np.outer([-3.0, 1.5], QUIET)[:, None]  # Along the main direction, and across.
_FIRST_NOISE = np.diag([0.09, 0.04])  # Worth one result.


@dataclass(frozen=True, slots=True)
class Trust:
    """With `d` a direction: a model's forecast along it is `outputs . probes[d]`."""

    probes: Array  # (direction, output)
    main: Array  # (direction): the chance that it is the main one.
    models: Array  # (model): the chance of each.
    blend: Array  # (model x output, 2): turns forecasts into pace, and pace plus merit.
    noises: Array  # (model): turns the models' variances into one of pace plus merit.
    noise: float  # The standard deviation of pace plus merit.
    pace_noise: float

    @property
    def total(self) -> Array:
        """(model, output): turns forecasts or weights into pace plus merit."""
        return self.blend[:, 1].reshape(MODELS, 2)


class Evidence:
    def __init__(self) -> None:
        self._count = 0.0
        self._products = np.zeros((MODELS, 2, 2))
        self._log_widths = np.zeros(MODELS)

    def add(self, errors: Array, variances: Array) -> None:
        """`errors` is (model, output) and `variances` (model), noise included."""
        keep = 1 - 1 / MEMORY
        self._count = keep * self._count + 1
        self._products *= keep
        self._products += errors[..., None] * (errors / variances[:, None])[:, None]
        self._log_widths = keep * self._log_widths + np.log(variances)

    def trust(self) -> Trust:
        count = self._count + 1
        errors = (self._products + _FIRST_NOISE) / count
        (pace, _), (link, merit) = np.linalg.cholesky(errors.mean(axis=0))
        probes = np.stack([(_COS - _SIN * link / merit) / pace, _SIN / merit], axis=-1)
        worth = _COS * (pace + link) + _SIN * merit
        pairs = (probes[..., None] * probes[:, None]).reshape(-1, 4)
        along = pairs @ errors.reshape(-1, 4).T

        fit = -_TEMPER / 2 * (self._log_widths + count * np.log(along))
        (as_main, as_rest), (main_fit, rest_fit) = _normalised(fit + _LOG_PRIORS)
        main, _ = _normalised(_ANGLE_LOG_PRIOR + main_fit + rest_fit[_ACROSS])
        weights = main[:, None] * as_main + main[_ACROSS, None] * as_rest
        parts = probes[..., None] * np.stack([_COS * pace, worth], axis=-1)[:, None]
        blend = (weights.T @ parts.reshape(-1, 4)).reshape(-1, 2)
        noises = (weights * along * worth[:, None] ** 2).sum(axis=0)
        noise, models = float(np.sqrt(noises.sum())), weights.sum(axis=0) / 2
        return Trust(probes, main, models, blend, noises, noise, float(pace))


def _normalised(logs: Array) -> tuple[Array, Array]:
    """Shares along the last axis, and the log of their total."""
    top = logs.max(axis=-1, keepdims=True)
    shares = np.exp(logs - top)
    total = shares.sum(axis=-1, keepdims=True)
    return shares / total, (top + np.log(total))[..., 0]
