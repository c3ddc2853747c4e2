"""Which requests are wanted, and the terms under which the index finds a request."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from assist_server.ledger.request import Request
from assist_server.period import WHOLE, Period

LEAST_PREFIX = 3  # A shorter word is matched whole, as it would begin too many.
MAX_COMPLETIONS = 30
Completions = Callable[[str], Iterable[str]]  # The terms of the index that begin so.
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """All that is given must hold. A period is of the time of asking."""

    sites: Sequence[str] = ()
    robot: str = ""
    task: str = ""
    operator: str = ""
    mode: str = ""
    ending: str = ""
    words: Sequence[Sequence[str]] = ()  # Of each group, one must begin a word of the request.
    period: Period = WHOLE
    site_periods: Mapping[str, Period] = field(default_factory=dict)  # In place of `period`.

    @property
    def widest(self) -> Period:
        periods = [self.period, *self.site_periods.values()]
        return Period(min(p.since_s for p in periods), max(p.until_s for p in periods))

    def in_period(self, site: str, asked_s: float) -> bool:
        period = self.site_periods.get(site, self.period)
        return period.since_s <= asked_s < period.until_s

    def match(self, completions: Completions) -> str:
        """As a query of SQLite's FTS5; empty if it leaves nothing out."""
        names = "robot", "task", "operator", "mode", "ending"
        groups = [[_facet(name, value)] for name in names if (value := getattr(self, name))]
        groups.append([_facet("site", site) for site in self.sites])
        groups += [
            [_prefix(word, completions) for word in each if words_of(word)] for each in self.words
        ]
        return " AND ".join(f"({' OR '.join(group)})" for group in groups if group)


EVERY = Selection()


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def terms_of(row: Request) -> str:
    """Deleting a row from the index takes the same terms, so a change here is a new format."""
    facets: Iterable[tuple[str, str]] = (
        *((name, getattr(row, name)) for name in ("site", "robot", "task", "mode", "ending")),
        *(("operator", each) for each in row.helpers.split()),
    )
    names = f"{row.site} {row.robot} {row.task} {row.failure} {row.helpers} {row.opened_by}"
    told = f"{row.mode} {row.ending} {row.reason} {row.answer} {row.notes}"
    found = words_of(f"{names} {told}")
    return " ".join([*(_facet(*each) for each in facets), *found])


@lru_cache(10_000)
def _facet(name: str, value: str) -> str:
    """One term, which no word begins like."""
    digest = hashlib.blake2b(f"{name} {value}".encode(errors="replace"), digest_size=10)
    return f"§{digest.hexdigest()}"


def _prefix(text: str, completions: Completions) -> str:
    """FTS5 reads all that a prefix matches before it gives a row, but a whole term as it goes."""
    parts = []
    for word in words_of(text):
        longer = (
            [*islice(completions(word), MAX_COMPLETIONS + 1)] if word[LEAST_PREFIX - 1 :] else []
        )
        whole = " OR ".join(f'"{term}"' for term in longer or [word])
        parts.append(f'"{word}"*' if longer[MAX_COMPLETIONS:] else f"({whole})")
    return f"({' AND '.join(parts)})"
