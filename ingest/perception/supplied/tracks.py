"""Tracks of boxes, from a user's file or a data set's annotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.errors import InputError
from affkg.ingest.perception.masks import Identity
from affkg.ingest.perception.supplied import numbering
from affkg.ingest.perception.supplied.boxes import Boxes, Detection
from affkg.ingest.perception.supplied.coco import parse_coco
from affkg.ingest.perception.supplied.kinds import kind_of
from affkg.ingest.perception.supplied.linking import link
from affkg.ingest.perception.supplied.mot import parse_mot
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.folders.files import text_lines
from affkg.ingest.seeds import Seed

LARGEST_FILE = 64 * 2**20
MOST_TRACKS = 1000
BRIDGED_S = 0.5
"""A box that is missing for up to this long is interpolated."""
_PATIENCE_S = 3.0


@dataclass(frozen=True)
class Track:
    """One entity's boxes, in pixels of the recorded colour image."""

    identity: Identity
    frames: NDArray[np.int64]
    """Ascending."""
    boxes: Boxes
    """(frames, 4)."""
    longest_step: float
    """The most frames between two boxes that are interpolated."""
    is_sparse: bool = False
    """Whether the boxes are so few that a frame without one does not mean that the entity is absent."""

    def at(self, indices: Sequence[int] | NDArray[np.int64]) -> Boxes:
        """Return the box in each of some ascending frames, NaN where the entity is not seen."""
        after = np.searchsorted(self.frames, indices).clip(max=len(self.frames) - 1)
        near = slice(max(after[0] - 1, 0), after[-1] + 1)
        sides = [np.interp(indices, self.frames[near], side, np.nan, np.nan) for side in self.boxes[near].T]
        boxes = np.stack(sides, -1)
        steps = self.frames[after] - self.frames[np.maximum(after - 1, 0)]
        boxes[(self.frames[after] != indices) & (steps > self.longest_step)] = np.nan
        return boxes


