"""`assist export --format lerobot`: the episodes of runs and services as a LeRobot data set."""

import argparse
from dataclasses import asdict
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_data.bag.disk_budget import left_out
from assist_data.output import result_folder
from assist_learning.episodes import Episode, read_episodes
from assist_learning.lerobot.data_set import score_of, write_data_set
from assist_server.ledger.reading import read_sites
from assist_server.period import parse_period


def export_episodes(args: argparse.Namespace) -> int:
    if args.min_score is not None and not 0 <= args.min_score <= 1:
        raise InputError(f"--min-score: expected 0 to 1, found {args.min_score:g}")
    if args.complete_only:
        raise InputError("--complete-only: only for a study's table; leave it out")
    folders: list[Path] = [*{path.resolve(): path for path in args.sources}.values()]
    found = {folder: read_episodes(folder) for folder in folders}
    every = [episode for episodes in found.values() for episode in episodes]
    if not every:
        raise InputError(f"{folders[0]}: its bags hold no request that has ended")
    for name in ("site", "robot", "task"):
        names = {_facets(episode)[name] for episode in every} - {""}
        if (value := getattr(args, name)) is not None and value not in names:
            cure = suggest(value, names) if names else "leave this option out"
            raise InputError(f"--{name}: no episode has the {name} {value!r:.70}; {cure}")
    wanted = [each for folder in folders for each in _chosen(found[folder], folder, args)]
    if not wanted:
        raise InputError(f"none of the {len(every)} episodes passes the filters; widen them")
    with result_folder(args.out, "lerobot") as out:
        written = write_data_set(wanted, out.draft)
    notes = [note for folder in folders for note in left_out(folder / "bag")]
    if written.without_video:
        notes.append(f"No video was recorded for {written.without_video} of the episodes.")
    if simulated := sum(1 for episode in wanted if episode.outcome.simulated):
        notes.append(f"The operator was simulated in {simulated} of the episodes.")
    done = (
        f"Wrote {out.path} (episodes: {written.episodes} of {len(every)}, frames: "
        f"{written.frames} at {written.fps} a second, of them a person's: {written.interventions})."
    )
    facts = {"data_set": out.path, **asdict(written), "notes": notes}
    print_result(facts, [*notes, done], as_json=args.json)
    return 0


def _facets(episode: Episode) -> dict[str, str]:
    request = episode.request
    return {"site": request.site, "robot": request.rover, "task": request.task_type}


def _chosen(episodes: list[Episode], folder: Path, args: argparse.Namespace) -> list[Episode]:
    zones = read_sites(folder).zones

    def passes(episode: Episode) -> bool:
        period = parse_period(args.since, args.until, zones.get(episode.request.site, ""))
        score = score_of(episode)
        return (
            all(getattr(args, name) in (None, value) for name, value in _facets(episode).items())
            and period.since_s <= episode.asked_s < period.until_s
            and (args.min_score is None or (score is not None and score >= args.min_score))
        )

    return [*filter(passes, episodes)]
