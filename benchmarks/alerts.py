"""How many alerts a second reach a webhook on loopback, beside a bare loop of the same POSTs.

The courier is ticked at the alerts node's own pace.
"""

import json
import sys
import time
from collections import deque
from dataclasses import asdict
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_server.alerts.courier import Courier
from assist_server.alerts.escalator import MAX_UNSENT
from assist_server.alerts.events import Event
from assist_server.alerts.webhook import Webhook
from support.webhook_server import webhook_server

TICK_S = 0.25


def by_courier(address, events):
    courier = Courier(Webhook(address), unsent := deque(events))
    while unsent:
        time.sleep(TICK_S)
        courier.tick(time.monotonic())


def bare(address, events):
    connection = HTTPConnection(urlsplit(address).netloc)
    for event in events:
        connection.request("POST", "/", json.dumps(asdict(event)).encode())
        connection.getresponse().read()


def rate(send):
    events = [Event(event="silent", text=f"cart_{n} is silent") for n in range(MAX_UNSENT)]
    with webhook_server() as server:
        start_s = time.perf_counter()
        send(server.address, events)
        assert len(server.delivered) == len(events)
        return len(events) / (time.perf_counter() - start_s)


if __name__ == "__main__":
    ours, plain = rate(by_courier), rate(bare)
    print(f"{ours:.0f} alerts a second, {ours / plain:.2f} of a bare loop's {plain:.0f}")
