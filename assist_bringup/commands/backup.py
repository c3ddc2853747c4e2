"""`assist backup`"""

import argparse
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_bringup.service.folder import check_service_folder
from assist_server.care.backup import back_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--state", type=Path, required=True, metavar="DIR", help="a service's folder")
    add("--out", type=Path, required=True, metavar="FILE", help="a new ZIP file")
    add("--no-bags", action="store_true", help="leave out the recordings, which are most of it")
    add("--json", action="store_true", help="print what was written as JSON")


def run(args: argparse.Namespace) -> int:
    check_service_folder(args.state)
    files = len(back_up(args.state, args.out, bags=not args.no_bags).written_s)
    size = args.out.stat().st_size
    line = (
        f"Wrote {args.out}: {files} files, {size / 1e6:.1f} MB. It holds secrets; keep it private."
    )
    print_result({"backup": args.out, "files": files, "bytes": size}, [line], as_json=args.json)
    return 0
