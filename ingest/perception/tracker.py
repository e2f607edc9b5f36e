"""Following one object through keyframes with SAM's memory, which is asked only where the picture changes.

SAM sees a tile around the object: a small object is then large enough to tell from the hand that holds it,
and a large one costs no more.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.regions import area_px, bounds, cropping, grown, opened, painted, pieces, share
from affkg.ingest.geometry.shapes import area_m2, object_pitch
from affkg.ingest.geometry.view import View, repainting, tolerance, tone_distance
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import BODY, HAND
from affkg.ingest.networks.sam import Memory, Prediction, Tile
from affkg.ingest.perception.flow import changes
from affkg.ingest.perception.observations import Observation

_SAME, _CHANGED, _HIDDEN, _GRIPPED = range(4)
_RECENT = 2
"""SAM remembers so many outlines beside the first."""
NOWHERE = np.empty(0, np.intp)

Crop = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Outline:
    """An object's mask in one view. What the networks make of it is worked out when first needed."""

    networks: Networks
    view: View
    pixels: Array
    """Flat indices."""
    around: Array
    """Those just outside it where something passed, which may have hidden more of it."""
    pointer: Floats
    tile: tuple[Crop, Tile] | None = None
    """Where SAM found it, if SAM was tracking."""

    @classmethod
    def of(
        cls, seen: Observation, mask: Mask, pointer: Floats, tile: tuple[Crop, Tile] | None = None
    ) -> Outline:
        around = grown(mask, 3) & ~grown(mask, 1) & (seen.mobile | (seen.parts > 0))
        return cls(seen.networks, seen.view, np.flatnonzero(mask), np.flatnonzero(around), pointer, tile)

    @property
    def mask(self) -> Mask:
        return painted(self.pixels, self.view.depth.shape)

    @cached_property
    def length_m(self) -> float:
        return length(self.view, self.mask)

    @cached_property
    def tone(self) -> Floats:
        return self.view.usual_tone(self.mask)

    @cached_property
    def look(self) -> Floats:
        """DINOv2's vector of it on a grey ground, of length 1."""
        color = self.view.sharpest
        mask = cv2.resize(self.mask.astype(np.float32), color.shape[1::-1]) > 0.25
        crop = cropping(mask, CONFIG.fringe_px)
        return self.networks.describe(np.where(mask[crop][..., None], color[crop], np.uint8(128)))

    @cached_property
    def memory(self) -> Memory:
        crop, tile = self.tile or _tile(self.networks, self.view, self.mask, self.length_m)
        return self.networks.sam.memorize(tile, self.mask[crop], self.pointer)


@dataclass(frozen=True, eq=False)
class TrackState:
    """What the tracker carries from one keyframe to the next."""

    first: Outline
    recent: tuple[Outline, ...] = ()
    """The latest first."""
    persistent: bool = False
    """Whether to go on looking for it however long it is lost, since no detector will."""
    is_scenery: bool = False
    """Whether no other frame of its window showed its first place empty."""
    lost_at: float | None = None
    """Since when SAM has looked for it in vain."""

    @property
    def last(self) -> Outline:
        return self.recent[0] if self.recent else self.first


def start(seen: Observation, found: Prediction, persistent: bool = False) -> TrackState:
    """Return the state of an object that has just been outlined in a whole picture."""
    mask = found.mask(seen.view.depth.shape)
    is_scenery = not persistent and share(seen.changed, mask) < CONFIG.stale_share / 2
    return TrackState(Outline.of(seen, mask, found.pointer), (), persistent, is_scenery)


def follow(state: TrackState, keyframes: Iterable[Observation]) -> Iterator[tuple[TrackState, Array]]:
    """Yield the state and the visible pixels in each keyframe. Their time may run backwards."""
    for seen in keyframes:
        if (
            np.mean(_compared(state.first.view, seen, state.first.pixels)[0] == _SAME)
            > 1 - CONFIG.stale_share
        ):
            state = replace(state, recent=(), lost_at=None)  # It is where it was found, and best outlined.
        if (pixels := _unchanged(state, seen)) is not None:
            yield state, pixels
        elif found := _search(state, seen):
            state = replace(state, recent=(found, *state.recent)[:_RECENT], lost_at=None)
            yield state, found.pixels
        else:
            state = replace(state, lost_at=seen.view.seconds if state.lost_at is None else state.lost_at)
            yield state, NOWHERE


