"""Tracks of boxes, from a user's file or a data set's annotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.errors import InputError
from affkg.ingest.masks import EntityInfo
from affkg.ingest.perception.supplied import numbering
from affkg.ingest.perception.supplied.boxes import Boxes, Detection
from affkg.ingest.perception.supplied.classes import with_class_names
from affkg.ingest.perception.supplied.coco import parse_coco
from affkg.ingest.perception.supplied.kinds import kind_of
from affkg.ingest.perception.supplied.linking import link
from affkg.ingest.perception.supplied.mot import parse_mot
from affkg.ingest.recordings import Playback
from affkg.ingest.seeds import Seed
from affkg.ingest.timeline import TIME_TOLERANCE_S, FrameClock
from affkg.tables import read_lines

MAX_FILE_BYTES = 64 * 2**20
MAX_TRACKS = 1000
MAX_GAP_S = 0.5
"""A box that is missing for up to this long is interpolated."""
_MAX_GAP_STEPS = 1.5
"""So is a gap of up to this many of the detector's usual steps, if it ran on only some frames."""
_MAX_LOST_S = 3.0
"""A box with no id can continue a track that was last seen this long ago, pauses aside."""
_MAX_FRACTION = 2
"""Coordinates that are all below this are shares of the image, not pixels."""
_MAX_OUTSIDE_SHARE = 0.4
"""If more of the boxes lie mostly outside the image, they were measured in another one."""


@dataclass(frozen=True)
class SuppliedTrack:
    """One entity's boxes, in pixels of the recorded colour image."""

    identity: EntityInfo
    frames: NDArray[np.int64]
    """(n,) ascending frame indices."""
    boxes: Boxes
    """(n, 4). In a sparse track, one with no width and no height is a point."""
    clock: FrameClock
    max_step_s: float
    """The most time between two boxes that are interpolated."""
    is_sparse: bool = False
    """Whether the boxes are so few that a frame without one does not mean that the entity is absent."""

    def at(self, indices: Sequence[int] | NDArray[np.int64]) -> Boxes:
        """Return the (n, 4) boxes in n frames: interpolated in time, and NaN where the entity is not seen."""
        seconds, segments = self.clock.seconds, self.clock.segments
        following = np.searchsorted(self.frames, indices).clip(max=len(self.frames) - 1)
        preceding = (np.searchsorted(self.frames, indices, "right") - 1).clip(0)
        first, last = self.frames[preceding], self.frames[following]
        step_s = seconds[last] - seconds[first]
        weight = (seconds[np.asarray(indices)] - seconds[first]) / np.where(step_s > 0, step_s, np.inf)
        boxes = self.boxes[preceding] + weight[:, None] * (self.boxes[following] - self.boxes[preceding])
        is_bridged = (step_s <= self.max_step_s) & (segments[first] == segments[last])
        boxes[~(is_bridged & (first <= indices) & (last >= indices))] = np.nan
        return np.asarray(boxes)


def read_tracks(path: Path, recording: Playback, first_class: int | None = None) -> list[SuppliedTrack]:
    """Read a MOT-style table or a COCO-style JSON file.

    `first_class` is the number that the file gives the first name in the labels.txt beside it.

    Raises:
        InputError: The file cannot be used, or it can be read in two ways.
    """
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split the recording.")
        data = path.read_bytes()
        if path.suffix.lower() == ".json" or data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            detections = parse_coco(data, recording)
        elif b"\0" in data:
            raise InputError("it is not UTF-8 text. Save it as CSV UTF-8.")
        else:
            rows = parse_mot(read_lines(path))
            frames = numbering.from_numbers([row.frame for row in rows], recording) if rows else []
            detections = [row._replace(frame=frame) for row, frame in zip(rows, frames, strict=True)]
        return _tracks(with_class_names(detections, path, first_class), recording)
    except OSError as error:
        raise InputError(
            f"Cannot read the tracks {path}: {error.strerror}. Name a MOT or COCO file."
        ) from error
    except InputError as error:
        raise InputError(f"Cannot use the tracks {path}: {error}") from error


def annotated_tracks(recording: Playback) -> list[SuppliedTrack]:
    """Return the boxes that come with a data set such as CAD-120, if any."""
    notes = recording.annotations
    found = [
        Detection(frame, key, (x0, y0, x1, y1), notes.classes.get(key, ""))
        for key, rows in notes.boxes.items()
        for frame, x0, y0, x1, y1 in rows
    ]
    return _tracks(found, recording) if found else []


def seeded_tracks(seeds: Sequence[str | Seed], recording: Playback) -> list[SuppliedTrack]:
    """Return a track for each `--seed`. Those with one name are one object.

    Raises:
        InputError: A seed is not in the recording, or two give one object two boxes at once.
    """
    boxes: dict[str, dict[int, Boxes]] = defaultdict(dict)
    size = [recording.camera.width, recording.camera.height] * 2
    for number, given in enumerate(seeds, 1):
        seed = Seed.parse(given) if isinstance(given, str) else given
        box, by_frame = np.clip(seed.box, 0, size), boxes[seed.name or f"seed-{number}"]
        is_outside = (box[2:] - box[:2]).prod() < np.subtract(seed.box[2:], seed.box[:2]).prod() / 2
        is_outside |= seed.is_point and not (0 <= seed.box[0] < size[0] and 0 <= seed.box[1] < size[1])
        if seed.frame >= recording.frame_count:
            fault = f"the frames of {recording.name} are 0 to {recording.frame_count - 1}"
        elif is_outside or max(seed.box) <= _MAX_FRACTION:
            fault = f"it must be in pixels of the {size[0]}x{size[1]} colour image"
        elif seed.frame in by_frame:
            fault = "that name has a box in this frame already. Give each object its own name"
        else:
            by_frame[seed.frame] = box
            continue
        raise InputError(f"Cannot use the seed {seed.place} in frame {seed.frame}: {fault}.")
    clock, tracks = FrameClock(recording.times_ns), []
    for name, by_frame in boxes.items():
        frames = sorted(by_frame)
        rows = np.array([by_frame[frame] for frame in frames])
        tracks.append(
            SuppliedTrack(EntityInfo(name, "object"), np.array(frames), rows, clock, 0, is_sparse=True)
        )
    return tracks


