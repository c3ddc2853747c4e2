"""How many alerts a second reach a webhook on loopback, at the alerts node's own pace of ticks."""

import sys
import time
from collections import deque
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_server.alerts.courier import Courier
from assist_server.alerts.events import Event
from assist_server.alerts.webhook import Webhook
from support.webhook_server import webhook_server

COUNT, TICK_S = 2000, 0.25

if __name__ == "__main__":
    unsent = deque(Event(event="silent", text=f"cart_{n} is silent") for n in range(COUNT))
    with webhook_server() as server:
        courier, start_s = Courier(Webhook(server.address), unsent), time.perf_counter()
        while unsent:
            courier.tick(time.monotonic())
            time.sleep(TICK_S)
        print(f"{len(server.delivered) / (time.perf_counter() - start_s):.0f} alerts a second")
