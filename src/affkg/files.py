"""Writing a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from affkg.errors import InputError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield an empty draft with the suffix of `path`, which takes its place only if the block succeeds."""
    with atomic_path(path) as draft:
        draft.touch()
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on no content


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path. The file or folder that the block makes there becomes `path` if it succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", ".", path.parent) as folder:
            draft = Path(folder, f"draft{path.suffix}")
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a writable place with free space."
        ) from error


def source_text(path: Path) -> str:
    """Return the absolute path as text that can be stored, with escapes for bytes that are not UTF-8."""
    return os.fsencode(os.path.normpath(path.absolute())).decode(errors="backslashreplace")


def walk(path: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each file at or under a path, as its name from the path's own on and its status.

    Links are followed. What is hidden in a folder or cannot be read is left out.
    """
    visited: set[str] = set()

    def under(place: Path, name: str) -> Iterator[tuple[str, os.stat_result]]:
        with suppress(OSError):
            if not place.is_dir():
                yield name, place.stat()
            elif (real := os.path.realpath(place)) not in visited:
                visited.add(real)
                for child in place.iterdir():
                    if not child.name.startswith("."):
                        yield from under(child, f"{name}/{child.name}")

    return under(path, path.name)


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Raise `InputError` if an output is one of the inputs, or a file in one, by any path or link."""
    existing = {}
    for output in filter(None, outputs):
        with suppress(OSError):
            # Resolved first: `new/../input` cannot be found now, but can once writing has made `new`.
            status = Path(os.path.realpath(output)).stat()
            existing[status.st_dev, status.st_ino] = output
    for source in inputs if existing else ():
        for name, status in walk(source):
            if clash := existing.get((status.st_dev, status.st_ino)):
                raise InputError(
                    f"Writing {clash} would replace its input, {source.parent / name}. Name another place."
                )
