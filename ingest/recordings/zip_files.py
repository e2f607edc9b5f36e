"""Opening the zip files that several formats are made of."""

import lzma
import zipfile
import zlib
from pathlib import Path

from affkg.errors import RecordingError

ZIP_MAGIC = b"PK\x03\x04"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
"""What `zipfile` raises for a file that is damaged, encrypted or packed in a way that it lacks."""


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip file, or raise a `RecordingError`."""
    try:
        return zipfile.ZipFile(path)
    except PermissionError:
        raise
    except ZIP_ERRORS as error:
        raise RecordingError(f"It is cut short or damaged ({error}). Copy it again.") from error


def zip_names(path: Path) -> list[str]:
    """Return the names of a zip file's members, without the copies that macOS adds."""
    with open_zip(path) as archive:
        return [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
