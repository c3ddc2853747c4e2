"""`assist physio`: recognise a recording, summarise it and plot it."""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from assist_bringup.commands.offline_options import pairs
from assist_common.mission.sources import Source
from assist_common.settings import parse
from assist_data.output import result_folder
from assist_data.report.identity import identify
from physio_bridge.recordings.model import Recording
from physio_bridge.sources.replay import read_source
from physio_bridge.summary import Summary, summarise

REPORT = "report.html"
_LONG_BYTES = 20_000_000  # Such a file holds a wave, and its libraries load while it is read.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="a file, a folder or a zip")
    add_layout_arguments(parser)
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="where report.html goes (default: a new physio_NNN; none with --json)",
    )
    add("--json", action="store_true", help="print the summary as JSON")


def add_layout_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--column",
        action="append",
        default=[],
        metavar="SIGNAL=COLUMN",
        help="the column (name, or number from 1) of time, rr, ecg, ppg, gsr, heart_rate, "
        "breathing_wave, pupil_mm, contact or your own signal",
    )
    add(
        "--unit",
        action="append",
        default=[],
        metavar="SIGNAL=UNIT",
        help="for example rr=s, gsr=kohm or time=ms",
    )
    add("--rate-hz", type=float, help="rows a second, in place of a time column")


def read(path: Path, args: argparse.Namespace) -> Recording:
    settings = {
        "kind": "recording",
        "path": str(path),
        "columns": pairs("--column", args.column, "gsr=Resistance"),
        "units": pairs("--unit", args.unit, "gsr=kohm"),
        "rate_hz": args.rate_hz,
    }
    return read_source(parse(Source, settings))


def run(args: argparse.Namespace) -> int:
    reported = bool(args.out or not args.json)
    with ThreadPoolExecutor(1) as loader:
        if _is_long(args.path):
            loader.submit(import_module, "scipy.signal")
            if reported:
                loader.submit(import_module, "physio_bridge.report")
        recording = read(args.path, args)
    identity = identify(args.path) if reported else None
    summary = summarise(recording)
    facts = _facts(recording.format, summary)
    if identity:
        from physio_bridge.report import recording_page  # matplotlib takes a second.

        page = recording_page(args.path, identity, recording, summary)
        if args.out:  # It may hold other files, such as the recording.
            page.write(args.out / REPORT)
        else:
            with result_folder(None, "physio") as folder:
                page.write(folder.draft / REPORT)
        facts["report"] = str((args.out or folder.path) / REPORT)
    for notice in summary.notices:
        print(f"assist: note: {notice}", file=sys.stderr)
    if args.json:
        print(json.dumps(facts | {"notices": summary.notices}, indent=2, allow_nan=False))
    else:
        print("\n".join(f"{name:<24}{_show(value)}" for name, value in facts.items()))
    return 0


def _is_long(path: Path) -> bool:
    try:
        return path.stat().st_size > _LONG_BYTES
    except OSError:  # Reading says what is wrong.
        return False


def _facts(format_name: str, summary: Summary) -> dict[str, Any]:
    beats, skin = summary.beats, summary.skin
    return {
        "format": format_name,
        "duration_s": summary.duration_s,
        **summary.values,
        "heart_rate_from": summary.heart_rate_from,
        "device_heart_rate_bpm": summary.device_heart_rate_bpm,
        "beats": len(beats),
        "beats_rejected": int((~beats.normal).sum()),
        "beat_gaps": int((~beats.follows[1:]).sum()),
        "gsr_valid_share": skin.good / skin.levels if skin.levels else None,
        "beats_from": summary.beats_from,
        "wave_quality": summary.wave_quality,
    }


def _show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "none" if value is None else str(value)
