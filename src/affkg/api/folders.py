"""The folders that a server may read for its clients."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from affkg.api.session import File
from affkg.errors import InputError, NotAllowedError
from affkg.ingest.inputs import find_inputs, option_files, source_files
from affkg.ingest.options import ExtractOptions


def is_plain_text(name: str) -> bool:
    """Tell whether a file's name is Unicode text with no control character."""
    return bool(re.fullmatch(r"[^\x00-\x1f\ud800-\udfff]+", name))


def names_a_file(intrinsics: str) -> bool:
    """Tell whether the value of `--intrinsics` is anything but numbers."""
    return bool(intrinsics.strip("0123456789+-.,;eE[]() \t\n"))


class AllowedFolders:
    """Each method returns the path to use, or raises `NotAllowedError` if it leads out of the folders.

    A relative path is taken from the first folder that has it. What is said of a path outside does not
    depend on whether it exists.
    """

    def __init__(self, folders: Iterable[File]) -> None:
        self.folders = list(dict.fromkeys(Path(folder).expanduser().resolve() for folder in folders))
        for folder in self.folders:
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Name the folders that hold your recordings.")

    def holds(self, path: File) -> bool:
        """Tell whether an absolute path is in one of the folders, once links and `..` are followed."""
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in self.folders)

    def path(self, given: File) -> Path:
        """Check a path itself, and not what a folder there holds."""
        if not is_plain_text(text := os.fspath(given)):
            raise InputError(f"{text!r:.200} is not a path. Give a file or a folder.")
        # Readers shorten `link/..` as text, so the path that they get has no `..` left.
        places = [Path(os.path.normpath(folder / text)) for folder in self.folders]
        inside = (place for place in places if self.holds(place.parent) and os.path.lexists(place))
        if not self.holds(path := next(inside, next(iter(places), Path(os.sep)))):
            raise NotAllowedError(
                f"{text:.500} is not in a folder that this server may read. Start it with that folder named."
            )
        return path

    def tree(self, given: File) -> Path:
        """Check a file, or a folder with every link under it."""
        path = self.path(given)
        pending, visited = [os.path.realpath(path)], set[str]()
        while pending:
            if (folder := pending.pop()) not in visited:
                visited.add(folder)
                inner = []
                with suppress(OSError), os.scandir(folder) as entries:  # a file, or what no reader can list
                    inner = [entry.path for entry in entries if entry.is_symlink() or entry.is_dir()]
                self._check_reached(path, inner)
                pending += map(os.path.realpath, inner)
        return path

    def recording(self, given: File, camera: str | None = None) -> Path:
        """Check a recording, an activity file or a folder of them, with all files that reading would open."""
        path = self.tree(given)
        try:
            inputs = [path, *find_inputs(path, camera)]
        except InputError:  # reading it will say so
            inputs = [path]
        self._check_reached(path, (file for each in inputs for file in source_files(each) if file.exists()))
        return path

    def table(self, given: File) -> Path:
        """Check a labelled table, and the pictures that it names."""
        from affkg.kg.predict.table import read_labelled_table

        path = self.path(given)
        rows = read_labelled_table(path)
        self._check_reached(path, (file for row in rows for file in (row.image, row.depth) if file))
        return path

    def intrinsics(self, given: str | None) -> str | None:
        """Check a camera that is given as a file. Numbers are returned as they are."""
        return str(self.path(given)) if given and names_a_file(given) else given

    def options(self, options: ExtractOptions) -> ExtractOptions:
        """Check every option that names a file."""
        paths: dict[str, Any] = {
            name: self.tree(value) for name, value in vars(options).items() if isinstance(value, Path)
        }
        read = options.read
        for file in option_files(replace(options, **paths, read=replace(read, intrinsics=None))):
            self.path(file)
        return replace(options, **paths, read=replace(read, intrinsics=self.intrinsics(read.intrinsics)))

    def _check_reached(self, path: Path, files: Iterable[File]) -> None:
        if not all(map(self.holds, files)):
            raise NotAllowedError(
                f"{path} links to or names a file outside the folders that this server may read. "
                "Start it with that file's folder named too."
            )