def stays(view: View, mask: Mask, keyframes: Iterable[Observation]) -> bool:
    """Say, without the networks, whether most of what a mask shows is there or hidden in most frames."""
    changed = [np.mean(_compared(view, seen, np.flatnonzero(mask))[0] == _CHANGED) for seen in keyframes]
    return bool(np.percentile(changed, 75) < 0.5)


def length(view: View, mask: Mask) -> float:
    """Return the metres along a mask's longer side, as if it faced the camera."""
    return float(max(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1]) + 1) * object_pitch(view, mask)


def _unchanged(state: TrackState, seen: Observation) -> Array | None:
    """Return what shows of the last outline, or None if that no longer holds."""
    last = state.last
    own, pixels = _compared(last.view, seen, last.pixels)
    same, changed, _, gripped = np.bincount(own, minlength=4).tolist()
    if state.is_scenery and not state.recent:
        changed //= 3  # Its edges flicker as people pass, and SAM could slip onto one of them.
    else:
        changed += gripped + area_px(_compared(last.view, seen, last.around)[0] == _CHANGED) // 2
    is_gone = state.lost_at is not None and same < len(own) / 2
    if is_gone or changed > CONFIG.stale_share * max(same, len(own) / 2):
        return None
    shown = pixels[own < _HIDDEN]
    return shown if pixels is last.pixels else np.flatnonzero(_closed(painted(shown, seen.parts.shape)))


def _search(state: TrackState, seen: Observation) -> Outline | None:
    """Return the object's outline at the first likely place that has it."""
    memories = state.first.memory, [own.memory for own in state.recent]
    for place in _places(state, seen):
        for _ in range(2):
            crop, tile = _tile(seen.networks, seen.view, place, state.first.length_m)
            if (
                not (found := seen.networks.sam.propagate(tile, *memories))
                or found.score < CONFIG.min_track_score
            ):
                break
            place, inside = np.zeros_like(place), np.zeros_like(place)
            place[crop], inside[crop] = found.mask(place[crop].shape), True
            if (place & grown(~inside, 1)).any():
                continue  # It runs out of the tile, so the next one is around it.
            if (mask := _trimmed(place, state, seen)).any():
                outline = Outline.of(seen, mask, found.pointer, (crop, tile))
                if _is_plausible(outline, state, seen):
                    return outline
            break
    return None


def _places(state: TrackState, seen: Observation) -> Iterator[Mask]:
    """Yield where the object was, and then the nearest hand or thing that has come since."""

    def could_be(piece: Mask) -> bool:
        is_hand = share(seen.parts == HAND, piece) > 1 - CONFIG.most
        return is_hand or repainting(seen.view.usual_tone(piece), state.first.tone) < 2 * CONFIG.color_change

    lost_s = 0 if state.lost_at is None else abs(seen.view.seconds - state.lost_at)
    changed, last = seen.changed, _carried(state.last, seen.view)
    if lost_s > CONFIG.lost_s and not state.persistent:
        home = _carried(state.first, seen.view)
        back = home & changed & (seen.parts == 0)
        yield from [home] if area_px(back) > area_px(home) / 4 and could_be(back) else []
        return
    if last.any() and lost_s < CONFIG.keyframe_s:
        yield last
    come = opened(changes(seen.view, state.last.view) & changed & ((seen.parts == 0) | (seen.parts == HAND)))
    middle = np.argwhere(last if last.any() else state.last.mask).mean(axis=0)
    found = [*filter(could_be, pieces(come, seen.view.depth, CONFIG.min_object_px)[: CONFIG.reference_views])]
    found.sort(key=lambda piece: float(np.linalg.norm(np.argwhere(piece).mean(axis=0) - middle)))
    yield from found[: 3 if state.persistent else 1]


def _carried(outline: Outline, view: View) -> Mask:
    """Return an outline where a camera that has moved since would see it."""
    pixels, _ = view.reprojected(outline.view, outline.pixels)
    return _closed(painted(pixels[pixels >= 0], view.depth.shape))


def _closed(mask: Mask) -> Mask:
    return grown(grown(mask, 1), -1)


