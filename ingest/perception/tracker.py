"""Following one object through keyframes with SAM's memory, which is asked only where the picture changes.

SAM sees a tile around the object: a small object is then large enough to tell from the hand that holds it,
and a large one costs no more.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Mask
from affkg.ingest.geometry.regions import (
    area_px,
    covered_share,
    dilate,
    mask_from_indices,
    open_mask,
    split_by_depth,
)
from affkg.ingest.geometry.shapes import area_m2
from affkg.ingest.geometry.view import View, shadowless_tone_distance
from affkg.ingest.networks.body_parts import BODY, HAND
from affkg.ingest.networks.sam import SamMask
from affkg.ingest.perception.flow import changed_pixels
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.pixel_changes import CHANGED, HIDDEN, SAME, pixel_states
from affkg.ingest.perception.templates import Template, encode_tile
from affkg.ingest.perception.track_motion import length_m

NO_PIXELS = np.empty(0, np.intp)
_RECENT_TEMPLATES = 2
"""SAM remembers so many templates beside the first."""
_TILES = 2
"""A mask that runs out of its tile is looked for in one more."""
_MAX_NEW_REGIONS = 8
"""Only the largest of the regions that have come since are considered."""
_PERSISTENT_REGIONS = 3
"""So many of those are tried for an object that the user pointed out, and one for any other."""
_BACKOFF = 1.25
"""What has moved and stays lost is looked for ever more seldom: when its absence has grown by this factor."""
_SCENERY_DISCOUNT = 3
"""Changes on what has never moved count this many times less: its edges flicker as people pass."""
_MAX_GROWTH = 2
"""An object's mask grows by less than this factor as it turns, or as a hand uncovers it."""
_CANDIDATE_COLOR_CHANGE, _TRACKED_COLOR_CHANGE = 2 * CONFIG.color_change, 1.5 * CONFIG.color_change
"""The most that the object's colour differs from a region that is worth trying, and from a trusted mask."""


@dataclass(frozen=True, eq=False)
class TrackState:
    """What the tracker carries from one keyframe to the next."""

    first: Template
    recent: tuple[Template, ...] = ()
    """The latest first."""
    persistent: bool = False
    """Whether to go on looking for it however long it is lost, since no detector will."""
    is_scenery: bool = False
    """Whether no other frame of its window showed its first place empty."""
    lost_at_s: float | None = None
    """Since when SAM has looked for it in vain, as `Observation.running_s`."""
    patience_s: float = CONFIG.lost_s
    """Once it has been lost for `lost_s`, it is next looked for when it has been lost for this long."""

    def lost_s(self, keyframe: Observation) -> float:
        """Return how long it has been lost, forwards or backwards in time."""
        return 0 if self.lost_at_s is None else abs(keyframe.running_s - self.lost_at_s)

    @property
    def last(self) -> Template:
        return self.recent[0] if self.recent else self.first


def start_track(observation: Observation, found: SamMask, persistent: bool = False) -> TrackState:
    """Return the state of an object that has just been outlined in a whole picture."""
    mask = found.mask(observation.shape)
    is_scenery = not persistent and covered_share(observation.changed, mask) < CONFIG.stale_share / 2
    return TrackState(Template.of(observation, mask, found.pointer), (), persistent, is_scenery)


def follow(state: TrackState, keyframes: Iterable[Observation]) -> Iterator[tuple[TrackState, Array]]:
    """Yield the state and the visible flat pixel indices in each keyframe. Their time may run backwards."""
    for keyframe in keyframes:
        states, _ = pixel_states(state.first.view, keyframe, state.first.pixels)
        if np.mean(states == SAME) > 1 - CONFIG.stale_share:
            state = replace(state, recent=(), lost_at_s=None)  # It is where it was found, and best outlined.
        if (pixels := _unchanged_pixels(state, keyframe)) is not None:
            yield state, pixels
        elif found := _relocated(state, keyframe):
            state = replace(state, recent=(found, *state.recent)[:_RECENT_TEMPLATES], lost_at_s=None)
            yield state, found.pixels
        else:
            if state.lost_at_s is None:
                state = replace(state, lost_at_s=keyframe.running_s, patience_s=CONFIG.lost_s)
            elif state.lost_s(keyframe) >= state.patience_s:
                state = replace(state, patience_s=_BACKOFF * state.lost_s(keyframe))
            yield state, NO_PIXELS


def _unchanged_pixels(state: TrackState, keyframe: Observation) -> Array | None:
    """Return what shows of the last template, or None if that no longer holds."""
    last = state.last
    states, pixels = pixel_states(last.view, keyframe, last.pixels)
    same, changed, _, gripped = np.bincount(states, minlength=4).tolist()
    if state.is_scenery and not state.recent:
        changed //= _SCENERY_DISCOUNT
    else:
        changed += gripped + area_px(pixel_states(last.view, keyframe, last.around)[0] == CHANGED) // 2
    is_gone = state.lost_at_s is not None and same < len(states) / 2
    if is_gone or changed > CONFIG.stale_share * max(same, len(states) / 2):
        return None
    shown = pixels[states < HIDDEN]
    return (
        shown if pixels is last.pixels else np.flatnonzero(_closed(mask_from_indices(shown, keyframe.shape)))
    )


