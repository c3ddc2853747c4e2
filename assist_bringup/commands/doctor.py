"""`assist doctor`"""

import argparse
from dataclasses import asdict

from assist_bringup.commands.printing import print_json, print_lines
from assist_bringup.runtime.findings import examine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(args: argparse.Namespace) -> int:
    findings = list(examine())
    ready = all(finding.state != "missing" for finding in findings)
    if args.json:
        print_json({"ready": ready, "checks": [asdict(finding) for finding in findings]})
    else:
        print_lines(f"{f.state:8}{f.name:11}{f.detail}" for f in findings)
    return 0 if ready else 1
