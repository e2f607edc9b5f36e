"""Why a folder seems to hold no colour, or no depth."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.folders.names import FRAME_SUFFIXES
from affkg.ingest.recordings.folders.streams import role_by_content
from affkg.ingest.recordings.stream_names import Role, role_of

_FOLDER_NAMES = {"color": "rgb/", "depth": "depth/"}
_FORMATS = {"color": "PNG or JPEG", "depth": "16-bit PNG or TIFF, .npy, .npz, .mat or .exr"}


def missing_stream_cause(folder: Path, role: Role, used: set[Path]) -> str | None:
    """Return the cause and remedy if something in the folder was meant as this stream.

    `used` are the folders of the streams that were found.
    """
    word = role.replace("color", "colour")
    paths = [path for path in entries(folder) if path not in used]
    for path in sorted(paths, key=lambda path: role_of(path.name) != role):
        with suppress(OSError):
            files = entries(path) if path.is_dir() else [path]
            frames = [file for file in files if file.suffix.lower() in FRAME_SUFFIXES]
            if path.is_dir() and frames and role_by_content(frames[0]) == role:
                return (
                    f"{path.name}/ holds what may be {word} images, but its name does not say so. "
                    f"If they are, rename it {_FOLDER_NAMES[role]}."
                )
            if role_of(path.name) != role or (not path.is_dir() and path.suffix.lower() in (".txt", ".json")):
                continue
            if not files:
                return f"{path.name}/ is empty. Copy the {word} images into it."
            if frames and role == "depth":
                return (
                    f"{path.name} holds depth that was colourised for viewing. Save it as {_FORMATS[role]}."
                )
            suffix = Counter(file.suffix or "folders" for file in files).most_common(1)[0][0]
            return (
                f"Its {word} is stored as {suffix} ({files[0].name}), which is not read. "
                f"Save a file for each frame, as {_FORMATS[role]}."
            )
    return None
