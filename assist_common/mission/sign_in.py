"""The `sign_in` section: a company's OpenID Connect provider, and the rights of its groups."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from assist_common.settings import Name, Pattern, Range, Text

Role = Literal["viewer", "operator", "supervisor"]  # From the fewest rights to the most.
_ISSUER = Pattern(
    r"https://[^\s?#]{1,500}|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/[^\s?#]{0,500})?",
    "the provider's https address, such as https://login.example/realms/staff",
)


@dataclass(frozen=True, kw_only=True)
class Rights:
    role: Role
    sites: tuple[Name, ...] = ()  # Those that they are limited to; none is all.
    takes_control: bool = False  # Of robots that have not asked. A supervisor always may.


@dataclass(frozen=True, kw_only=True)
class SignInSettings:
    issuer: Annotated[str, _ISSUER]
    client_id: Text
    client_secret_file: Path
    groups: Annotated[dict[str, Rights], Range(1, 1000)]
    scopes: tuple[Text, ...] = ("profile",)  # Beside openid.
    name_claim: Text = "preferred_username"
    groups_claim: Text = "groups"
    ca_file: Path | None = None
