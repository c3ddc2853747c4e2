"""The options of commands that spread their work over cores or a cluster."""

import argparse


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=int, metavar="N", help="processes on this machine (default: one a core)"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="use this Dask cluster, such as tcp://HOST:8786"
    )
