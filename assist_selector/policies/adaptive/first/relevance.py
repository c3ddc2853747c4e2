"""Which indicators matter: a weight's prior widens or narrows to what the results show.

This is MacKay's re-estimation, with each indicator's three weights pooled.
"""

import numpy as np

from assist_selector.policies.adaptive.evidence import MODELS, Trust
from assist_selector.policies.adaptive.first.terms import INDICATOR_KINDS, Layout
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.hybrid import HybridRegression

_FIRST = 0.5  # The relevance of an indicator of which nothing is known.
# Well-measured weights' worth of trust in that figure, and of one weight's in its indicator's:
_FIRM, _POOLED = 0.5, 2.0


class Relevance:
    def __init__(self, teams: int) -> None:
        self._factors = np.ones((teams, MODELS, 0, len(INDICATOR_KINDS)))  # On prior variances.
        self.strength = np.zeros((teams, 1))  # The indicators' summed squared weights.
        self._places: Array = None
        self._priors: Array = None

    def resize(self, layout: Layout) -> None:
        shape = (layout.indicators, len(INDICATOR_KINDS))
        self._factors = grown(self._factors, (len(self._factors), MODELS, *shape), 1.0)
        places = [layout.shared.place(kind, i) for i in range(shape[0]) for kind in INDICATOR_KINDS]
        self._places = np.array(places, int).reshape(shape)
        self._priors = layout.shared.priors()[:, self._places]

    def review(self, model: HybridRegression, trust: Trust) -> None:
        if not self._places.size:
            return
        weights = np.einsum("tmo,tmiko->tik", trust.total, model.mean[:, :, self._places])
        self.strength = (weights**2).sum(axis=(1, 2))[:, None]
        places, old = self._places, self._factors * self._priors
        along = model.mean[:, :, places] @ trust.probes.swapaxes(1, 2)[:, None, None]
        size = (along**2 @ trust.main[:, None, None, :, None])[..., 0] / self._priors
        measured = np.maximum(1 - model.covariance[:, :, places, places] / old, 0)
        pooled = (_FIRM * _FIRST + size.sum(axis=-1)) / (_FIRM + measured.sum(axis=-1))
        factors = (_POOLED * pooled[..., None] + size) / (_POOLED + measured)
        self._factors = np.where(measured > 1e-12, np.minimum(factors, 1e6), self._factors)
        change = 1 / (self._factors * self._priors) - 1 / old
        model.change_prior(places.ravel(), change.reshape(*change.shape[:2], -1))
