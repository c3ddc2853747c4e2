"""Signing in through OpenID Connect, against a real provider."""

from dataclasses import replace

import pytest

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.sign_in import Rights, SignInSettings
from assist_common.settings import parse
from assist_server.accounts.provider import name_of, rights_of
from assist_server.accounts.users import read_users
from assist_server.audit.log import Audit
from support.browser import spare_port
from support.glewlwyd import CLIENT, SECRET, glewlwyd
from support.web_site import Browser, serving

URL = pytest.importorskip("yarl").URL
GROUPS = {
    "leads": Rights(role="supervisor"),
    "north_crew": Rights(role="operator", sites=("north",)),
    "south_crew": Rights(role="operator", sites=("south",)),
    "north_leads": Rights(role="supervisor", sites=("north",)),
    "everyone": Rights(role="viewer"),
}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with glewlwyd(tmp_path_factory.mktemp("provider")) as started:
        yield started


@pytest.fixture
def site(provider, tmp_path):
    (secret := tmp_path / "secret").write_text(f"{SECRET}\n")
    with serving(tmp_path) as served:
        served.rig.pages.logins.sign_in = SignInSettings(
            issuer=provider.issuer,
            client_id=CLIENT,
            client_secret_file=secret,
            groups=GROUPS,
            scopes=(),
        )
        provider.register(f"{served.origin}/oidc/callback")
        yield served


def follow(browser, address):
    path = URL(address, encoded=True).relative() if "://" in address else address
    return browser.call("GET", path, allow_redirects=False).headers["Location"]


def sign_in(browser, provider, account):
    return follow(browser, provider.sign_in(account, follow(browser, "/oidc/start")))


def cause(folder):
    return Audit(folder, print).last("login_failed")["cause"]


def test_groups_give_the_role_and_the_sites_at_each_sign_in(site, provider):
    assert site.json("/api/login") == {"you": None, "provider": True}
    provider.put_user("a1", "Test.One@corp.example", ["north_crew", "south_crew", "chess"])
    assert sign_in(site, provider, "a1") == "/"
    you = site.json("/api/login")["you"]
    assert (you["name"], you["role"], you["sites"]) == ("test_one", "operator", ["north", "south"])

    provider.put_user("a1", "renamed", ["leads"])
    second = Browser(site)
    assert sign_in(second, provider, "a1") == "/"
    you = second.json("/api/login")["you"]
    assert (you["name"], you["role"], you["sites"]) == ("test_one", "supervisor", [])
    assert site.json("/api/login")["you"] is None

    provider.put_user("a1", "renamed", ["chess"])
    assert sign_in(site, provider, "a1") == "/#refused"
    assert second.json("/api/login")["you"] is None


def test_nobody_takes_another_users_name(site, provider, tmp_path):
    before = read_users(tmp_path)
    provider.put_user("a2", "Sam", ["everyone"])
    assert sign_in(site, provider, "a2") == "/#refused"
    assert "the name sam is another user's" in cause(tmp_path)
    assert read_users(tmp_path) == before
    assert site.login("sam").status == 200


def test_a_provider_user_has_no_password(site, provider):
    provider.put_user("a3", "three", ["leads"])
    assert sign_in(site, provider, "a3") == "/"
    assert [Browser(site).login("three", each).status for each in ("", "password")] == [401, 401]


def test_an_answer_serves_once_and_only_the_browser_that_asked(site, provider):
    provider.put_user("a4", "four", ["leads"])
    answer = provider.sign_in("a4", follow(site, "/oidc/start"))
    other = Browser(site)
    assert follow(other, answer) == "/#again"
    state = URL(follow(other, "/oidc/start")).query["state"]
    assert follow(other, str(URL(answer).update_query(state=state))) == "/#refused"
    assert other.json("/api/login")["you"] is None
    answer = provider.sign_in("a4", follow(site, "/oidc/start"))
    assert [follow(site, answer) for _ in range(2)] == ["/", "/#again"]


def test_a_provider_that_is_down_is_named_and_passwords_still_work(site, tmp_path):
    logins, issuer = site.rig.pages.logins, f"http://127.0.0.1:{spare_port()}"
    logins.sign_in = replace(logins.sign_in, issuer=issuer)
    assert follow(site, "/oidc/start") == "/#provider"
    assert cause(tmp_path).startswith(issuer)
    assert site.login("sam").status == 200


def test_a_wrong_client_secret_admits_nobody(site, provider, tmp_path):
    provider.put_user("a5", "five", ["leads"])
    (tmp_path / "secret").write_text("wrong")
    assert sign_in(site, provider, "a5") == "/#refused"
    assert "five" not in read_users(tmp_path)


def test_a_lower_role_does_not_widen_a_higher_one():
    assert rights_of(["everyone", "north_leads", "south_crew"], GROUPS) == GROUPS["north_leads"]
    assert rights_of(["leads", "north_leads"], GROUPS) == GROUPS["leads"]
    assert rights_of([None, {}, "Leads"], GROUPS) is None
    assert name_of("Zoë  O'Test@corp.example", "email") == "zoe_o_test"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"issuer": "http://login.example"}, "sign_in.issuer: expected the provider's https"),
        ({"groups": {"crew": {"role": "operator", "sites": ["west"]}}}, "has no site 'west'"),
    ],
)
def test_unsafe_settings_are_refused(change, message):
    given = {"issuer": "https://login.example", "client_id": "a", "client_secret_file": "b"}
    given |= {"groups": {"crew": {"role": "operator"}}, **change}
    with pytest.raises(InputError, match=message):
        parse(Mission, {"rovers": [], "operators": [{"id": "a"}], "sign_in": given})
