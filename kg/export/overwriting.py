"""Refusing to write over a file that is not an earlier export or report."""

import os
import re
from contextlib import suppress
from pathlib import Path

from affkg.errors import InputError

_HEAD_BYTES = 2**14


def check_overwrite(path: Path, signature: str | None, remedy: str) -> None:
    """Raise `InputError` if writing `path` would replace anything but an empty file or an earlier output.

    An earlier output is a file whose first bytes match the regular expression `signature`. None stands for
    a format in which affkg's files cannot be told from others. `remedy` ends the message.
    """
    real = Path(os.path.realpath(path))  # `new/../file` cannot be found now, but can once `new` is made
    with suppress(OSError):
        if real.is_file():
            with real.open("rb") as file:
                head = file.read(_HEAD_BYTES).decode("latin-1")
            if not head or (signature and re.match(signature, head, re.DOTALL)):
                return
    if os.path.lexists(real):
        doubt = "it does not look like one that affkg wrote" if signature else "it may be your only copy"
        raise InputError(f"{path} exists, and {doubt}. {remedy}")


def check_new_folder(path: Path, content: str) -> None:
    """Raise `InputError` unless `path` is an empty folder, or nothing. `content` is what it is to hold."""
    real = path.resolve()
    if real.exists() and not (real.is_dir() and next(real.iterdir(), None) is None):
        raise InputError(f"{path} exists and is not an empty folder. Name a new folder for {content}.")


def file_stem(name: str, video: str) -> str:
    """Return a file name, with no suffix, for the video that has this name and id."""
    return f"{re.sub(r'[^\w-]+', '_', name)[:48]}.{video}"
