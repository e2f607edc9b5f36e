"""Opening and closing: a lid, door or drawer swings or slides away from the rest of a thing, or back."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.motion.circling import MAX_CONTACT_GAP_S
from affkg.ingest.motion.flatness import dominant_plane
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.strokes import turning_points
from affkg.ingest.motion.timing import TimeAxis, fill_gaps
from affkg.ingest.motion.trajectories import Trajectory
from affkg.ingest.runs import runs

MIN_SWING_M = 0.04
"""A part that gets no further from its whole, or nearer to it, beyond the noise, has only been jostled."""
SWING_MARGIN = 0.1
"""A swing lasts from this share of its way until as much is left, so that waiting is no part of it."""

# A hinged thing that is tracked as one object
STANDS_OUT_M = 0.03
"""What is further than this from the shut thing's outline or top, beyond the noise, stands out from it."""
MIN_SHARE = 0.2
"""Of the open thing, both the base and the leaf are this share at least."""
MIN_BASE_COVER = 0.4
"""The base is this share of the shut thing's footprint, and of the leaf: else the thing has toppled."""
MIN_FLAT_SHARE, MIN_OFF_PLANE_SHARE = 0.6, 0.5
"""This share of the leaf lies in one plane, and this of the base outside it, unlike a wall's lower half."""
MIN_LEAF_M, MIN_LEAF_DEGREES = 0.05, 30
"""A leaf is this wide, and this steep: what is level may be a top or a sheet that a hand had hidden."""
LEAF_LENGTHS = 0.6, 1.5
"""Its length, as a share of the shut thing's."""
MIN_POINTS = 30
"""Fewer points show no shape."""


def find_swings(part: Trajectory, whole: Trajectory) -> dict[str, Mask]:
    """Return the samples in which a part is `opening` and `closing`: it leaves its whole, or comes to it."""
    masks = {relation: np.zeros(len(part.time), np.bool_) for relation in ("opening", "closing")}
    samples = np.flatnonzero(part.known)
    apart = np.linalg.norm(part.path[samples] - whole.path[samples], axis=1)
    for first, last in pairwise(turning_points(apart, MIN_SWING_M + part.travel_noise_m)):
        done = (apart[first : last + 1] - apart[first]) / (apart[last] - apart[first])
        stop = int(np.argmax(done >= 1 - SWING_MARGIN))
        start = np.flatnonzero(done[:stop] <= SWING_MARGIN)[-1]
        swing = slice(samples[first + start], samples[first + stop] + 1)
        # Where the part stays put, it is only the whole's outline that has changed.
        if np.linalg.norm(part.path[swing.stop - 1] - part.path[swing.start]) > MIN_SWING_M:
            masks["opening" if apart[last] > apart[first] else "closing"][swing] = True
    return masks


def find_folding(
    trajectory: Trajectory, views: Mapping[int, Floats], relations: RelationLookup
) -> dict[str, Mask]:
    """Return the samples in which a thing with no separate part is `opening` and `closing`.

    It is opened if, after a hand has been on it, a flat leaf stands out from where it lay; and closed in the
    reverse case. `views` has, by ascending sample, the (n, 3) points that show of it whenever that changed.
    """
    masks = {relation: relations.empty_mask() for relation in ("opening", "closing")}
    samples, name = np.array(list(views), int), trajectory.name
    rests = relations.any_subject(name, "Sup")  # What is in the air shows other sides, not a leaf.
    for bout in _bouts(trajectory.time, relations.any_subject(name, "C", "hand")):
        first, last = (samples.searchsorted([bout.start - 1, bout.stop], "right") - 1).clip(0)
        if first == last or not rests[samples[[first, last]]].all():
            continue
        before, after = (views[samples[index]].astype(float) for index in (first, last))
        for relation, (shut, opened) in {"opening": (before, after), "closing": (after, before)}.items():
            masks[relation][bout] |= has_leaf(opened, shut, trajectory.noise_m)
    return masks


def _bouts(time: TimeAxis, touched: Mask) -> Iterator[slice]:
    return runs(fill_gaps(touched, time.seconds, MAX_CONTACT_GAP_S))


def has_leaf(opened: Floats, shut: Floats, noise_m: float) -> bool:
    """Say whether one cloud of points is another, with a flat leaf about as long that stands out from it."""
    if min(len(opened), len(shut)) < MIN_POINTS:
        return False
    outline, margin = Footprint(shut), STANDS_OUT_M + noise_m
    stands_out = (outline.distance(opened) > margin) | (opened[:, 2] > np.percentile(shut[:, 2], 95) + margin)
    if not MIN_SHARE < stands_out.mean() < 1 - MIN_SHARE:
        return False
    leaf, base = opened[stands_out], opened[~stands_out]
    if (fit := dominant_plane(leaf, noise_m)) is None or fit[1].mean() < MIN_FLAT_SHARE:
        return False
    plane, in_plane = fit
    _, width, length = _sides(leaf[in_plane])
    return bool(
        Footprint(base).area > MIN_BASE_COVER * max(outline.area, width * length)
        and np.mean(np.abs(plane.height(base)) > margin) > MIN_OFF_PLANE_SHARE
        and abs(plane.normal[2]) < np.cos(np.radians(MIN_LEAF_DEGREES))
        and width > MIN_LEAF_M
        and LEAF_LENGTHS[0] < length / _sides(shut)[2] < LEAF_LENGTHS[1]
    )


def _sides(points: Floats) -> Floats:
    """Return (3,) the ascending sides of the evenly filled box that spreads as (n, 3) points do."""
    return np.asarray(np.sqrt(12 * np.abs(np.linalg.eigvalsh(np.cov(points.T)))))
