"""Jobs on an existing Dask cluster, which runs a killed worker's jobs again by itself."""

import logging
import pickle
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from operator import methodcaller
from typing import Any

from assist_common.errors import AssistError, InputError
from assist_common.optional import require

CONNECT_S = 10
_POLL_S = 0.2
IDLE_S = 120  # How long a cluster may have no worker, as while a batch queue starts some.


def on_cluster(
    jobs: Sequence[Callable[[], Any]], address: str
) -> Generator[tuple[int, Any], None, None]:
    """Each job's place and result, as it finishes."""
    dask = require("distributed", "--scheduler")
    # Sent as bytes, once: the scheduler needs no assist, and can give them to a new worker.
    packed = require("cloudpickle", "--scheduler").dumps(lambda index: jobs[index]())
    try:
        if not address.strip():  # Dask would start a cluster.
            raise ValueError("it is empty")
        client = dask.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address:.100}: cannot connect ({error}); give the address that "
            "dask scheduler prints, such as tcp://HOST:8786"
        ) from None
    log = logging.getLogger("distributed.client")
    log.addFilter(_has_no_traceback)  # The failure gets one message, below.
    try:
        work = client.submit(pickle.loads, packed, pure=False)
        futures = {
            client.submit(methodcaller("__call__", index), work, pure=False): index
            for index in range(len(jobs))
        }
        staffed_s = time.monotonic()
        while futures:
            time.sleep(_POLL_S)
            for future in [future for future in futures if future.done()]:
                yield futures.pop(future), future.result()
            if client.nthreads():
                staffed_s = time.monotonic()
            elif time.monotonic() - staffed_s > IDLE_S:
                raise AssistError(
                    f"--scheduler {address}: no worker for {IDLE_S} s; start some with dask worker"
                )
    except ImportError as error:
        raise AssistError(f"--scheduler: a worker lacks a package ({error}); install it") from None
    except (dask.KilledWorker, CancelledError, OSError) as error:
        raise AssistError(f"--scheduler {address}: the cluster failed ({error}); retry") from None
    finally:
        client.close()
        log.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
