"""Open a study's folder and enrol subjects, safely while other sittings do the same."""

from itertools import count
from pathlib import Path

from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.settings import Name, parse, unparse
from assist_common.yaml_file import read_settings
from assist_study.protocol import folder
from assist_study.protocol.drawing import check_task_types, draw_protocol, draw_subject
from assist_study.protocol.model import Protocol, Study, Subject


def open_study(out: Path, file: Path | None) -> Protocol:
    """The protocol in `out`. The first call draws it from `file`, or from the paper's settings."""
    source = file or resource("config", "study.yaml")
    study = read_settings(Study, source)
    if any(out.glob("[!.]*")) and not (out / folder.PROTOCOL).exists():
        raise InputError(f"{out}: holds other files; choose a new folder, or a study's")
    with folder.locked(out, wait=True):
        if (out / folder.PROTOCOL).exists():
            protocol = folder.read_protocol(out)
            ours, theirs = unparse(study), unparse(protocol.study)
            if file and (changed := [key for key in ours if ours[key] != theirs[key]]):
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


def enrol(out: Path, protocol: Protocol, name: str | None, *, simulated: bool) -> Subject:
    """The subject of that name, who is new if there is none. No name takes the next free one."""
    with folder.locked(out, wait=True):
        known = {
            path.name.lower(): folder.read_subject(path, protocol)
            for path in folder.subject_folders(out)
        }
        if any(subject.simulated != simulated for subject in known.values()):
            held = "people" if simulated else "a dry run with simulated subjects"
            raise InputError(f"{out}: holds {held}, and the two must not mix; choose another --out")
        free = (f"s{number:03d}" for number in count(1) if f"s{number:03d}" not in known)
        name = parse(Name, name or next(free), "--subject")
        if name.lower() in known:
            return known[name.lower()]
        subject = draw_subject(protocol.study, name, simulated=simulated)
        (out / name).mkdir(exist_ok=True)
        folder.store(subject, out / name)
        return subject
