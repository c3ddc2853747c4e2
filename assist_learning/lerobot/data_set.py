"""Writes the data set: one Parquet file, and one MP4 for each camera, for each episode."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assist_common.optional import require
from assist_common.progress import shown
from assist_common.records import SCORED_ENDINGS
from assist_data.bag.reel import Reel
from assist_learning.episodes import Course, Episode
from assist_learning.lerobot.features import (
    JOINTS,
    NAMES,
    is_intervention,
    joints_of,
    row_at,
    times_of,
)
from assist_learning.lerobot.video import write_video

CHUNK = 1000
FPS = (10, 30)
MAX_SAMPLED = 200_000  # Rows, of which the whole set's quantiles are taken.
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA_PATH, VIDEO_PATH = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Written:
    episodes: int
    frames: int
    interventions: int  # Frames.
    fps: int
    cameras: int
    without_video: int  # Episodes.


@dataclass(frozen=True)
class _Layout:
    fps: int
    sizes: dict[str, tuple[int, int]]  # Of each camera, by its feature.
    vectors: dict[str, Sequence[str]]  # Those that any episode has, with their columns.

    @property
    def known(self) -> list[str]:
        return [*self.vectors, *self.sizes]


def write_data_set(episodes: Sequence[Episode], folder: Path) -> Written:
    """`folder` is empty."""
    pandas = require("pandas", "A LeRobot data set")
    layout = _layout_of(episodes)
    tasks = sorted({episode.request.task_type for episode in episodes})
    listed: list[dict[str, Any]] = []
    whole: dict[str, list[dict[str, Any]]] = defaultdict(list)
    samples: dict[str, list[NDArray[Any]]] = defaultdict(list)
    frames = interventions = without_video = 0
    for number, episode in enumerate(shown(episodes, "writing", "episodes")):
        place = dict(zip(("chunk_index", "file_index"), divmod(number, CHUNK), strict=True))
        course = episode.course()
        columns, pixels = _sample(episode, course, layout, folder, place)
        length = len(columns["intervention"])
        columns |= {
            "timestamp": (np.arange(length) / layout.fps).astype(np.float32),
            "frame_index": np.arange(length),
            "episode_index": np.full(length, number),
            "index": frames + np.arange(length),
            "task_index": np.full(length, tasks.index(episode.request.task_type)),
        }
        _write_table(folder / DATA_PATH.format(**place), _arrow_columns(columns))
        entry = _entry(episode, layout, place, number, range(frames, frames + length))
        entry["joint_names"] = " ".join(joints_of(course))
        for key, values in (columns | pixels).items():
            whole[key].append(stats := _stats(values, length))
            samples[key].append(values[:: len(values) * len(episodes) // MAX_SAMPLED + 1])
            entry |= {f"stats/{key}/{k}": v for k, v in _listed(key, stats).items()}
        listed.append(entry)
        frames += length
        interventions += int(np.count_nonzero(columns["intervention"]))
        if not columns["known"][:, len(layout.vectors) :].any():
            without_video += 1
    by_name = {name: [entry[name] for entry in listed] for name in listed[0]}
    _write_table(folder / "meta/episodes/chunk-000/file-000.parquet", by_name)
    table = pandas.DataFrame({"task_index": range(len(tasks))}, pandas.Index(tasks, name="task"))
    table.to_parquet(folder / "meta/tasks.parquet")
    merged = {key: _listed(key, _merged(whole[key], np.concatenate(samples[key]))) for key in whole}
    (folder / "meta/stats.json").write_text(json.dumps(merged, indent=2))
    info = _info(layout, columns, len(episodes), frames, len(tasks))
    (folder / "meta/info.json").write_text(json.dumps(info, indent=2))
    return Written(
        len(episodes), frames, interventions, layout.fps, len(layout.sizes), without_video
    )


def _layout_of(episodes: Sequence[Episode]) -> _Layout:
    """The first camera's usual rate, and each camera's largest size."""
    joints: dict[str, None] = {}
    sizes: dict[str, tuple[int, int]] = {}
    gaps_s: list[float] = []
    present = {"observation.state", "action"}
    for episode in shown(episodes, "surveying", "episodes"):
        course = episode.course()
        joints |= dict.fromkeys(joints_of(course))
        for place, (camera, reel) in enumerate(_reels_of(episode, course).items()):
            footage = [take.footage for take in reel.takes]
            found = ((each.width, each.height) for each in footage)
            sizes[camera] = max(sizes.get(camera, (2, 2)), *found)
            gaps_s += [*np.diff([each.stamp_s for each in footage])] if place == 0 else []
        for time_s in times_of(episode, course, 2):
            present |= {
                key for key, row in row_at(episode, course, time_s, [*joints]).items() if row
            }
    fps = round(1 / max(float(np.median(gaps_s)), 0.001)) if gaps_s else 0
    vectors = {key: names or [*joints] for key, names in NAMES.items() if key in present}
    return _Layout(min(max(fps, FPS[0]), FPS[1]), dict(sorted(sizes.items())), vectors)


def _reels_of(episode: Episode, course: Course) -> dict[str, Reel]:
    """By feature. An arm's camera has the same name, however many others its robot has."""
    wrist = len(episode.robot.camera_topics) - 1 if course.arm_states.values else None
    return {
        f"observation.images.{'wrist' if number == wrist else f'camera_{number}'}": reel
        for number, reel in sorted(episode.reels().items())
    }


