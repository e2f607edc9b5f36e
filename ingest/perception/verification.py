"""What a new track turns out to be, once it has been followed: one frame can fool SAM and the detector."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from affkg.activity import Attribute
from affkg.categories import MIN_CONFIDENCE, default_vocabulary
from affkg.categories.terms import NOTHING
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import area_px, dilate, mask_from_indices
from affkg.ingest.geometry.shapes import object_pixel_size
from affkg.ingest.perception.close_ups import embed_mask, on_grey
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.pixel_changes import is_unchanged
from affkg.ingest.perception.track_motion import (
    SAMPLED_KEYFRAMES,
    TrackPixels,
    largest_mask,
    stationary_share,
    travel_m,
)
from affkg.ingest.sampling import evenly_spaced

_FEW_PX = CONFIG.min_object_px / 2
"""Fewer pixels are the blur at an edge."""
_ACTOR_SHARE = 0.8
"""What is a body part in this share of its keyframes is no entity of its own."""
_THING_OVER_ACTOR = 1.5
"""A thing must look like one this many times more often than like a body part."""
_MIN_CHANGE_OF_THING, _MIN_CHANGE_AT_ACTOR, _MIN_CHANGE_ALONE = 0.3, 0.5, 0.75
"""The share of a track that must change for it to move. Depth flickers on shiny furniture, so what is no
thing, and meets no one, must change the most."""
_RELEASED_SHARE = 0.2
"""What is put down, or left alone, in this share of its keyframes is no piece of a hand."""
_MIN_NOTHING = 0.2
"""Even a blurred or featureless object gets less probability than this of being no object."""
_NAMED_QUANTILES = 0.5, 0.85
"""Of a track's areas: the views that SigLIP 2 sees. The very largest mask has often spread."""
_CLOSE_CONTEXT = 1.2
"""The side of the square that SigLIP 2 sees, in the track's longer sides: enough for its outline to show."""


class _Cues(NamedTuple):
    """What one keyframe says of a track; or the mean of that over several, which gives shares of them."""

    is_actor: float
    thing_share: float
    is_ground: float
    is_at_border: float
    changed_share: float
    """Of its pixels, those that look otherwise at another time."""
    is_alone: float
    """No actor meets it."""
    rests_apart: float
    """Nothing meets it, and it is where it was in the keyframe before."""
    is_down: float
    """It is where it was in the keyframe before, with a surface at its foot."""
    is_held: float
    area_m2: float


def classify_track(
    track: TrackPixels, keyframes: list[Observation], known: Callable[[int], Mask], stands_at: int | None
) -> Literal["object", "limb"] | None:
    """Say whether a track is an object, a piece of an arm that the network missed, or nothing.

    Args:
        track: Its pixels in each keyframe.
        keyframes: A window's.
        known: Gives the pixels of the other tracks in a keyframe.
        stands_at: The keyframe in which it was found on a surface, if it was.
    """
    if max(map(len, track)) < CONFIG.min_object_px:
        return None
    evidence = _TrackEvidence(track, keyframes, known)
    usual = evidence.usual
    if usual.is_actor > _ACTOR_SHARE:
        return None
    if evidence.is_piece_of_an_actor():
        return "limb"
    if evidence.is_held_thing():
        return "object"
    if evidence.moves and usual.is_at_border > CONFIG.most:
        return "limb"
    if evidence.stands(stands_at) or evidence.is_moved_and_left() or evidence.is_large_and_handled():
        return "object"
    if evidence.is_carried_by_the_unknown():
        return "object"
    return "limb" if evidence.moves and max(usual.is_alone, usual.thing_share) < 0.5 else None