def read_tracks(path: Path, recording: Playback) -> list[Track]:
    """Read a MOT-style table or a COCO-style JSON file, or raise an `InputError` that says what is wrong."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"it is over the limit of {LARGEST_FILE >> 20} MiB. Split the recording.")
        data = path.read_bytes()
        if path.suffix.lower() == ".json" or data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            return _tracks(parse_coco(data, recording), recording)
        if b"\0" in data:
            raise InputError("it is not UTF-8 text. Save it as CSV UTF-8.")
        classes = path.with_name("labels.txt")
        names = (
            [line.strip() for line in text_lines(classes)] if classes.is_file() and classes != path else []
        )
        found = parse_mot(text_lines(path), names)
        frames = numbering.from_numbers([row.frame for row in found], recording) if found else []
        return _tracks(
            [row._replace(frame=frame) for row, frame in zip(found, frames, strict=True)], recording
        )
    except OSError as error:
        raise InputError(
            f"Cannot read the tracks {path}: {error.strerror}. Name a MOT or COCO file."
        ) from error
    except InputError as error:
        raise InputError(f"Cannot use the tracks {path}: {error}") from error


def annotated_tracks(recording: Playback) -> list[Track]:
    """Return the boxes that come with a data set such as CAD-120, if any."""
    notes = recording.annotations
    found = [
        Detection(frame, key, (x0, y0, x1, y1), notes.classes.get(key, ""))
        for key, rows in notes.boxes.items()
        for frame, x0, y0, x1, y1 in rows
    ]
    return _tracks(found, recording) if found else []


def seeded_tracks(seeds: Sequence[str], recording: Playback) -> list[Track]:
    """Return a track for each `--seed`. Those with one name are one object.

    Raises:
        InputError: A seed is not in the recording, or two give one object two boxes at once.
    """
    boxes: dict[str, dict[int, Boxes]] = defaultdict(dict)
    size = [recording.camera.width, recording.camera.height] * 2
    for number, (text, seed) in enumerate(((text, Seed.parse(text)) for text in seeds), 1):
        box, own = np.clip(seed.box, 0, size), boxes[seed.name or f"seed-{number}"]
        if seed.frame >= recording.frame_count:
            fault = f"the frames of {recording.name} are 0 to {recording.frame_count - 1}"
        elif (box[2:] - box[:2]).prod() < np.subtract(seed.box[2:], seed.box[:2]).prod() / 2 or max(
            seed.box
        ) <= 2:
            fault = f"the box must be in pixels of the {size[0]}x{size[1]} colour image"
        elif seed.frame in own:
            fault = "that name has a box in this frame already. Give each object its own name"
        else:
            own[seed.frame] = box
            continue
        raise InputError(f"Cannot use --seed {text!r:.80}: {fault}.")
    return [
        Track(
            Identity(name, "object"), np.array(sorted(own)), np.array([own[k] for k in sorted(own)]), 0, True
        )
        for name, own in boxes.items()
    ]


def _tracks(detections: list[Detection], recording: Playback) -> list[Track]:
    # MOT's ground truth marks rows to ignore with a score of 0.
    detections = [row for row in detections if row.score] or detections
    detections = [row._replace(name=row.name.lower()) for row in detections]
    detections = _inside(detections, recording.camera.width, recording.camera.height)
    steps = np.diff(np.unique([row.frame for row in detections]))
    usual_step = float(np.median(steps)) if len(steps) > 2 else 1.0
    given = [row for row in detections if row.track is not None]
    taken = [int(key) for key in {row.track or "" for row in given} if key.isdecimal() and len(key) < 16]
    patience = max(_PATIENCE_S * recording.fps, usual_step)
    linked = link([row for row in detections if row.track is None], patience, max(taken, default=0) + 1)
    groups = _by_track(given + linked)
    if not groups:
        raise InputError("it holds no boxes. Write rows of frame,id,left,top,width,height, or COCO's JSON.")
    if len(groups) > MOST_TRACKS:
        raise InputError(
            f"it has {len(groups)} tracks, over the limit of {MOST_TRACKS}. Drop the short ones."
        )
    longest_step = max(BRIDGED_S * recording.fps + 1, 1.5 * usual_step)
    tracks: dict[str, Track] = {}
    for key, rows in groups:
        name = Counter(row.name for row in rows).most_common(1)[0][0]
        label = key if not name and not key.isdecimal() else f"{name or 'object'}-{key}"
        if len(label) > 255 or label in tracks:
            raise InputError(f"the name {label[:60]!r} is too long, or names two tracks. Change it.")
        frames, boxes = np.array([row.frame for row in rows]), np.array([row.box for row in rows], np.float64)
        is_sparse = len(frames) == 1 or bool(np.median(np.diff(frames)) > BRIDGED_S * recording.fps + 1)
        # A detector's lone box among many is a slip, and no request to follow anything.
        is_sparse &= usual_step > BRIDGED_S * recording.fps + 1 or len(steps) < 3 or len(frames) > 1
        tracks[label] = Track(Identity(label, kind_of(name or key)), frames, boxes, longest_step, is_sparse)
    return [tracks[label] for label in sorted(tracks)]


def _inside(detections: list[Detection], width: int, height: int) -> list[Detection]:
    """Clip boxes to the image, and refuse those that were evidently not measured in its pixels."""
    detections = [row for row in detections if row.box[2] > row.box[0] and row.box[3] > row.box[1]]
    if not detections:
        return []
    boxes = np.array([row.box for row in detections])
    if boxes.max() <= 2:
        raise InputError(f"its boxes are fractions of the image. Multiply them by {width} and {height}.")
    clipped = boxes.clip(0, [width, height, width, height])
    shown = (clipped[:, 2:] - clipped[:, :2]).prod(1) / (boxes[:, 2:] - boxes[:, :2]).prod(1).clip(1e-9)
    if np.mean(shown < 0.5) > 0.4:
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