def _sample(
    episode: Episode, course: Course, layout: _Layout, folder: Path, place: dict[str, int]
) -> tuple[Columns, Columns]:
    """Its columns, and some pixels of each of its videos, which this writes."""
    reels, joints = _reels_of(episode, course), layout.vectors.get(JOINTS, ())
    times_s = times_of(episode, course, layout.fps)
    rows = [row_at(episode, course, time_s, joints) for time_s in times_s]
    columns: Columns = {
        key: np.array([row[key] or [0] * len(names) for row in rows], np.float32)
        for key, names in layout.vectors.items()
    }
    known, pixels = [np.array([bool(row[key]) for row in rows]) for key in layout.vectors], {}
    for camera, size in layout.sizes.items():
        path = folder / VIDEO_PATH.format(video_key=camera, **place)
        filmed = write_video(path, reels.get(camera), times_s, size, layout.fps)
        known.append(filmed.known)
        pixels[camera] = filmed.pixels
    done = np.arange(len(rows)) == len(rows) - 1
    return columns | {
        "known": np.column_stack(known),
        "intervention": np.array([is_intervention(course, time_s) for time_s in times_s]),
        "next.reward": np.where(done, score_of(episode) or 0.0, 0.0).astype(np.float32),
        "next.done": done,
    }, pixels


def score_of(episode: Episode) -> float | None:
    """The robot's own. The selector's guess at an unscored recovery is not one."""
    return episode.outcome.score if episode.outcome.ending in SCORED_ENDINGS else None


def _entry(
    episode: Episode, layout: _Layout, place: dict[str, int], number: int, rows: range
) -> dict[str, Any]:
    """It names no person."""
    request, outcome = episode.request, episode.outcome
    entry: dict[str, Any] = {
        "episode_index": number,
        "tasks": [request.task_type],
        "length": len(rows),
        **{f"data/{name}": value for name, value in place.items()},
        "dataset_from_index": rows.start,
        "dataset_to_index": rows.stop,
        "meta/episodes/chunk_index": 0,
        "meta/episodes/file_index": 0,
        "request_id": request.id,
        "robot": request.rover,
        "site": request.site,
        "failure": request.failure,
        "asked_s": episode.asked_s,
        "mode": outcome.mode,
        "ending": outcome.ending,
        "score": np.nan if (score := score_of(episode)) is None else score,
        "simulated_robot": episode.robot.simulated,
        "simulated_operator": outcome.simulated,
    }
    span = {**place, "from_timestamp": 0.0, "to_timestamp": len(rows) / layout.fps}
    for key in layout.sizes:
        entry |= {f"videos/{key}/{name}": value for name, value in span.items()}
    return entry


def _info(layout: _Layout, columns: Columns, episodes: int, frames: int, tasks: int) -> object:
    names = {**layout.vectors, "known": layout.known}
    features: dict[str, object] = {
        key: {"dtype": str(v.dtype), "shape": v.shape[1:] or [1], "names": names.get(key)}
        for key, v in columns.items()
    }
    for camera, (width, height) in layout.sizes.items():
        about = {"height": height, "width": width, "codec": "h264", "pix_fmt": "yuv420p"}
        about |= {"fps": layout.fps, "channels": 3, "is_depth_map": False}
        features[camera] = {
            "dtype": "video",
            "shape": [height, width, 3],
            "names": ["height", "width", "channels"],
            "info": {**{f"video.{k}": v for k, v in about.items()}, "has_audio": False},
        }
    return {
        "codebase_version": "v3.0",
        "robot_type": None,
        "fps": layout.fps,
        "total_episodes": episodes,
        "total_frames": frames,
        "total_tasks": tasks,
        "chunks_size": CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "splits": {"train": f"0:{episodes}"},
        "data_path": DATA_PATH,
        "video_path": VIDEO_PATH if layout.sizes else None,
        "features": features,
    }


def _stats(values: NDArray[Any], count: int) -> dict[str, Any]:
    values = values.reshape(len(values), -1).astype(float)
    moments = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
    quantiles = {name: np.quantile(values, q, axis=0) for name, q in _QUANTILES.items()}
    return {**moments, **quantiles, "count": count}


def _merged(parts: list[dict[str, Any]], sample: NDArray[Any]) -> dict[str, Any]:
    of = {name: np.array([part[name] for part in parts]) for name in parts[0]}
    mean = np.average(of["mean"], 0, of["count"])
    variance = np.average(of["std"] ** 2 + (of["mean"] - mean) ** 2, 0, of["count"])
    exact = {"min": of["min"].min(0), "max": of["max"].max(0), "mean": mean, "std": variance**0.5}
    return _stats(sample, int(of["count"].sum())) | exact


def _listed(key: str, stats: dict[str, Any]) -> dict[str, Any]:
    shape = (3, 1, 1) if key.startswith("observation.images.") else (-1,)
    return {k: [v] if k == "count" else v.reshape(shape).tolist() for k, v in stats.items()}


def _arrow_columns(columns: Columns) -> dict[str, Any]:
    lists = require("pyarrow", "A LeRobot data set").FixedSizeListArray
    return {
        key: lists.from_arrays(v.ravel(), v.shape[1]) if v.ndim > 1 else v
        for key, v in columns.items()
    }


def _write_table(path: Path, columns: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table = require("pyarrow", "A LeRobot data set").table(columns)
    require("pyarrow.parquet", "A LeRobot data set").write_table(table, path)
