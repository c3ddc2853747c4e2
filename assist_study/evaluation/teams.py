"""Minimally overlapping teams (Burger, Grundlingh and van Vuuren 2006), as the paper uses them.

Teams are added one at a time. The next is the one that shares the fewest large overlaps with those
before it. Places are then handed over until nobody has two more than anybody else.
"""

import math
from itertools import combinations

import numpy as np

from assist_selector.policies.arrays import Array

MAX_CANDIDATES = 20_000  # Up to here every possible team is weighed; past it, a sample each time.
_SAMPLE = 200


def choose_teams(pool: int, size: int, count: int, rng: np.random.Generator) -> Array:
    """(team, operator): sorted places in the pool. All teams differ, so there may be fewer."""
    possible = math.comb(pool, size)
    count = min(count, possible)
    if possible <= MAX_CANDIDATES:
        return _from_all(pool, size, count, rng)
    return _from_samples(pool, size, count, rng)


def largest_overlap(teams: Array) -> int:
    """The most operators that any two teams share."""
    places = _places(teams, int(teams.max()) + 1)
    return int(np.triu(places @ places.T, 1).max())


def _places(teams: Array, pool: int) -> Array:
    places = np.zeros((len(teams), pool))
    np.put_along_axis(places, teams, 1.0, axis=1)
    return places


def _penalty(shared: Array, size: int, count: int) -> Array:
    """One overlap outweighs any number of smaller ones, as far as floating point allows."""
    base = min(count + 1.0, 10.0 ** (250 / size))
    return (base ** np.arange(size + 1))[shared.astype(int)]


def _from_all(pool: int, size: int, count: int, rng: np.random.Generator) -> Array:
    candidates = rng.permutation(np.array(list(combinations(range(pool), size))))
    places = _places(candidates, pool)
    overlap = np.zeros(len(candidates))
    taken = []
    for _ in range(count):
        taken.append(overlap.argmin())
        overlap += _penalty(places @ places[taken[-1]], size, count)
        overlap[taken[-1]] = np.inf
    return _balanced(candidates[taken], pool)


def _from_samples(pool: int, size: int, count: int, rng: np.random.Generator) -> Array:
    places = np.zeros((count, pool))
    teams: dict[tuple[int, ...], None] = {}
    looseness = 1.0
    while len(teams) < count:
        order = places.sum(axis=0) + looseness * rng.random((_SAMPLE, pool))
        candidates = np.sort(order.argsort(axis=1)[:, :size], axis=1)
        shared = _places(candidates, pool) @ places[: len(teams)].T
        team = tuple(candidates[_penalty(shared, size, count).sum(axis=1).argmin()].tolist())
        looseness = looseness + 1 if team in teams else 1.0
        if team not in teams:
            places[len(teams), team] = 1
            teams[team] = None
    return _balanced(np.array(list(teams)), pool)


def _balanced(teams: Array, pool: int) -> Array:
    """Hand places from the busiest to the idlest operator, where that adds the least overlap."""
    places = _places(teams, pool)
    size = teams.shape[1]
    while np.ptp(load := places.sum(axis=0)) > 1:
        busy, idle = load.argmax(), load.argmin()
        movable = np.flatnonzero(places[:, busy] > places[:, idle])
        changed = places[movable]
        changed[:, [busy, idle]] = 0, 1
        shared = changed @ places.T
        shared[np.arange(len(movable)), movable] = 0
        best = _penalty(shared, size, len(teams)).sum(axis=1).argmin()
        places[movable[best]] = changed[best]
    return np.nonzero(places)[1].reshape(teams.shape)
