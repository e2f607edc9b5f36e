"""Where to search a window of keyframes for new objects, and which detections to track."""

from dataclasses import replace

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, subsample
from affkg.ingest.geometry.regions import (
    area_px,
    components_touching,
    covered_share,
    dilate,
    mask_from_indices,
    open_mask,
)
from affkg.ingest.geometry.shapes import area_m2
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.networks.body_parts import HAND, HEAD
from affkg.ingest.networks.sam import SamMask
from affkg.ingest.perception.detector import ObjectDetector
from affkg.ingest.perception.hands import find_actors
from affkg.ingest.perception.identities import assign_identities, link_parts, merge_duplicate
from affkg.ingest.perception.objects import LIMB, ObjectTrack, label_image
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.parts import moves_against
from affkg.ingest.perception.pixel_changes import is_unchanged
from affkg.ingest.perception.selection import Candidate
from affkg.ingest.perception.track_motion import travel_m
from affkg.ingest.perception.tracker import start_track
from affkg.ingest.perception.verification import classify_track
from affkg.iou import mask_iou

_POINTS_A_KEYFRAME, _ACTOR_POINTS = 10, 300
"""The actors' whereabouts are known by so many points of each keyframe, and so many in all."""
_HAND_CROWDING = 4
"""A hand's pixel counts this many times more against a keyframe than a body's: hands hide objects."""
_CROWDING_SLACK = 0.01
"""A keyframe is quiet up to twice the least crowding plus this share of the picture."""
_FIRST_SEARCHES = 2
"""So many more searches for what is unexplained follow those of whole keyframes."""
_MIN_TRAVEL_M = 0.03
"""A piece that goes less far has only changed its outline, as a highlight does."""
_CHANGED_WEIGHT, _WHOLE_WEIGHT = 4, 16
"""How much more an unexplained pixel counts if it changes, and if it is of a thing or apart from actors."""