def _tile(networks: Networks, view: View, place: Mask, length_m: float) -> tuple[Crop, Tile]:
    """Encode a square around a place, with room for an object of some length and for its next move."""
    x0, y0, x1, y1 = bounds(place)
    pitch = object_pitch(view, place)
    side, spans = (length_m + 2 * CONFIG.step_m) / pitch, []
    for middle, size in zip(((y0 + y1) / 2, (x0 + x1) / 2), place.shape, strict=True):
        count = min(round(side), size)
        first = int(np.clip(round(middle - count / 2), 0, size - count))
        spans.append(slice(first, first + count))
    zoom = len(view.sharpest) / len(place)
    rows, columns = (slice(round(zoom * span.start), round(zoom * span.stop)) for span in spans)
    return (spans[0], spans[1]), networks.sam.encode_tile(view.sharpest[rows, columns])


def _trimmed(mask: Mask, state: TrackState, seen: Observation) -> Mask:
    """A mask that has spread onto whoever holds the object, or what it lies in, would stay there."""
    if not mask.any():
        return mask
    is_longer = length(seen.view, mask) * CONFIG.most > state.first.length_m
    if not is_longer and area_m2(seen.view, mask) < 2 * area_m2(state.first.view, state.first.mask):
        return seen.without_hands(mask)
    changed = grown(seen.changed, 2)
    return opened(mask & ~grown(seen.parts > 0, 1) & (changed | (share(changed, state.last.mask) < 0.5)))


def _is_plausible(found: Outline, state: TrackState, seen: Observation) -> bool:
    """Say whether an outline can be the object. One that has leapt, or changed colour, must look like it."""
    mask, last = found.mask, _carried(state.last, seen.view)
    if found.length_m > 2 * state.first.length_m + CONFIG.hand_m / 2:
        return False
    if share((seen.parts == BODY) & ~seen.things, mask) > 0.5:
        return False
    is_leap = state.lost_at is not None or not (mask & grown(last, 2 * CONFIG.fringe_px)).any()
    is_leap |= abs(seen.view.behind(mask, state.last.mask, state.last.view)) > CONFIG.step_m
    is_new_here = max(share(grown(seen.changed, 2), mask), share(last, mask)) > 0.5
    if is_leap and not is_new_here:
        return False  # What has been there all along only looks like it.
    is_in_hand = share(grown(seen.parts > 0, 2), mask) > 0.5
    is_repainted = not is_in_hand and repainting(found.tone, state.first.tone) > 1.5 * CONFIG.color_change
    if is_repainted or (is_leap and state.is_scenery and not state.recent):
        return bool(found.look @ state.first.look > CONFIG.same_appearance)
    return not is_leap or bool(found.look @ state.first.look > CONFIG.similar_appearance)


def _compared(before: View, seen: Observation, pixels: Array) -> tuple[Array, Array]:
    """Say of each pixel whether it is the same as before, changed, hidden or gripped; and where it is now."""
    places, depth = seen.view.reprojected(before, pixels)
    then, now = (
        (depth, before.tone.reshape(-1, 3)[pixels]),
        (seen.view.depth.ravel(), seen.view.tone.reshape(-1, 3)),
    )
    return _compare(
        places, then, now, seen.parts.ravel(), before.noise, CONFIG.color_change, CONFIG.hand_m
    ), places


@compiled
def _compare(
    places: Array,
    then: tuple[Array, ...],
    now: tuple[Array, ...],
    parts: Array,
    noise: float,
    limit: float,
    reach: float,
) -> Array:
    states = np.zeros(len(places), np.uint8)
    for k, pixel in enumerate(places):
        old, new = then[0][k], now[0][pixel]
        step = (new - old) / tolerance(old, noise) if old > 0 and new > 0 else 0.0
        unlike = tone_distance(then[1][k], now[1][pixel]) / limit
        if pixel < 0:
            states[k] = _HIDDEN
        elif step < -3 or (unlike > 1 and step < -1.5) or (parts[pixel] and (unlike > 0.5 or step < -2)):
            states[k] = _GRIPPED if parts[pixel] == HAND and old - new < reach else _HIDDEN
        elif repainting(then[1][k], now[1][pixel]) > limit or unlike * min(abs(step), 4) > 1:
            states[k] = _CHANGED
    return states
