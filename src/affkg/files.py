"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from affkg.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft with the suffix of `path`, which takes its place only if the block succeeds."""
    with drafting(path) as draft:
        draft.touch()
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on no content


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a hidden path. The file or folder that the block makes there becomes `path` if it succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", ".", path.parent) as own:
            draft = Path(own, f"draft{path.suffix}")
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a writable place with free space."
        ) from error
