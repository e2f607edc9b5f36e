"""Following one object through keyframes with SAM's memory, which is asked only where the picture changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.regions import area_px, cropping, grown, opened, painted, share
from affkg.ingest.geometry.view import View, repainting, tolerance, tone_distance
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.networks.sam import WHOLE, Memory, Prediction, Window, window_around
from affkg.ingest.perception.flow import changes
from affkg.ingest.perception.observations import Observation

_SAME, _CHANGED, _HIDDEN, _GRIPPED = range(4)
_RECENT = 2
NOWHERE = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class TrackState:
    """What the tracker carries from one keyframe to the next."""

    prompted: Memory
    recent: tuple[Memory, ...]
    length_m: float
    """The object's, when it was found."""
    look: Floats
    """DINOv2's vector of it then, of length 1."""
    tone: Floats
    """Its median tone then."""
    view: View
    """Where SAM last outlined it."""
    pixels: Array
    """The flat indices of that outline."""
    around: Array
    """Those just outside it where something passed, which may have hidden more of it."""
    persistent: bool
    """Whether to go on looking for it however long it is lost, since no detector will."""
    is_scenery: bool = False
    """Whether it has not moved yet, and no other frame of its window showed its place empty."""
    lost_at: float | None = None
    """Since when SAM has looked for it in vain."""
    origin: TrackState | None = None
    """The state in which it was found, unless this is that one."""


def start(seen: Observation, found: Prediction, persistent: bool = False) -> TrackState:
    """Return the state of an object that has just been outlined."""
    mask = found.mask(seen.view.depth.shape)
    is_scenery = not persistent and share(seen.mobile | seen.recoloured, mask) < CONFIG.stale / 2
    looks = length(seen.view, mask), _look(seen, found), seen.view.usual_tone(mask)
    return TrackState(
        _memory(seen, found), (), *looks, seen.view, *_indices(mask, seen), persistent, is_scenery
    )


def follow(state: TrackState, keyframes: Iterable[Observation]) -> Iterator[tuple[TrackState, Array]]:
    """Yield the state and the visible pixels in each keyframe. Their time may run backwards."""
    for seen in keyframes:
        if (
            state.origin
            and np.mean(_compared(state.origin.view, seen, state.origin.pixels) == _SAME) > 1 - CONFIG.stale
        ):
            state = state.origin  # It has not moved after all, and its first outline is the best.
        own, around = (_compared(state.view, seen, pixels) for pixels in (state.pixels, state.around))
        same, changed, _, gripped = np.bincount(own, minlength=4).tolist()
        if state.is_scenery:  # Its edges flicker as people pass, and SAM could slip onto one of them.
            changed //= 3
        else:
            changed += gripped + area_px(around == _CHANGED) // 2
        is_gone = state.lost_at is not None and same < len(own) / 2
        if changed <= CONFIG.stale * max(same, len(own) / 2) and not is_gone:
            yield state, state.pixels[own < _HIDDEN]
        elif is_gone and not _is_worth_seeking(state, seen):
            yield state, NOWHERE
        elif sighting := _search(state, seen):
            found, window = sighting
            pixels, ring = _indices(found.mask(seen.view.depth.shape), seen)
            recent = (_memory(seen, found, window), *state.recent)[:_RECENT]
            state = replace(
                state,
                recent=recent,
                view=seen.view,
                pixels=pixels,
                around=ring,
                is_scenery=False,
                lost_at=None,
                origin=state.origin or state,
            )
            yield state, pixels
        else:
            state = replace(
                state,
                lost_at=seen.view.seconds if state.lost_at is None else state.lost_at,
                origin=state.origin or state,
            )
            yield state, NOWHERE


def _is_worth_seeking(state: TrackState, seen: Observation) -> bool:
    """Say whether a lost object went only lately, or something is back where it was found."""
    if state.persistent or abs(seen.view.seconds - (state.lost_at or 0)) < CONFIG.lost_s:
        return True
    home = (state.origin or state).pixels
    return bool(np.mean(((seen.mobile | seen.recoloured) & (seen.parts == 0)).take(home)) > 1 - CONFIG.rigid)


def length(view: View, mask: Mask) -> float:
    """Return the metres along a mask's longer side, as if it faced the camera."""
    pitch = view.pitch(mask) or view.pitch(grown(mask, CONFIG.fringe_px))
    return float(max(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1]) + 1) * pitch