class _TrackEvidence:
    """A track's cues over a window. Each method is one way of being an object."""

    def __init__(
        self, track: TrackPixels, keyframes: list[Observation], known: Callable[[int], Mask]
    ) -> None:
        self._track, self._keyframes, self._known = track, keyframes, known
        self._shown = [key for key, pixels in enumerate(track) if len(pixels) >= CONFIG.min_object_px]
        self._sampled = [self._cues(key) for key in evenly_spaced(self._shown, SAMPLED_KEYFRAMES)]
        self.usual = _Cues(*np.mean(self._sampled, axis=0))
        areas_m2 = [cues.area_m2 for cues in self._sampled]
        self._is_large = bool(np.percentile(areas_m2, 100 * CONFIG.most) > CONFIG.min_held_m2)
        self._is_thing = self.usual.thing_share > max(
            CONFIG.min_thing_share, _THING_OVER_ACTOR * self.usual.is_actor
        )
        self._is_let_go = max(self.usual.is_down, self.usual.is_alone) > _RELEASED_SHARE
        # A patch of a gaudy sleeve passes for a held thing too, but not for long.
        seconds = np.array([keyframe.running_s for keyframe in keyframes])
        enough_s = min(2 * CONFIG.glimpse_s, np.ptp(seconds) / 2)
        self._lasts = bool(np.ptp(seconds[self._shown]) >= enough_s)

    @cached_property
    def moves(self) -> bool:
        """Whether its pixels change, and it leaves its place by half a hand or more."""
        min_change = _MIN_CHANGE_AT_ACTOR if self.usual.is_alone < 1 else _MIN_CHANGE_ALONE
        return (
            self.usual.changed_share > (_MIN_CHANGE_OF_THING if self._is_thing else min_change)
            and stationary_share(self._track, self._keyframes) < CONFIG.most
            and not travel_m(self._track, self._keyframes) < CONFIG.hand_m / 2
        )

    def is_held_thing(self) -> bool:
        """Say whether the network takes it for a thing, and it is mostly in a hand."""
        return self._lasts and min(self.usual.thing_share, self.usual.is_held - self.usual.is_alone) > 0.5

    def stands(self, key: int | None) -> bool:
        """Say whether it stands in a keyframe. What is as small as a fingertip must be alone there."""
        if key is None or key not in self._shown or self.usual.is_ground >= CONFIG.ground_share:
            return False
        return bool(self._cues(key).is_alone) or (self._is_large and not self.moves)

    def is_moved_and_left(self) -> bool:
        """Say whether it is moved or held, and rests apart from all else in more than one keyframe."""
        return self.usual.rests_apart * len(self._sampled) > 1 and (
            self.moves or (self.usual.is_held > 0 and (self._is_thing or self._is_brought_back()))
        )

    def _is_brought_back(self) -> bool:
        """Say whether its place is empty between two times at which it shows. Writing stays wiped off."""
        away = [
            self._keyframes[key] for key in range(self._shown[0], self._shown[-1]) if key not in self._shown
        ]
        return bool(away) and not is_unchanged(*largest_mask(self._track, self._keyframes), away)

    def is_large_and_handled(self) -> bool:
        """Say whether it is larger than fingertips, and either in use or moved and let go."""
        usual = self.usual
        is_no_finger = usual.area_m2 > CONFIG.hand_m**2 / 2 and (self.moves or usual.is_down > 0.5)
        is_in_use = self._lasts and usual.is_held > 0.5 and (is_no_finger or self._is_thing)
        is_released = self.moves and self._is_let_go
        return self._is_large and usual.is_actor < 0.5 and (is_in_use or is_released)

    def is_carried_by_the_unknown(self) -> bool:
        """Say whether it is a thing with a name that moves, though in no hand that the network knows."""
        is_candidate = self._lasts and self._is_large and self._is_thing and self.moves
        return (
            is_candidate and self._category.value != NOTHING and self._category.confidence >= MIN_CONFIDENCE
        )

    def is_piece_of_an_actor(self) -> bool:
        """Say whether it moves, is never let go, and looks like a hand, a sleeve or a robot."""
        is_candidate = not self._is_let_go and self.moves
        return is_candidate and self._category.value == NOTHING and self._category.confidence > _MIN_NOTHING

    @cached_property
    def _category(self) -> Attribute:
        """What SigLIP 2 takes it for. It sees nothing around it, or it would name that."""
        by_area, embedding = sorted(self._shown, key=lambda key: len(self._track[key])), np.zeros(())
        for share in _NAMED_QUANTILES:
            keyframe = self._keyframes[key := by_area[int(share * len(by_area))]]
            mask = mask_from_indices(self._track[key], keyframe.shape)
            color, _ = on_grey(keyframe.view, dilate(mask, 1))
            embedding = embedding + embed_mask(color, mask, keyframe.networks, _CLOSE_CONTEXT)
        return default_vocabulary().likeliest(embedding / np.linalg.norm(embedding))

    def _cues(self, key: int) -> _Cues:
        pixels, keyframe, before = self._track[key], self._keyframes[key], abs(key - 1) % len(self._track)
        view, mask = keyframe.view, mask_from_indices(pixels, keyframe.shape)
        around, pitch = dilate(mask, CONFIG.fringe_px) & ~dilate(mask, 1), object_pixel_size(view, mask)
        was_at, _ = view.reprojected(self._keyframes[before].view, self._track[before])
        rests = area_px(mask.take(was_at[was_at >= 0])) > CONFIG.at_rest_share * len(pixels)
        is_alone = area_px(around & keyframe.actor_region) < _FEW_PX
        changed = float(np.mean(keyframe.changed.take(pixels)))
        foot = around & keyframe.ground & (np.abs(view.depth - pitch * view.camera.fx) < CONFIG.hand_m / 2)
        return _Cues(
            is_actor=area_px(keyframe.body_parts.take(pixels)) > len(pixels) / 2,
            thing_share=float(np.mean(keyframe.things.take(pixels))),
            is_ground=area_px(keyframe.ground.take(pixels)) > len(pixels) * CONFIG.most,
            is_at_border=area_px(keyframe.border.take(pixels)) > _FEW_PX,
            changed_share=changed,
            is_alone=is_alone,
            rests_apart=is_alone and rests and changed > 0.5 and area_px(around & self._known(key)) < _FEW_PX,
            is_down=rests and area_px(foot) > _FEW_PX,
            is_held=area_px(keyframe.near_hand.take(pixels)) > _FEW_PX,
            area_m2=len(pixels) * pitch**2,
        )
