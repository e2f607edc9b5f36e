"""Reading the data sets that come as tar files."""

import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

CAD120_VIDEOS = "cad120-evar/all/*/*/*.json"
"""An annotation for each video, in its subject's folder."""


def members(archive: Path, *patterns: str) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Yield each file whose path ends in one of the glob patterns. Read it before asking for the next."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if any(map(path.match, patterns)) and (file := tar.extractfile(member)):
                yield path, file