class ObjectSearch:
    """Adds the objects of one window that are not among `tracks`, which have been followed through it.

    A `key` is an index into the keyframes.
    """

    def __init__(
        self, tracks: list[ObjectTrack], keyframes: list[Observation], surfaces: list[Surface]
    ) -> None:
        self._tracks, self._keyframes, self._surfaces = tracks, keyframes, surfaces
        points = [subsample(frame.view.points(frame.actor_region), _POINTS_A_KEYFRAME) for frame in keyframes]
        self._actor_points = subsample(np.vstack(points), _ACTOR_POINTS)
        self._new: dict[ObjectTrack, Candidate] = {}
        """The new tracks, also those that are nothing by themselves, with their detections."""
        self._split: set[tuple[ObjectTrack, ObjectTrack]] = set()
        """Each moving piece and the rest that it was one mask with."""

    def run(self, searched: list[Floats], only_things: bool) -> None:
        """Search all of a quiet keyframe from each new viewpoint, and then what is left unexplained.

        `searched` holds the camera poses from which all has lately been searched, and gains the new ones.
        With `only_things`, what is unexplained is searched once, if the network takes some of it for a thing.
        """
        quiet_keys = self._quiet_keys(searched)
        for key in quiet_keys:
            self._search(key)
        duration_s = self._keyframes[-1].running_s - self._keyframes[0].running_s
        times = _FIRST_SEARCHES * bool(quiet_keys) + int(duration_s / CONFIG.search_s)
        self._search_unexplained(1 if only_things else max(1, times), only_things)
        assign_identities(self._tracks, self._new, self._keyframes)
        link_parts(self._tracks, self._new, self._split, self._keyframes)

    def _quiet_keys(self, searched: list[Floats]) -> list[int]:
        """Return a keyframe for each new viewpoint: the first with few actors and sound depth, if any."""
        parts = [keyframe.body_parts for keyframe in self._keyframes]
        crowding = np.array([np.mean(image > 0) + _HAND_CROWDING * np.mean(image == HAND) for image in parts])
        readings = np.array([np.count_nonzero(keyframe.view.depth) for keyframe in self._keyframes])
        crowding[readings < readings.max() / 2] = np.inf
        keys = []
        for key in np.argsort(crowding > 2 * crowding.min() + _CROWDING_SLACK, kind="stable").tolist():
            pose = self._keyframes[key].view.pose
            if all(np.abs(pose - other).max() > CONFIG.new_viewpoint for other in searched):
                keys.append(key)
                searched.append(pose)
        return keys

    def _search_unexplained(self, times: int, only_things: bool) -> None:
        """Search the keyframe in which most is unexplained, up to so many times."""
        weights = [self._unexplained(key) for key in range(len(self._keyframes))]
        if only_things:
            for weight, keyframe in zip(weights, self._keyframes, strict=True):
                weight *= (
                    area_m2(keyframe.view, open_mask((weight > 0) & keyframe.things, 2)) > CONFIG.min_held_m2
                )
        for _ in range(times):
            key = int(np.argmax([weight.sum() for weight in weights]))
            among, count = open_mask(weights[key] > 0), len(self._tracks)
            if area_px(among) < CONFIG.min_object_px:
                break
            self._search(key, among)
            untried = ~dilate(among & ~dilate(self._known(key), CONFIG.fringe_px), CONFIG.fringe_px)
            for other, weight in enumerate(weights):
                weight *= untried & ~dilate(self._known(other), 2) if len(self._tracks) > count else untried

    def _known(self, key: int) -> Mask:
        """Return the pixels of all tracks."""
        return label_image(self._tracks, key, self._keyframes[key].shape) > 0

    def _actors(self, key: int) -> Mask:
        """Return the pixels of people and robots."""
        keyframe = self._keyframes[key]
        labels = label_image(self._tracks, key, keyframe.shape)
        actors = find_actors(keyframe, (labels > 0) & (labels != LIMB), labels == LIMB)
        return np.asarray(actors.limbs | (keyframe.body_parts > 0))

    def _unexplained(self, key: int) -> Array:
        """Return (height, width) weights for the pixels that change or are at a hand, and are no entity."""
        keyframe = self._keyframes[key]
        actors, changed = dilate(self._actors(key), 2), keyframe.changed
        held = keyframe.held | (keyframe.near_hand & ~keyframe.ground)
        unexplained = open_mask((changed | held) & ~actors & ~dilate(self._known(key), 2))
        is_whole = (changed & ~components_touching(unexplained, dilate(actors, 1))) | keyframe.things
        return np.asarray(unexplained * (1 + _CHANGED_WEIGHT * changed + _WHOLE_WEIGHT * is_whole), np.uint8)

    def _search(self, key: int, among: Mask | None = None) -> None:
        """Detect, track and verify the objects in a keyframe, or among some of its pixels."""
        keyframe, actors = self._keyframes[key], self._actors(key)
        detector = ObjectDetector(keyframe, self._surfaces, actors, self._known(key))
        for candidate in detector.detect(self._actor_points, among):
            # What is small and stands all along was found in the quiet keyframe.
            is_fingertip = among is not None and area_m2(keyframe.view, candidate.mask) < CONFIG.min_held_m2
            if _may_be_actor(candidate, keyframe, actors, is_fingertip) or self._is_tracked(candidate, key):
                continue
            candidate = self._carved(replace(candidate, stands=candidate.stands and not is_fingertip), key)
            if candidate.area >= CONFIG.min_object_px:
                for track in self._split_tracks(candidate, key) or [self._tracked(candidate.prediction, key)]:
                    self._add(track, candidate, key)

    def _is_tracked(self, candidate: Candidate, key: int) -> bool:
        """Say whether a detection has been followed here from another keyframe."""
        masks = (mask_from_indices(track.pixels[key], candidate.mask.shape) for track in self._new)
        return any(mask_iou(mask, candidate.mask) > CONFIG.same_mask_share for mask in masks)

    def _carved(self, candidate: Candidate, key: int) -> Candidate:
        """Return a detection without the hands, and the distinct new objects, that SAM took in."""
        candidate = candidate.without(candidate.mask & ~self._keyframes[key].without_hands(candidate.mask))
        for track in self._tracks:
            if track in self._new and self._new[track].is_distinct:
                candidate = candidate.without(mask_from_indices(track.pixels[key], candidate.mask.shape))
        return candidate

    def _split_tracks(self, candidate: Candidate, key: int) -> list[ObjectTrack]:
        """Return tracks of a detection's rest and of its piece, if the piece moves separately. Else none."""
        moving = candidate.moving_piece
        if not moving or (
            moving.is_freestanding and candidate.point_agreement > CONFIG.whole_point_agreement
        ):
            return []
        if not is_unchanged(self._keyframes[key].view, candidate.mask & ~moving.mask, self._keyframes):
            return []
        piece = self._tracked(moving.prediction, key)
        if travel_m(piece.pixels, self._keyframes) < _MIN_TRAVEL_M:
            return []
        rest = self._tracked(candidate.prediction.within(~dilate(moving.mask, 1)), key)
        if not moves_against(piece.pixels, rest.pixels, self._keyframes):
            return []
        if not moving.is_freestanding:
            self._split.add((piece, rest))
        return [rest, piece]

    def _tracked(self, prediction: SamMask, key: int) -> ObjectTrack:
        """Return the track of a mask through the whole window."""
        state = start_track(self._keyframes[key], prediction)
        track = ObjectTrack(state=state)
        track.follow_backward(state, self._keyframes[:key])
        track.follow_forward(self._keyframes[key:])
        return track

    def _add(self, track: ObjectTrack, candidate: Candidate, key: int) -> None:
        """Merge a track with the one of the same object, or else give it a label if it is verified."""
        if merge_duplicate(self._tracks, track):
            return
        self._new[track] = candidate
        if kind := classify_track(
            track.pixels, self._keyframes, self._known, key if candidate.stands else None
        ):
            last_label = max((other.label for other in self._tracks if other.label != LIMB), default=0)
            track.label = LIMB if kind == "limb" else last_label + 1
            self._tracks.append(track)


def _may_be_actor(candidate: Candidate, keyframe: Observation, actors: Mask, is_fingertip: bool) -> bool:
    """Say whether a detection may be clothing or a finger. It must then show alone in another keyframe."""
    near, parts = dilate(candidate.mask, CONFIG.fringe_px), keyframe.body_parts
    people = components_touching(keyframe.actor_region, parts == HEAD) | (parts > 0)
    is_worn = (near & people).any() and not (candidate.stands or (near & (parts == HAND)).any())
    is_finger = is_fingertip and (near & actors).any()
    return bool(is_worn or is_finger) and covered_share(keyframe.things, candidate.mask) < 0.5
