"""Reading a calibration from `--intrinsics` or a file."""

import json
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.lens import Lens


def load_lens(path: Path) -> Lens:
    """Read a calibration file in Open3D's layout."""
    fields = json.loads(path.read_bytes())
    k = fields["intrinsic_matrix"]
    return Lens(Camera(fields["width"], fields["height"], k[0], k[4], k[6], k[7]))


def given_lens(text: str) -> Lens:
    """Read the value of `--intrinsics`."""
    if Path(text).is_file():
        return load_lens(Path(text))
    try:
        fx, fy, cx, cy = map(float, text.split(","))
    except ValueError as error:
        raise RecordingError(f"--intrinsics {text} is neither a file nor fx,fy,cx,cy.") from error
    return Lens(Camera(0, 0, fx, fy, cx, cy))
