"""Files that clients send. Each upload is a folder with a name of the server's choosing.

They are kept, since a video's frames are read from its recording.
"""

import re
import secrets
import shutil
from collections.abc import AsyncIterable
from dataclasses import dataclass
from pathlib import Path

import anyio

from affkg.api.folders import is_plain_text
from affkg.errors import InputError, LimitError
from affkg.files import atomic_path, walk
from affkg.service.replies import NotFoundError

MOST_FILES = 250_000
"""An hour of colour and depth images at 30 a second."""
_SPARE_BYTES = 2**30
"""Left free on the disk, which Neo4j may share."""
_DEEPEST = 16


@dataclass
class Upload:
    """A folder of uploaded files. Give `path`, or a path under it, wherever the API takes one."""

    id: str
    path: str
    files: int = 0
    bytes: int = 0


class UploadStore:
    """The uploads under `folder`, each of at most `most_bytes`. Use it from one thread."""

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self.folder, self._most_bytes = folder, most_bytes
        self._uploads: dict[str, Upload] = {}
        folder.mkdir(exist_ok=True)

    def create(self, size: int) -> Upload:
        """Start an upload. Raises `LimitError` at once if `size` bytes will not fit."""
        self._check_room(size, size)
        (self.folder / (id_ := secrets.token_hex(8))).mkdir()
        return self._get(id_)

    def all(self) -> list[Upload]:
        """Return every upload."""
        return [self._get(path.name) for path in sorted(self.folder.glob("[0-9a-f]" * 16))]

    async def add(self, id_: str, name: str, size: int, content: AsyncIterable[bytes]) -> Upload:
        """Write a file of `size` bytes, whole or not at all. `name` may have folders, separated by `/`."""
        upload, parts = self._get(id_), name.split("/")
        if len(parts) > _DEEPEST or not all(map(_is_plain, parts)):
            raise InputError(f"{name!r:.200} cannot name an uploaded file. Give one such as clip/rgb/0.png.")
        target = self.folder.joinpath(id_, *parts)
        replaced = target.stat().st_size if target.is_file() else None
        files, growth = int(replaced is None), size - (replaced or 0)
        if upload.files + files > MOST_FILES:
            raise LimitError(f"An upload may have {MOST_FILES:,} files. Send each recording by itself.")
        self._check_room(upload.bytes + growth, size)
        upload.files, upload.bytes = upload.files + files, upload.bytes + growth  # before others can start
        try:
            with atomic_path(target) as draft:
                async with await anyio.open_file(draft, "wb") as file:
                    async for chunk in content:
                        await file.write(chunk)
        except BaseException:
            upload.files, upload.bytes = upload.files - files, upload.bytes - growth
            raise
        return upload

    async def delete(self, id_: str) -> None:
        """Delete an upload's files. Videos that were made from them stay, but cannot be played."""
        await anyio.to_thread.run_sync(shutil.rmtree, self._get(id_).path)
        self._uploads.pop(id_, None)

    def _get(self, id_: str) -> Upload:
        if not (re.fullmatch("[0-9a-f]{16}", id_) and (self.folder / id_).is_dir()):
            raise NotFoundError(f"There is no upload {id_!r:.40}. Start one with POST /api/uploads.")
        if id_ not in self._uploads:
            sizes = [status.st_size for _, status in walk(self.folder / id_)]
            self._uploads[id_] = Upload(id_, str(self.folder / id_), len(sizes), sum(sizes))
        return self._uploads[id_]

    def _check_room(self, total: int, more: int) -> None:
        if total > self._most_bytes:
            raise LimitError(
                f"An upload may have {self._most_bytes / 2**30:g} GiB. Put the recording in a folder that "
                "the server reads, or raise --max-upload-gib."
            )
        if more + _SPARE_BYTES > shutil.disk_usage(self.folder).free:
            raise LimitError(f"The server's disk has no room for this in {self.folder}. Free some.")


def _is_plain(name: str) -> bool:
    """Tell whether a name is that of one file or folder on every platform."""
    return (
        is_plain_text(name)
        and len(name.encode()) <= 255
        and bool(name.strip(". "))
        and not set(name) & set("\\:")
    )
