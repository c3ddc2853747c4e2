"""Policies by name, with those that other packages add."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

from assist_common.errors import InputError
from assist_common.settings import parse, suggest
from assist_selector.policies.adaptive import REVISION, AdaptiveSettings
from assist_selector.policies.adaptive.policy import Adaptive
from assist_selector.policies.base import Policy
from assist_selector.policies.fixed import LongestIdle, Random, Static, StaticSettings
from assist_selector.policies.kl_ucb import KlUcb
from assist_selector.policies.linucb import LinUcb, LinUcbSettings

ENTRY_POINT_GROUP = "assist.policies"
HINDSIGHT = "informed_static"


@dataclass(frozen=True)
class _NoSettings:
    pass


_BUILT_IN: dict[str, tuple[type, Callable[[Any], Policy]]] = {
    "random": (_NoSettings, lambda _: Random()),
    "longest_idle": (_NoSettings, lambda _: LongestIdle()),
    "static": (StaticSettings, Static),
    "kl_ucb": (_NoSettings, lambda _: KlUcb()),
    "linucb": (LinUcbSettings, LinUcb),
    "adaptive": (AdaptiveSettings, lambda settings: Adaptive(settings.exploration)),
}


def policy_names() -> list[str]:
    """Every name that `make_policy` takes."""
    return list(dict.fromkeys([*_BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def canonical_name(name: str) -> str:
    """`LinUCB` and `KL-UCB` are built-in names too. A plug-in's name is left as it is."""
    plain = name.lower().replace("-", "_")
    return plain if plain in (*_BUILT_IN, HINDSIGHT) else name


def revision_of(name: str) -> int:
    """Of today's code. Only `adaptive` has had more than one."""
    return REVISION if canonical_name(name) == "adaptive" else 1


def is_compiled(name: str) -> bool:
    """Whether it has steps of `policies.compiled`."""
    return canonical_name(name) == "adaptive"


def without_revision(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A run of `adaptive` stores its revision among its settings, but nobody can choose one."""
    stored_only = {"revision"} if canonical_name(name) == "adaptive" else set()
    return {key: value for key, value in settings.items() if key not in stored_only}


def make_policy(name: str, settings: Mapping[str, Any] | None = None) -> Policy:
    """A policy with no experience."""
    return policy_factory(name, settings)()


def policy_factory(name: str, settings: Mapping[str, Any] | None = None) -> Callable[[], Policy]:
    """Looks the name up once, for callers that need many policies."""
    name, given = canonical_name(name), dict(settings or {})
    if name == HINDSIGHT:
        raise InputError(
            f"policy {HINDSIGHT} needs everybody's results in hindsight, so only assist evaluate "
            "has it; use static with a table"
        )
    build = _built_in(name) if name in _BUILT_IN else _plug_in(name)

    def make() -> Policy:
        try:
            return build(dict(given))
        except (InputError, ValueError) as error:
            raise InputError(f"settings of policy {name}: {error}") from None

    return make


def _built_in(name: str) -> Callable[[dict[str, Any]], Policy]:
    kind, build = _BUILT_IN[name]

    def checked(settings: dict[str, Any]) -> Policy:
        if kind is _NoSettings and settings:
            raise InputError(f"it has none; remove {next(iter(settings))}")
        return build(parse(kind, settings))

    return checked


def _plug_in(name: str) -> Callable[[dict[str, Any]], Policy]:
    for entry in entry_points(group=ENTRY_POINT_GROUP, name=name):
        try:
            build: Callable[[dict[str, Any]], Policy] = entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"policy {name}: cannot load {entry.value} ({error}); reinstall its package"
            ) from None
        return build
    raise InputError(f"there is no policy {name!r:.60}; {suggest(name, policy_names())}")
