"""Signing in through a company's OpenID Connect provider. Its calls block, so use a thread."""

import re
import secrets
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assist_common.errors import AssistError, InputError
from assist_common.mission.sign_in import Rights, SignInSettings
from assist_common.optional import require
from assist_server.accounts.users import ROLES, User, check_name, digest, editing_users

TIMEOUT_S = 5.0


class ProviderDownError(AssistError):
    """The provider gave no usable answer."""


class SignInRefusedError(AssistError):
    """The provider's answer admits nobody."""


@dataclass(frozen=True)
class Attempt:
    """The secrets of one sign-in, which only the browser that began it holds."""

    state: str
    nonce: str
    verifier: str

    @classmethod
    def new(cls) -> "Attempt":
        return cls(*(secrets.token_urlsafe(36) for _ in range(3)))


class Provider:
    def __init__(self, settings: SignInSettings) -> None:
        self.settings = settings

    def address(self, attempt: Attempt, callback: str) -> str:
        """Where the browser signs in."""
        with self._asking() as client:
            found = client.create_authorization_url(
                callback, state=attempt.state, nonce=attempt.nonce, code_verifier=attempt.verifier
            )
        return str(found["url"])

    def admit(self, attempt: Attempt, callback: str, code: str, folder: Path) -> tuple[str, User]:
        """Store the user as the provider describes them now, and return them with their name."""
        settings = self.settings
        with self._asking() as client:
            token = client.fetch_access_token(callback, code=code, code_verifier=attempt.verifier)
            claims = client.parse_id_token(token, attempt.nonce)
            if not claims:
                raise SignInRefusedError("the provider sent no ID token")
            lacking = {settings.name_claim, settings.groups_claim} - claims.keys()
            if lacking and "userinfo_endpoint" in client.server_metadata:
                if (more := client.userinfo(token=token)).get("sub") != claims["sub"]:
                    raise SignInRefusedError("the provider's user info is of somebody else")
                claims = {**more, **claims}
        return admit_claims(claims, settings, folder)

    def _client(self) -> Any:
        base = require("authlib.integrations.base_client", "OpenID Connect", "authlib")
        session = require("authlib.integrations.requests_client", "OpenID Connect", "requests")
        settings = self.settings
        members = {"client_cls": session.OAuth2Session}
        kind = type("Client", (base.OAuth2Mixin, base.OpenIDMixin, base.BaseApp), members)
        return kind(
            base.FrameworkIntegration("assist"),
            client_id=settings.client_id,
            client_secret=client_secret(settings),
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(("openid", *settings.scopes))),
                "code_challenge_method": "S256",
                "default_timeout": TIMEOUT_S,
                "verify": str(settings.ca_file) if settings.ca_file else True,
            },
        )

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        """A new client each time finds the provider's current keys, or that it is down."""
        client = self._client()
        refusals = require("authlib.common.errors", "OpenID Connect").AuthlibBaseError
        try:
            yield client
        except refusals as error:
            raise SignInRefusedError(f"{self.settings.issuer}: {error!s:.200}") from None
        except (OSError, ValueError, RuntimeError) as error:  # Those of requests are OSErrors.
            raise ProviderDownError(f"{self.settings.issuer}: {error!s:.200}") from None


def client_secret(settings: SignInSettings) -> str:
    try:
        return settings.client_secret_file.read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError) as error:
        raise InputError(f"sign_in.client_secret_file: {error}; put the secret there") from None


def admit_claims(
    claims: Mapping[str, Any], settings: SignInSettings, folder: Path
) -> tuple[str, User]:
    """A name belongs to whoever first signed in with it, as people can rename themselves."""
    subject = digest(f"{claims['iss']} {claims['sub']}")
    groups = claims.get(settings.groups_claim)
    rights = rights_of(groups if isinstance(groups, list) else [groups], settings.groups)
    with editing_users(folder) as users:
        name = next((name for name, user in users.items() if user.subject == subject), "")
        users.pop(name, None)
        if rights:
            name = name or name_of(claims.get(settings.name_claim), settings.name_claim)
            check_name(name, rights.role)
            if name.lower() in map(str.lower, users):
                raise SignInRefusedError(f"the name {name} is another user's; remove that user")
            users[name] = User(**vars(rights), subject=subject)
            return name, users[name]
    raise SignInRefusedError(f"the claim {settings.groups_claim} names no group of sign_in.groups")


def rights_of(groups: Iterable[object], known: Mapping[str, Rights]) -> Rights | None:
    """The highest role, at the sites of the groups that give it. A lower role adds no site."""
    given = [known[group] for group in groups if isinstance(group, str) and group in known]
    if not given:
        return None
    top = max((ROLES.index(each.role), each.takes_control) for each in given)
    best = [each for each in given if (ROLES.index(each.role), each.takes_control) == top]
    everywhere = any(not each.sites for each in best)
    sites = () if everywhere else tuple(sorted({site for each in best for site in each.sites}))
    return Rights(role=best[0].role, sites=sites, takes_control=best[0].takes_control)


def name_of(claim: object, key: str) -> str:
    """ana.lopez@corp.example is ana_lopez, since a name is also an operator's id."""
    if not isinstance(claim, str):
        raise SignInRefusedError(f"the provider sent no {key}; set sign_in.name_claim or .scopes")
    plain = unicodedata.normalize("NFKD", claim.partition("@")[0]).encode("ascii", "ignore")
    return "_".join(re.findall(r"[a-z0-9]+", plain.decode().lower()))
