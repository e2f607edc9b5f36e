"""A LeRobot data set's `meta/` folder: its features and episodes, and the files that hold each."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from affkg.errors import RecordingError
from affkg.ingest.recordings.lerobot.parquet import read_columns

EPISODE_NAME = re.compile(r"episode_(\d{1,9})")

_FIELD = re.compile(r"\{(\w+)(?::0?(\d)d)?\}")
_EPISODE_COLUMN = re.compile(r"episode_index|tasks|data/.*|videos/.*")
_MAX_INFO_BYTES = 2**24
_CHUNK_EPISODES = 1000
"""LeRobot's default number of episodes in a version 2 folder."""


@dataclass(frozen=True)
class LeRobotDataset:
    """The metadata. Version 2 has files for each episode; version 3 joins episodes in larger files."""

    root: Path
    info: Mapping[str, Any]
    """`meta/info.json`."""
    episodes: Mapping[str, Mapping[str, Any]]
    """The rows of the table of episodes, by name, in order."""

    @property
    def features(self) -> Mapping[str, Mapping[str, Any]]:
        """The description of each column and video, by key."""
        return {key: feature for key, feature in self.info["features"].items() if isinstance(feature, dict)}

    @property
    def video_keys(self) -> list[str]:
        """The features that are stored as videos."""
        return [key for key, feature in self.features.items() if feature.get("dtype") == "video"]

    def data_file(self, episode: str) -> Path:
        """Return the Parquet file with an episode's rows."""
        return self._file("data_path", episode, "data/", "")

    def video_file(self, episode: str, key: str) -> Path:
        """Return the video with an episode's frames of a feature."""
        return self._file("video_path", episode, f"videos/{key}/", key)

    def video_span(self, episode: str, key: str) -> tuple[float, float] | None:
        """Return the seconds at which an episode starts and has ended in a video that it shares."""
        start, stop = (self.episodes[episode].get(f"videos/{key}/{end}_timestamp") for end in ("from", "to"))
        if isinstance(start, int | float) and isinstance(stop, int | float) and 0 <= start < stop < 1e9:
            return start, stop
        return None

    def task(self, episode: str) -> str | None:
        """Return an episode's instruction, or its several instructions joined."""
        tasks = self.episodes[episode].get("tasks")
        texts = [
            task.strip() for task in (tasks if isinstance(tasks, list) else [tasks]) if isinstance(task, str)
        ]
        return "; ".join(filter(None, texts)).encode(errors="replace").decode() or None

    def _file(self, template: str, episode: str, columns: str, video_key: str) -> Path:
        """Fill a path's template. `str.format` would let the file name any attribute or width."""
        row = self.episodes[episode]
        fields = {name.removeprefix(columns): value for name, value in row.items()} | {"video_key": video_key}
        try:
            fields["episode_chunk"] = row["episode_index"] // (
                self.info.get("chunks_size") or _CHUNK_EPISODES
            )
            path = Path(_FIELD.sub(lambda m: str(fields[m[1]]).zfill(int(m[2] or 0)), self.info[template]))
        except (KeyError, TypeError) as error:
            raise RecordingError(
                f"The {template} of meta/info.json needs {error}. Copy meta/ again."
            ) from error
        if path.is_absolute() or ".." in path.parts or "\0" in str(path):
            raise RecordingError(
                f"meta/info.json names {path}, outside the data set. Correct its {template}."
            )
        return self.root / path


def matches(folder: Path) -> bool:
    """Tell whether a folder is laid out as a data set."""
    laid_out = any(
        (folder / name).exists() for name in ("data", "videos", "meta/episodes", "meta/episodes.jsonl")
    )
    return laid_out and (folder / "meta/info.json").is_file()


def metadata_files(root: Path) -> list[Path]:
    """Return `info.json`, then the tables of episodes."""
    tables = sorted(root.glob("meta/episodes/*/*.parquet")) or [root / "meta/episodes.jsonl"]
    return [root / "meta/info.json", *tables]


def load_dataset(root: Path) -> LeRobotDataset:
    """Read the metadata, or return it as last read if its files have not changed."""
    files = metadata_files(root)
    if not files[1].is_file():
        raise RecordingError(
            "It has neither meta/episodes/ nor meta/episodes.jsonl. Copy all of meta/ again."
        )
    return _load(root, tuple((path, path.stat().st_size, path.stat().st_ctime_ns) for path in files))


@lru_cache(maxsize=2)
def _load(root: Path, versions: tuple[tuple[Path, int, int], ...]) -> LeRobotDataset:
    info_file, *tables = (path for path, *_ in versions)
    try:
        with info_file.open("rb") as file:
            info = dict(json.loads(file.read(_MAX_INFO_BYTES)))
        info["features"] = dict(info["features"])
        rows = sorted((row for table in tables for row in _rows(table)), key=lambda row: row["episode_index"])
        episodes = {f"episode_{row['episode_index']:06d}": row for row in rows}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise RecordingError(f"Its meta/ is not as LeRobot writes it ({error!r}). Copy it again.") from error
    if not episodes:
        raise RecordingError("The data set holds no episode. Record one, and let LeRobot finalize it.")
    return LeRobotDataset(root, info, episodes)


def _rows(table: Path) -> Iterator[dict[str, Any]]:
    if table.suffix == ".parquet":
        yield from read_columns(table, _EPISODE_COLUMN).to_pylist()
    else:
        with table.open("rb") as lines:
            yield from (dict(json.loads(line)) for line in lines if line.strip())