def _tracks(detections: list[Detection], recording: Playback) -> list[SuppliedTrack]:
    """Group a file's boxes into tracks, sorted by name."""
    # MOT's ground truth marks rows to ignore with a score of 0.
    detections = [row for row in detections if row.score] or detections
    detections = [
        row._replace(name=row.name.lower()) for row in detections if row.frame < recording.frame_count
    ]
    detections = _inside(detections, recording.camera.width, recording.camera.height)
    clock = FrameClock(recording.times_ns)
    steps_s = np.diff(clock.running_s[sorted({row.frame for row in detections})])
    has_usual_step = len(steps_s) > 2
    usual_step_s = float(np.median(steps_s)) if has_usual_step else clock.interval_s
    given = [row for row in detections if row.track is not None]
    taken = [int(key) for key in {row.track or "" for row in given} if key.isdecimal() and len(key) < 16]
    max_lost_s = max(_MAX_LOST_S, usual_step_s) + TIME_TOLERANCE_S
    unlinked = [row for row in detections if row.track is None]
    linked = link(unlinked, clock.running_s, max_lost_s, max(taken, default=0) + 1)
    groups = _by_track(given + linked)
    if not groups:
        raise InputError("it holds no boxes. Write rows of frame,id,left,top,width,height, or COCO's JSON.")
    if len(groups) > MAX_TRACKS:
        raise InputError(f"it has {len(groups)} tracks, over the limit of {MAX_TRACKS}. Drop the short ones.")
    dense_step_s = MAX_GAP_S + clock.interval_s + TIME_TOLERANCE_S
    max_step_s = max(dense_step_s, _MAX_GAP_STEPS * usual_step_s + TIME_TOLERANCE_S)
    tracks: dict[str, SuppliedTrack] = {}
    for key, rows in groups:
        name = Counter(row.name for row in rows).most_common(1)[0][0]
        label = key if not name and not key.isdecimal() else f"{name or 'object'}-{key}"
        if len(label) > 255 or label in tracks:
            raise InputError(f"the name {label[:60]!r} is too long, or names two tracks. Change it.")
        frames, boxes = np.array([row.frame for row in rows]), np.array([row.box for row in rows], np.float64)
        is_sparse = len(frames) == 1 or bool(np.median(np.diff(clock.running_s[frames])) > dense_step_s)
        # A detector's lone box among many is a slip, and no request to follow anything.
        is_sparse &= usual_step_s > dense_step_s or not has_usual_step or len(frames) > 1
        tracks[label] = SuppliedTrack(
            EntityInfo(label, kind_of(name or key)), frames, boxes, clock, max_step_s, is_sparse
        )
    return [tracks[label] for label in sorted(tracks)]


def _inside(detections: list[Detection], width: int, height: int) -> list[Detection]:
    """Clip boxes to the image, and refuse those that were evidently not measured in its pixels."""
    detections = [row for row in detections if row.box[2] > row.box[0] and row.box[3] > row.box[1]]
    if not detections:
        return []
    boxes = np.array([row.box for row in detections])
    if boxes.max() <= _MAX_FRACTION:
        raise InputError(f"its boxes are fractions of the image. Multiply them by {width} and {height}.")
    clipped = boxes.clip(0, [width, height, width, height])
    shown = (clipped[:, 2:] - clipped[:, :2]).prod(1) / (boxes[:, 2:] - boxes[:, :2]).prod(1).clip(1e-9)
    if np.mean(shown < 0.5) > _MAX_OUTSIDE_SHARE:
        raise InputError(
            f"many of its boxes lie mostly outside the {width}x{height} image. Give left, top, width and "
            "height in that image's pixels; for corners, add a header with x1,y1,x2,y2."
        )
    kept = zip(detections, clipped.tolist(), shown, strict=True)
    return [row._replace(box=tuple(box)) for row, box, share in kept if share > 0]


def _by_track(detections: list[Detection]) -> list[tuple[str, list[Detection]]]:
    """Group by id, or by class and id where a tracker numbers each class from the start."""
    boxes = {(row.frame, row.track, row.name): row for row in detections}
    for row in detections:
        if boxes[row.frame, row.track, row.name].box != row.box:
            raise InputError(
                f"id {(row.track or '')[:40]} has two boxes in frame {row.frame}, counting from 0. "
                "Give each thing its own id, or -1 to have ids assigned."
            )
    by_class = len({key[:2] for key in boxes}) < len(boxes)
    groups = defaultdict(list)
    for key in sorted(boxes):
        groups[key[1] or "", key[2] if by_class else ""].append(boxes[key])
    return [(track, rows) for (track, _), rows in groups.items()]
