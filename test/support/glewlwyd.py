"""A real OpenID Connect provider, Debian's Glewlwyd, on loopback with a database of its own."""

import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from support.browser import spare_port

requests = pytest.importorskip("requests")
jwk = pytest.importorskip("joserfc.jwk")
SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
CLIENT, SECRET, PASSWORD = "assist", "a-long-secret", "password"
_CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="WARNING"
cookie_secure=0
session_key="PROVIDER"
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
hash_algorithm="SHA512"
database={{type="sqlite3"; path="{folder}/provider.db";}}
"""
_PROPERTIES = {"groups": True, "login": False}  # Whether each is a list.


class Glewlwyd:
    def __init__(self, port):
        self.api = f"http://127.0.0.1:{port}/api"
        self.issuer = f"{self.api}/oidc"
        self._admin = self._session("admin")
        key = jwk.RSAKey.generate_key(2048)
        claims = {"groups": "groups", "preferred_username": "login"}
        parameters = {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.as_pem(private=True).decode(),
            "cert": key.as_pem(private=False).decode(),
            "jwks-show": True,
            "auth-type-code-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "subject-type": "public",
            "claims": [
                {"name": name, "user-property": held, "mandatory": True}
                for name, held in claims.items()
            ],
        }
        self._call("POST", "mod/plugin", module="oidc", name="oidc", parameters=parameters)

    def register(self, callback):
        self._admin.delete(f"{self.api}/client/{CLIENT}")
        client = {
            "client_id": CLIENT,
            "confidential": True,
            "client_secret": SECRET,
            "redirect_uri": [callback],
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
        }
        self._call("POST", "client", **client, scope=[], enabled=True)

    def put_user(self, account, login, groups):
        user = {"scope": ["openid", "g_profile"], "login": login, "groups": groups, "enabled": True}
        if self._admin.get(f"{self.api}/user/{account}").ok:
            self._call("PUT", f"user/{account}", **user)
        else:
            self._call("POST", "user", username=account, password=PASSWORD, **user)

    def sign_in(self, account, address):
        """Does what the provider's own page does, and returns where it sends the browser."""
        browser = self._session(account)
        browser.put(f"{self.api}/auth/grant/{CLIENT}", json={"scope": "openid"}).raise_for_status()
        return browser.get(f"{address}&g_continue", allow_redirects=False).headers["Location"]

    def _session(self, account):
        session = requests.Session()
        session.trust_env = False
        given = {"username": account, "password": PASSWORD}
        session.post(f"{self.api}/auth/", json=given).raise_for_status()
        return session

    def _call(self, method, path, **body):
        answer = self._admin.request(method, f"{self.api}/{path}", json=body)
        assert answer.ok, answer.text


@contextmanager
def glewlwyd(folder):
    if not (shutil.which("glewlwyd") and SCHEMA.exists()):
        pytest.skip("needs Debian's glewlwyd, an OpenID Connect provider")
    with closing(sqlite3.connect(folder / "provider.db")) as database, database:
        database.executescript(f"BEGIN; {SCHEMA.read_text()} COMMIT;")
        kept = {k: {"multiple": v, "read": True, "write": True} for k, v in _PROPERTIES.items()}
        settings = json.dumps({"use-glewlwyd-connection": True, "data-format": kept})
        database.execute("UPDATE g_user_module_instance SET gumi_parameters = ?", [settings])
    port = spare_port()
    (folder / "provider.conf").write_text(_CONFIG.format(port=port, folder=folder))
    with subprocess.Popen(["glewlwyd", f"--config-file={folder / 'provider.conf'}"]) as process:
        try:
            for _ in range(200):
                try:
                    provider = Glewlwyd(port)
                    break
                except requests.ConnectionError:
                    time.sleep(0.1)
            yield provider
        finally:
            process.kill()
