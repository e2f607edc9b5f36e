"""Choosing the frame of a ROS bag in which positions are given."""

import numpy as np

from affkg.errors import RecordingError, suggestion
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.bags.clock_steps import MessageTimes
from affkg.ingest.recordings.bags.ros_gravity import LEVEL_FRAMES, bare_name
from affkg.ingest.recordings.bags.transform_log import TransformLog
from affkg.ingest.recordings.source import RobotFrame

_LISTED_FRAMES = 40
"""A robot's model may have hundreds. Those nearest to the root are listed."""


def robot_frame(
    bag: Bag, lens: str, images: MessageTimes, wanted: str | None, cut: range
) -> RobotFrame | None:
    """Return the frame `wanted`, or else the best level one that tf ties to the camera, if there is one.

    Args:
        bag: The bag.
        lens: The frame in the colour images' headers.
        images: Their times.
        wanted: What `--frame` says.
        cut: The images that will be asked for.

    Raises:
        RecordingError: The bag has no frame `wanted`, or it is not tied to the camera.
    """
    log = TransformLog(bag, images.take(np.array(cut)))
    above = log.ancestors(lens)
    tied = sorted(
        (frame for frame in log.frames if log.ancestors(frame)[-1] == above[-1]),
        key=lambda frame: (frame not in above, len(log.ancestors(frame)), frame),
    )
    if wanted is None:
        level = (frame for frame in tied if bare_name(frame) in LEVEL_FRAMES)
        name = min(level, key=lambda frame: LEVEL_FRAMES.index(bare_name(frame)), default=None)
    elif (name := wanted.strip().lstrip("/")) not in tied:
        raise RecordingError(_why_unusable(name, lens, tied, log.frames))
    if name is None:
        return None
    return RobotFrame(name, "optical" in lens, lambda frames: log.poses(lens, name, images.take(frames)))


def _why_unusable(name: str, lens: str, tied: list[str], frames: set[str]) -> str:
    if not frames:
        return (
            f"It has no transforms for --frame {name}. Record /tf and /tf_static too, or leave out --frame."
        )
    if not tied:
        return (
            f"Its transforms do not mention the camera's frame {lens!r}, only {_listing(sorted(frames))}. "
            "Record the camera's /tf_static too, or leave out --frame."
        )
    cause = (
        f"No transform leads from the camera's frame {lens!r} to {name!r}"
        if name in frames
        else f"It has no frame {name!r}{suggestion(name, tied)}"
    )
    return f"{cause}. Give --frame one of {_listing(tied)}."


def _listing(frames: list[str]) -> str:
    more = len(frames) - _LISTED_FRAMES
    return ", ".join(frames[:_LISTED_FRAMES]) + f" and {more} more" * (more > 0)
