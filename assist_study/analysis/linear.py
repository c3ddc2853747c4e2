"""The algebra that both models share: a regression with an intercept for each operator."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Term = tuple[str, ...]  # The variables that are multiplied. None make the intercept.
_RANK_TOLERANCE = 1e-9


def products(parts: Iterable[Array], rows: int) -> Array:
    """Every product of one column from each part."""
    return reduce(
        lambda left, right: (left[:, :, None] * right[:, None, :]).reshape(rows, -1),
        parts,
        np.ones((rows, 1)),
    )


def basis_of(columns: Array) -> Array:
    """Orthonormal columns with the same span, which cures both redundancy and bad scaling."""
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.array(left[:, sizes > sizes[0] * _RANK_TOLERANCE])


def own_means(values: Array, groups: Array) -> Array:
    """For each row, the mean of its group."""
    return np.array(np.bincount(groups, values)[groups] / np.bincount(groups)[groups])


def whiten(columns: Array, groups: Array, ratio: float) -> Array:
    """Multiply by V^(-1/2), where V = I + ratio * Z Z', so that least squares is GLS."""
    sizes = np.bincount(groups)
    sums = np.stack([np.bincount(groups, column) for column in columns.T], axis=1)
    shrink = (1 - 1 / np.sqrt(1 + ratio * sizes)) / sizes
    return np.array(columns - (sums * shrink[:, None])[groups])


def split_like(columns: Array, blocks: Mapping[Term, Array]) -> dict[Term, Array]:
    edges = np.cumsum([block.shape[1] for block in blocks.values()])
    return dict(zip(blocks, np.split(columns, edges, axis=1), strict=False))


def type_two(blocks: Mapping[Term, Array]) -> Iterator[tuple[Term, Array, Array]]:
    """For each term, a basis of what it adds to the terms that do not contain it, and its rest.

    The rest is its columns less what those terms explain. The span depends on neither the
    contrasts nor the aliased columns.
    """
    for term in filter(None, blocks):
        others = [block for other, block in blocks.items() if not set(term) <= set(other)]
        without = basis_of(np.hstack(others))
        added = basis_of(np.hstack([*others, blocks[term]])).shape[1] - without.shape[1]
        rest = blocks[term] - without @ (without.T @ blocks[term])
        yield term, np.linalg.svd(rest, full_matrices=False)[0][:, :added], rest
