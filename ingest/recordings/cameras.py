"""Choosing one camera of a recording that holds several."""

from collections.abc import Mapping

from affkg.errors import RecordingError


def choose_camera[Streams](cameras: Mapping[str, Streams], wanted: str | None) -> tuple[str, Streams]:
    """Return the name and the streams of the camera that `--camera` names, or of the only one.

    Letter case and slashes at the ends of a name do not count, unless they alone tell two cameras apart.
    """
    listed = ", ".join(repr(name) for name in cameras)
    if wanted is None and len(cameras) > 1:
        raise RecordingError(f"It holds {len(cameras)} cameras: {listed}. Choose one with --camera.")
    names = [name for name in cameras if wanted in (None, name)]
    names = names or [name for name in cameras if _plain(name) == _plain(wanted or "")]
    if len(names) != 1:
        raise RecordingError(f"It has no camera {wanted!r}. Give --camera one of {listed}.")
    return names[0], cameras[names[0]]


def _plain(name: str) -> str:
    return name.strip("/ ").casefold()
