"""Open a study's folder, and enrol subjects, safely while other sittings do the same."""

from collections import Counter
from itertools import count
from pathlib import Path

import yaml

from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.settings import Name, parse, unparse
from assist_common.yaml_file import read_settings
from assist_study.protocol import folder
from assist_study.protocol.drawing import check_task_types, draw_protocol, draw_team, orders
from assist_study.protocol.erasure import sweep
from assist_study.protocol.model import Protocol, Study, Team


def open_study(out: Path, file: Path | None) -> Protocol:
    """The protocol in `out`. The first call draws it from `file`, or from the paper's settings."""
    source = file or resource("config", "study.yaml")
    study = read_settings(Study, source)
    if any(out.glob("[!.]*")) and not (out / folder.PROTOCOL).exists():
        raise InputError(f"{out}: holds other files; choose a new folder, or a study's")
    with folder.locked(out, wait=True):
        if (out / folder.PROTOCOL).exists():
            protocol = folder.read_protocol(out)
            sweep(out, protocol)
            if file and (changed := _differences(study, protocol.study, file)):
                raise InputError(
                    f"{file}: {changed[0]}: differs from the study that {out} holds; leave the "
                    "file out to go on with that study, or choose another --out"
                )
            try:
                check_task_types(protocol.study)
            except InputError as error:
                raise InputError(f"{out / folder.PROTOCOL}: study.{error}") from None
            return protocol
        try:
            protocol = draw_protocol(study)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        folder.store(protocol, out)
        return protocol


def enrol(out: Path, protocol: Protocol, name: str | None, *, simulated: bool) -> Team:
    """The subject or team of that name, new if there is none. No name takes the next free one.

    A new one gets the counterbalanced order that the fewest have, so an erased one is replaced.
    """
    study = protocol.study
    with folder.locked(out, wait=True):
        homes = folder.subject_folders(out)
        known = {home.name.lower(): folder.read_team(home, protocol) for home in homes}
        erased = {mark.parent.name.lower() for mark in out.glob(f"*/{folder.ERASED}")}
        if any(team.simulated != simulated for team in known.values()):
            held = "people" if simulated else "a dry run with simulated subjects"
            raise InputError(f"{out}: holds {held}, and the two must not mix; choose another --out")
        names = (f"{'t' if study.team else 's'}{number:03d}" for number in count(1))
        free = (each for each in names if each not in known and each not in erased)
        name = parse(Name, name or next(free), "--subject")
        if name.lower() in erased:
            raise InputError(f"--subject: {name} was erased; choose another id")
        if name.lower() in known:
            return known[name.lower()]
        if study.team:
            parse(Name, f"{name}_{study.team.size}", "--subject")
        used = Counter(team.order for team in known.values())
        order = min(range(orders(study)), key=used.__getitem__)
        team = draw_team(study, name, simulated=simulated, order=order)
        (out / name).mkdir(exist_ok=True)
        folder.store(team, out / name)
        return team


def _differences(study: Study, stored: Study, file: Path) -> list[str]:
    """Where a default has changed, only what the file states counts."""
    ours, theirs = unparse(study), unparse(stored)
    stated = yaml.safe_load(file.read_bytes()) or {}
    ours["record"] = theirs["record"] | {k: ours["record"][k] for k in stated.get("record") or {}}
    if "instructions" not in stated:
        del ours["instructions"]
    return [key for key in ours if ours[key] != theirs[key]]
