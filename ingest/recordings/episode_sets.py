"""Files and data sets that hold many episodes. An episode's path is the set's path, then its name."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays import files as array_files
from affkg.ingest.recordings.arrays import reader as array_reader
from affkg.ingest.recordings.folders.calibration_files import (
    calibration_files,
)
from affkg.ingest.recordings.lerobot import dataset
from affkg.ingest.recordings.lerobot import reader as lerobot_reader
from affkg.ingest.recordings.source import Source


class EpisodePath(NamedTuple):
    """A path, split where it enters a set of episodes."""

    container: Path
    """The real file or folder."""
    episode: str | None
    """None for the set itself."""

    @property
    def is_lerobot(self) -> bool:
        """Whether the set is a LeRobot data set, and not a file or folder of arrays."""
        return dataset.matches(self.container)

    def read(self, options: ReadOptions) -> Source:
        """Index the episode, or the set's only one."""
        read = lerobot_reader.read if self.is_lerobot else array_reader.read
        return read(self.container, self.episode, options)

    def files(self) -> list[Path]:
        """Return the real files and folders that it is read from."""
        folders = (lerobot_reader if self.is_lerobot else array_reader).sidecar_folders(self.container)
        files = lerobot_reader.episode_files(*self) if self.is_lerobot else [self.container]
        with suppress(OSError):
            files += calibration_files(*folders)
        return list(dict.fromkeys(files))

    def expanded(self) -> list[Path]:
        """Return the path of each episode that it stands for. A broken set stands for itself."""
        if self.episode:
            return [self.container / self.episode]
        try:
            names = (lerobot_reader if self.is_lerobot else array_reader).episode_names(self.container)
        except RecordingError, OSError:
            names = []
        return [self.container / name for name in names] or [self.container]


def episode_path(path: Path) -> EpisodePath | None:
    """Split a path that is, or lies in, a LeRobot data set or a store of arrays. Others give None."""
    try:
        if dataset.EPISODE_NAME.fullmatch(path.name) and not path.exists() and dataset.matches(path.parent):
            return EpisodePath(path.parent, path.name)
        container = next((place for place in (path, *path.parents) if place.exists()), path)
        if container.is_dir() and array_files.is_zarr_folder(container):
            while container.name and array_files.is_zarr_folder(container.parent):
                container = container.parent
        elif not (array_files.matches(container) if container.is_file() else dataset.matches(path)):
            return None
    except RecordingError, OSError:  # reading the path as any other reports the fault
        return None
    return EpisodePath(container, "/".join(path.relative_to(container).parts) or None)
