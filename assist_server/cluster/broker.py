"""The service's own nats-server, and the key without which nobody can join it.

The key is one certificate with its private half. Both ends show it and trust nothing else.
"""

import json
import os
import shutil
import ssl
from datetime import datetime
from ipaddress import ip_address
from pathlib import Path

from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_common.link.wire import MAX_RECORD_BYTES
from assist_common.optional import require
from assist_server.accounts.access import listen_on

KEY_FILE, CONFIG_FILE = "bus.key", "bus.conf"
TLS_NAME = "assist-bus"
MAX_PAYLOAD_BYTES = 2 * MAX_RECORD_BYTES


class Broker:
    """`address` is HOST:PORT to listen on. Raises if the server could not start there."""

    def __init__(self, address: str) -> None:
        require("nats", "--bus", "nats-py")
        require("cryptography", "--bus")
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])
        if not (program := shutil.which("nats-server", path=path)):
            raise AssistError("--bus needs nats-server; run: apt install nats-server")
        self._program = program
        try:
            with listen_on(address) as listener:
                self._host, self._port = listener.getsockname()[:2]
        except InputError as error:
            raise InputError(f"bus: {str(error).removeprefix('web: ')}") from None

    @property
    def address(self) -> str:
        """Where the service itself finds it."""
        host = ip_address(self._host)
        if host.version == 6:
            return f"[{'::1' if host.is_unspecified else host}]:{self._port}"
        return f"{'127.0.0.1' if host.is_unspecified else host}:{self._port}"

    def prepare(self, folder: Path) -> tuple[str, ...]:
        """Write its files, with a new key if there is none. Returns its command."""
        key, config = folder / KEY_FILE, folder / CONFIG_FILE
        files = dict.fromkeys(("cert_file", "key_file", "ca_file"), str(key))
        settings = {
            "host": self._host,
            "port": self._port,
            "max_payload": MAX_PAYLOAD_BYTES,
            "tls": {**files, "verify": True},
        }
        text = json.dumps(settings, indent=1, ensure_ascii=False).encode()
        try:
            if not key.exists():
                replace_file(key, _new_key(), 0o600)
            if not (config.exists() and config.read_bytes() == text):
                replace_file(config, text)
        except OSError as error:
            raise AssistError(f"{folder}: {error.strerror}; mend that, and try again") from None
        context_of(key)
        return self._program, "--config", str(config)


def context_of(key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_cert_chain(key, password="")
        context.load_verify_locations(key)
    except OSError as error:
        cause = "is no key of a bus" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"{key}: {cause}; a service with --bus writes {KEY_FILE} into its folder if it has none"
        ) from None
    return context


def _new_key() -> bytes:
    """It is valid at any date, since the machines' clocks need not agree."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    secret = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, TLS_NAME)])
    serial, dates = x509.random_serial_number(), (datetime(1970, 1, 1), datetime(9999, 1, 1))
    certificate = (
        x509.CertificateBuilder(name, name, secret.public_key(), serial, *dates)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(TLS_NAME)]), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .sign(secret, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = secret.private_bytes(pem, form, serialization.NoEncryption())
    return bytes(certificate.public_bytes(pem) + private)