def _relocated(state: TrackState, keyframe: Observation) -> Template | None:
    """Return the object as SAM finds it in the first likely region that has it."""
    memories = state.first.memory, [template.memory for template in state.recent]
    for region in _search_regions(state, keyframe):
        for _ in range(_TILES):
            crop, tile = encode_tile(keyframe.networks, keyframe.view, region, state.first.length_m)
            found = keyframe.networks.sam.propagate(tile, *memories)
            if not found or found.score < CONFIG.min_track_score:
                break
            region, inside = np.zeros_like(region), np.zeros_like(region)
            region[crop], inside[crop] = found.mask(region[crop].shape), True
            if (region & dilate(~inside, 1)).any():
                continue  # It runs out of the tile, so the next one is around it.
            if (mask := _trimmed(region, state, keyframe)).any():
                template = Template.of(keyframe, mask, found.pointer, (crop, tile))
                if _is_plausible(template, state, keyframe):
                    return template
            break
    return None


def _search_regions(state: TrackState, keyframe: Observation) -> Iterator[Mask]:
    """Yield where the object was, and then the nearest hand or thing that has come since."""
    view, parts = keyframe.view, keyframe.body_parts

    def could_be(region: Mask) -> bool:
        is_hand = covered_share(parts == HAND, region) > 1 - CONFIG.most
        return (
            is_hand
            or shadowless_tone_distance(view.median_tone(region), state.first.tone) < _CANDIDATE_COLOR_CHANGE
        )

    lost_s = state.lost_s(keyframe)
    if CONFIG.lost_s < lost_s and (lost_s < state.patience_s or not state.recent) and not state.persistent:
        home = _reprojected(state.first, view)
        back = home & keyframe.changed & (parts == 0)
        yield from [home] if area_px(back) > area_px(home) * (1 - CONFIG.most) and could_be(back) else []
        return
    last = _reprojected(state.last, view)
    if last.any() and lost_s < CONFIG.keyframe_s:
        yield last
    new = open_mask(
        changed_pixels(view, state.last.view) & keyframe.changed & ((parts == 0) | (parts == HAND))
    )
    centre = np.argwhere(last if last.any() else state.last.mask).mean(axis=0)
    regions = [*filter(could_be, split_by_depth(new, view.depth, CONFIG.min_object_px)[:_MAX_NEW_REGIONS])]
    regions.sort(key=lambda region: float(np.linalg.norm(np.argwhere(region).mean(axis=0) - centre)))
    yield from regions[: _PERSISTENT_REGIONS if state.persistent else 1]


def _reprojected(template: Template, view: View) -> Mask:
    """Return a template's mask where a camera that has moved since would see it."""
    pixels, _ = view.reprojected(template.view, template.pixels)
    return _closed(mask_from_indices(pixels[pixels >= 0], view.depth.shape))


def _closed(mask: Mask) -> Mask:
    return dilate(dilate(mask, 1), -1)


def _trimmed(mask: Mask, state: TrackState, keyframe: Observation) -> Mask:
    """Cut back a mask that has spread onto whoever holds the object, or onto what it lies in."""
    if not mask.any():
        return mask
    is_longer = length_m(keyframe.view, mask) * CONFIG.most > state.first.length_m
    if not is_longer and area_m2(keyframe.view, mask) < _MAX_GROWTH * state.first.area_m2:
        return keyframe.without_hands(mask)
    changed = dilate(keyframe.changed, 2)
    return open_mask(
        mask
        & ~dilate(keyframe.body_parts > 0, 1)
        & (changed | (covered_share(changed, state.last.mask) < 0.5))
    )


def _is_plausible(found: Template, state: TrackState, keyframe: Observation) -> bool:
    """Say whether a template can be the object. One that has leapt, or changed colour, must look like it."""
    mask, last = found.mask, _reprojected(state.last, keyframe.view)
    if found.length_m > _MAX_GROWTH * state.first.length_m + CONFIG.hand_m / 2:
        return False
    if covered_share((keyframe.body_parts == BODY) & ~keyframe.things, mask) > 0.5:
        return False
    is_leap = state.lost_at_s is not None or not (mask & dilate(last, 2 * CONFIG.fringe_px)).any()
    is_leap |= abs(keyframe.view.behind(mask, state.last.mask, state.last.view)) > CONFIG.step_m
    is_new_here = max(covered_share(dilate(keyframe.changed, 2), mask), covered_share(last, mask)) > 0.5
    if is_leap and not is_new_here:
        return False  # What has been there all along only looks like it.
    is_in_hand = covered_share(dilate(keyframe.body_parts > 0, 2), mask) > 0.5
    is_repainted = (
        not is_in_hand and shadowless_tone_distance(found.tone, state.first.tone) > _TRACKED_COLOR_CHANGE
    )
    if is_repainted or (is_leap and state.is_scenery and not state.recent):
        return bool(found.descriptor @ state.first.descriptor > CONFIG.same_appearance)
    return not is_leap or bool(found.descriptor @ state.first.descriptor > CONFIG.similar_appearance)
