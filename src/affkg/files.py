"""Writing a file whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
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
        with _drafts(path.parent) as drafts, TemporaryDirectory(".partial", ".", drafts) as own:
            draft = Path(own, f"draft{path.suffix}")
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a writable place with free space."
        ) from error


if sys.platform == "win32":
    _drafts = nullcontext
else:
    import fcntl

    @contextmanager
    def _drafts(folder: Path) -> Iterator[Path]:
        """Yield the place of a folder's drafts. A writer that is alone there clears what killed ones left.

        Each machine has its own, since a network's file system may not share locks.
        """
        drafts = folder / f".affkg-{os.uname().nodename}-{os.getuid()}.partial"
        _clear(drafts)  # first, as the room that it frees may be needed
        try:
            while True:
                with suppress(FileExistsError):
                    drafts.mkdir(0o700)
                with _locked(drafts, fcntl.LOCK_SH) as present:
                    if present:
                        yield drafts
                        return
        finally:
            _clear(drafts)

    def _clear(drafts: Path) -> None:
        with suppress(OSError), _locked(drafts, fcntl.LOCK_EX | fcntl.LOCK_NB) as present:
            if present:
                shutil.rmtree(drafts)

    @contextmanager
    def _locked(folder: Path, mode: int) -> Iterator[bool]:
        """Lock a folder, and yield whether it is still there."""
        with ExitStack() as stack:
            present = False
            with suppress(FileNotFoundError):
                handle = os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW)
                stack.callback(os.close, handle)
                try:
                    fcntl.flock(handle, mode)
                except OSError:  # where a file system has no locks, all may write and none may clear
                    if mode != fcntl.LOCK_SH:
                        raise
                present = os.path.samestat(os.fstat(handle), folder.stat())
            yield present
