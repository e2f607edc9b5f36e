"""Objects that the user points out: SAM outlines each box or point, and follows them where those are few."""

from functools import partial

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.frames import Camera
from affkg.ingest.geometry.regions import area_px, bounding_box, covered_share
from affkg.ingest.networks.sam import SamMask
from affkg.ingest.perception.objects import ObjectTrack
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.observer import Observer
from affkg.ingest.perception.supplied.boxes import Boxes
from affkg.ingest.perception.supplied.tracks import SuppliedTrack
from affkg.ingest.perception.track_motion import length_m
from affkg.ingest.perception.tracker import NO_PIXELS, TrackState, start_track
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.sampling import detail_camera

_WHOLE_RATING_SHARE = 0.8
"""Of the masks for a point, one that is rated this near to the best is as good."""


def follow_boxes(
    track: ObjectTrack,
    given: SuppliedTrack,
    keyframes: list[Observation],
    observer: Observer,
    recording: Playback,
) -> None:
    """Fill in a track's pixels for one window."""
    boxes = given.at([observation.view.frame.index for observation in keyframes])
    if given.is_sparse:
        boxes[[observation.view.frame.index not in given.frames for observation in keyframes]] = np.nan
        if track.state is None and np.isnan(boxes).all():
            # Its boxes are all elsewhere in the recording, so SAM must know it by its looks.
            for frame in recording.frames([int(given.frames[0])], detail_camera(recording.camera)):
                track.state = _prompted_state(
                    observer.observe_alone(frame), given.boxes[0], observer, recording
                )
    for key, (observation, box) in enumerate(zip(keyframes, boxes, strict=True)):
        if state := None if np.isnan(box).any() else _prompted_state(observation, box, observer, recording):
            if given.is_sparse and track.state is None:
                track.follow_backward(state, keyframes[:key])
            track.state = state
            track.pixels.append(state.first.pixels)
        elif given.is_sparse and track.state:
            track.follow_forward([observation])
        else:
            track.pixels.append(NO_PIXELS)


def _prompted_state(
    observation: Observation, box: Boxes, observer: Observer, recording: Playback
) -> TrackState | None:
    """Start a track from SAM's mask for a box or a point of the recorded image. None if it finds nothing."""
    camera, is_point = observer.room.camera, bool((box[:2] == box[2:]).all())
    corners = box_in_frame(box, recording, camera)
    x0, y0, x1, y1 = (np.floor(corners) + np.array([0, 0, 1, 1]) if is_point else corners.round()).astype(int)
    inside = np.zeros((camera.height, camera.width), np.bool_)
    inside[y0:y1, x0:x1] = True
    inside = np.rot90(inside, observer.turns).copy()
    if not inside.any():
        return None
    sam, prompt = observation.networks.sam, bounding_box(inside)
    if is_point:
        found = object_at(prompt[0], prompt[1], observation)
    else:
        found = sam.segment(observation.embedding, np.subtract(prompt, 0.5))[0].within(inside)
    if not (found and found.mask(inside.shape).any()):
        return None
    return start_track(observation, found, persistent=True)


def object_at(x: int, y: int, observation: Observation) -> SamMask | None:
    """Return the whole object at a pixel of an observation, or None if SAM finds only scenery.

    SAM's masks for a point range from a detail to the thing with its table or its hand, and it rates details
    highest. So each is outlined again within its box, which rates how complete it is, and the largest good
    one is taken.
    """
    segment = partial(observation.networks.sam.segment, observation.embedding, points=[x, y])
    boxes = {bounding_box(mask) for answer in segment() if (mask := answer.mask(observation.shape)).any()}
    others = np.zeros(observation.shape, np.bool_)
    for region in (observation.ground, observation.body_parts > 0):
        others |= region & ~region[y, x]
    ratings, areas = {}, {}
    for answer in (segment(box=np.subtract(box, 0.5))[0] for box in sorted(boxes)):
        mask = answer.mask(observation.shape)
        if mask.any() and length_m(observation.view, mask) <= CONFIG.max_object_length_m:
            ratings[answer], areas[answer] = answer.quality * (1 - covered_share(others, mask)), area_px(mask)
    least = _WHOLE_RATING_SHARE * max(ratings.values(), default=0)
    return max(
        (answer for answer in ratings if ratings[answer] >= least), key=areas.__getitem__, default=None
    )


def box_in_frame(box: Boxes, recording: Playback, camera: Camera) -> Boxes:
    """Return a box of the recorded image in the pixels of a frame of `camera`, undistorted as that is."""
    x0, y0, x1, y1 = box
    if recording.undistorted:
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        u, v = Lens(recording.camera).project(*recording.lens.rays([x0, x, x1, x], [y, y0, y, y1]))
        x0, y0, x1, y1 = np.nan_to_num([u[0], v[1], u[2], v[3]])
    shares = np.array([x0, y0, x1, y1]) / ([recording.camera.width, recording.camera.height] * 2)
    return np.asarray(shares.clip(0, 1) * ([camera.width, camera.height] * 2))