def _search(state: TrackState, seen: Observation) -> tuple[Prediction, Window] | None:
    """Return the object's mask, and the window that it was found in."""
    shape = seen.view.depth.shape
    last, actors = painted(state.pixels, shape), grown(seen.parts > 0, -1)
    changed = grown(seen.mobile | seen.recoloured, 2)
    for window in _windows(state, seen, last):
        found = seen.networks.sam.propagate(seen.image.around(window), state.prompted, state.recent, window)
        if found is None or not (mask := found.mask(shape)).any():
            continue
        if length(seen.view, mask) > 1.3 * state.length_m:
            # It has spread onto whoever holds it or what it lies in. Remembered, it would stay there.
            found = found.within(~grown(actors, 2) & (changed if share(changed, last) > 0.5 else True))
            mask = opened(found.mask(shape))
        if found.is_cut or not mask.any() or length(seen.view, mask) > 2 * state.length_m + CONFIG.hand_m / 2:
            continue
        is_leap = state.lost_at is not None or not (mask & grown(last, 2 * CONFIG.fringe_px)).any()
        if is_leap and not state.persistent and max(share(changed, mask), share(last, mask)) < 0.5:
            continue  # What has been there all along only looks like it.
        repainted = repainting(seen.view.usual_tone(mask), state.tone) / CONFIG.recoloured
        is_repainted = repainted > 1.5 and share(grown(seen.parts > 0, 2), mask) < 0.5
        least_look = CONFIG.same_look if is_repainted else CONFIG.similar_look if is_leap else None
        if found.score > 0.3 and (least_look is None or _look(seen, found) @ state.look > least_look):
            return found, window
    return None


def _windows(state: TrackState, seen: Observation, last: Mask) -> Iterator[Window]:
    """Yield the surroundings of the last place, and then those of all that has come into view since."""
    if state.origin and abs(seen.view.seconds - (state.lost_at or seen.view.seconds)) >= CONFIG.lost_s:
        last = painted(state.origin.pixels, last.shape)
    yield window_around(last, CONFIG.search_patches)
    come = opened(
        changes(seen.view, state.view)
        & (seen.mobile | seen.recoloured)
        & ~grown((seen.parts > 0) & (seen.parts != HAND), 2)
    )
    if state.persistent:
        yield WHOLE
    elif area_px(come) >= CONFIG.least_object_px:
        yield window_around(come, CONFIG.search_patches)


def _memory(seen: Observation, found: Prediction, searched: Window = WHOLE) -> Memory:
    window = window_around(found.logits > 0, 2, searched)
    return seen.networks.sam.memorize(seen.image.around(searched), found, window)


def _look(seen: Observation, found: Prediction) -> Floats:
    """Describe an object on a grey ground."""
    color = seen.view.frame.color if seen.view.detail is None else seen.view.detail
    mask = found.mask(color.shape)
    crop = cropping(mask, CONFIG.fringe_px)
    return seen.networks.describe(np.where(mask[crop][..., None], color[crop], np.uint8(128)))


def _indices(mask: Mask, seen: Observation) -> tuple[Array, Array]:
    return np.flatnonzero(mask), np.flatnonzero(
        grown(mask, 3) & ~grown(mask, 1) & (seen.mobile | (seen.parts > 0))
    )


def _compared(before: View, seen: Observation, pixels: Array) -> Array:
    """Say of each pixel whether it is the same as before, hidden by something in front, or changed."""
    then, now = ((view.depth.ravel(), view.tone.reshape(-1, 3)) for view in (before, seen.view))
    return _compare(pixels, then, now, seen.parts.ravel(), before.noise, CONFIG.recoloured, CONFIG.hand_m)


@compiled
def _compare(
    pixels: Array,
    then: tuple[Array, ...],
    now: tuple[Array, ...],
    parts: Array,
    noise: float,
    limit: float,
    reach: float,
) -> Array:
    states = np.zeros(len(pixels), np.uint8)
    for k, pixel in enumerate(pixels):
        old, new = then[0][pixel], now[0][pixel]
        step = (new - old) / tolerance(old, noise) if old > 0 and new > 0 else 0.0
        unlike = tone_distance(then[1][pixel], now[1][pixel]) / limit
        if step < -3 or (unlike > 1 and step < -1.5) or (parts[pixel] and (unlike > 0.5 or step < -2)):
            states[k] = _GRIPPED if parts[pixel] == HAND and old - new < reach else _HIDDEN
        elif repainting(then[1][pixel], now[1][pixel]) > limit or unlike * min(abs(step), 4) > 1:
            states[k] = _CHANGED
    return states
