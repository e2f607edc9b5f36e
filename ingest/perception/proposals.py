"""Objects in one view, with no classes: depth proposes, and SAM says where each one ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, compiled, thinned
from affkg.ingest.geometry.regions import bounds, grown, innermost, opened, pieces
from affkg.ingest.geometry.shapes import hollowness, span
from affkg.ingest.geometry.surfaces import Outline, Surface, clearance
from affkg.ingest.geometry.view import View, rays
from affkg.ingest.perception.lookout import Box, Closeup, Guess

LARGEST_M = 0.75
"""What is longer than this is furniture."""
HIGHEST_M = 0.45
"""Objects are looked for up to this height over a surface."""
LEAST_PIXELS = 30
MOST_PROMPTS = 40

_Prompt = tuple[Box | None, list[tuple[int, int]]]


class Relief:
    """How a view stands out from its surfaces."""

    def __init__(self, view: View, surfaces: list[Surface]) -> None:
        self.view, self.surfaces = view, surfaces
        self.cloud = view.cloud()
        self.clearance = clearance(view, self.cloud, surfaces)
        self.flat: Mask = self.clearance == 0
        self.raised: Mask = (self.clearance > 0) & (self.clearance < HIGHEST_M)

    @cached_property
    def ground_depth(self) -> Floats:
        """Return the depth at which each pixel's ray meets a surface; 0 where it meets none."""
        view = self.view
        origin = view.pose[:3, 3].astype(np.float32)
        directions = rays(view.camera) @ view.pose[:3, :3].T.astype(np.float32)
        nearest = np.zeros_like(view.depth)
        for surface in sorted(self.surfaces, key=lambda surface: surface.plane.offset):
            fall = np.minimum(directions @ surface.plane.normal.astype(np.float32), -1e-3)
            depth = (-surface.plane.height(origin) / fall).astype(np.float32)
            hit = (depth > 0) & (surface.outline.distance(origin + directions * depth[..., None]) < 0)
            nearest[hit] = depth[hit]
        return nearest

    @cached_property
    def blanks(self) -> Mask:
        """Return the patches without depth that lie amid a surface: black, shiny or clear things."""
        holes = opened(self.view.depth == 0, 2)
        blanks = np.zeros_like(holes)
        for hole in pieces(holes, self.view.depth, 2 * LEAST_PIXELS):
            around = grown(hole, 5) & ~grown(hole, 2)
            if self.flat[around].mean() > 0.3 and (self.ground_depth[hole] > 0).mean() > 0.6:
                blanks |= hole
        return blanks


@dataclass(frozen=True)
class _Candidate:
    mask: Mask
    area: int
    score: float


def propose(relief: Relief, closeup: Closeup, seeds: Mask, foreign: Mask) -> list[Mask]:
    """Return disjoint masks of the objects that cover the seeds. `foreign` pixels are no object's."""
    view = relief.view
    creases = _creases(_smoothed(view.depth), view.lens)
    edges = grown(creases | relief.flat | (view.depth == 0) | foreign, 2)

    def ask(prompts: Iterable[_Prompt]) -> list[_Candidate]:
        guesses = (guess for box, points in prompts for guess in closeup.guesses(points, box))
        return [candidate for guess in guesses if (candidate := _judge(guess, relief, edges, foreign, seeds))]

    candidates = ask(islice(_prompts(view, seeds, creases), MOST_PROMPTS))
    seams = grown(creases | (view.depth == 0), 2)
    return [part for whole in _choose(candidates) for part in _split(whole, candidates, relief, seams)]


def _prompts(view: View, seeds: Mask, creases: Mask) -> Iterator[_Prompt]:
    """Yield prompts, likeliest first: each lump, each of its convex patches, and patches two at a time."""
    lumps = pieces(seeds, view.depth, LEAST_PIXELS)
    smooth = seeds & ~creases
    patches = pieces(opened(smooth), view.depth, LEAST_PIXELS)
    # A crease seldom closes, so the cores of large patches stand for the parts that it nearly separates.
    cores = (pieces(grown(patch, -4), view.depth, LEAST_PIXELS) for patch in patches[:8])
    patches += [grown(core, 4) for group in cores if len(group) > 1 for core in group]
    patches = sorted(patches, key=np.count_nonzero, reverse=True)[:MOST_PROMPTS]
    centres = [innermost(patch)[:2] for patch in patches]
    boxes = [bounds(grown(patch, 2) & seeds) for patch in patches]
    asked: list[Box] = []

    def is_new(box: Box) -> bool:
        slack = 0.08 * max(box[2] - box[0], box[3] - box[1])
        fresh = all(np.abs(np.subtract(box, other)).max() > slack for other in asked)
        asked.extend([box] * fresh)
        return fresh

    yield from ((box, []) for box in map(bounds, lumps) if is_new(box))
    yield from ((box, [centre]) for box, centre in zip(boxes, centres, strict=True) if is_new(box))
    for first, second in sorted(combinations(range(len(patches)), 2), key=sum):
        both = np.array([boxes[first], boxes[second]])
        x0, y0, x1, y1 = *both[:, :2].min(axis=0).tolist(), *both[:, 2:].max(axis=0).tolist()
        near = (both[:, :2].max(axis=0) - both[:, 2:].min(axis=0)).max() < 4
        if (near or seeds[y0:y1, x0:x1].mean() > 0.8) and is_new((x0, y0, x1, y1)):
            yield (x0, y0, x1, y1), [centres[first], centres[second]]
    for lump in lumps:
        unasked = opened(lump & smooth)
        while (spot := innermost(unasked))[2] > 3:
            yield None, [spot[:2]]
            cv2.circle(unasked.view(np.uint8), spot[:2], round(1.5 * spot[2]) + 6, 0, -1)


def _smoothed(depth: Floats) -> Floats:
    return np.where(depth > 0, cv2.bilateralFilter(depth, 5, 0.012, 2), 0).astype(np.float32)


def _judge(guess: Guess, relief: Relief, edges: Mask, foreign: Mask, seeds: Mask) -> _Candidate | None:
    """Score a mask by how well depth agrees that an object ends where it does."""
    mask, view = guess.mask, relief.view
    area = np.count_nonzero(mask)
    if guess.quality < 0.3 or area < LEAST_PIXELS or np.count_nonzero(mask & foreign) > 0.25 * area:
        return None
    x0, y0, x1, y1 = bounds(mask)
    crop = np.s_[max(y0 - 1, 0) : y1 + 1, max(x0 - 1, 0) : x1 + 1]
    mask, depth = mask[crop], view.depth[crop]
    core = grown(mask, -1) & (depth > 0)
    if core.sum() >= 10:
        points = np.sort(thinned(relief.cloud[crop][core], 400), axis=0)
        if np.linalg.norm(points[-1 - len(points) // 25] - points[len(points) // 25]) > LARGEST_M:
            return None
    off_ground = ((relief.clearance[crop] > 0) | seeds[crop])[mask].mean()
    rim = mask & ~grown(mask, -1)
    if off_ground < 0.4 or not rim.any():
        return None
    cut = 1 - edges[crop][rim].mean()
    return _Candidate(guess.mask, area, float(guess.quality - W[0] * cut - 0.5 * max(0.0, 0.85 - off_ground)))


W = [0.6, 0.6, 0.5, 0.3, 0.2]


def _choose(candidates: list[_Candidate]) -> list[Mask]:
    """Cover the view with good masks, wholes before their parts."""
    chosen: list[Mask] = []
    taken: Mask | bool = False
    for candidate in sorted(candidates, key=lambda c: -c.score - W[4] * np.log(c.area)):
        free = candidate.mask & ~np.asarray(taken)
        if candidate.score > W[3] and np.count_nonzero(opened(free)) > 0.6 * candidate.area:
            chosen.append(free)
            taken = taken | free
    return chosen


def _split(whole: Mask, candidates: list[_Candidate], relief: Relief, seams: Mask) -> list[Mask]:
    """Take a mask apart where depth shows a seam between two things that could each stand alone."""
    area, options = np.count_nonzero(whole), []
    for candidate in candidates:
        part = candidate.mask & whole
        size = np.count_nonzero(part)
        if candidate.score < W[2] or size < 0.8 * candidate.area or not 0.08 * area < size < 0.92 * area:
            continue
        rest = opened(whole & ~part)
        seam = grown(part, 2) & rest
        if np.count_nonzero(rest) > max(0.08 * area, 2 * LEAST_PIXELS) and seam.any():
            options.append((float(seams[seam].mean()), candidate.score, part, rest))
    for support, _, part, rest in sorted(options, key=lambda option: -option[0] - option[1]):
        if support > W[1] and _are_two(relief, part, rest):
            return _split(part, candidates, relief, seams) + _split(rest, candidates, relief, seams)
    return [whole]


def _are_two(relief: Relief, first: Mask, second: Mask) -> bool:
    """Say whether two masks are two things, and not a vessel's two walls, or a body and its handle."""
    view = relief.view
    clouds = [view.points(grown(mask, -1)) for mask in (first, second)]
    if min(map(len, clouds)) < 10:
        return False
    lower, upper = sorted(clouds, key=lambda points: span(points)[0])
    (base, lower_top), (bottom, upper_top) = span(lower), span(upper)
    both = np.vstack(clouds)
    if (
        abs(upper_top - lower_top) < 0.01 + 0.1 * (upper_top - base)
        and hollowness(both, view.pose[:3, 3]) > 0.5
    ):
        rim = Outline(both)
        if all(
            rim.distance(points[points[:, 2] > span(points)[1] - 0.01]).max() > -0.006 for points in clouds
        ):
            return False
    rests_on_lower = Outline(lower).distance(upper.mean(axis=0)) < 0.02
    hides_its_foot = np.linalg.norm(upper.mean(axis=0)[:2] - view.pose[:2, 3]) > 0.03 + np.linalg.norm(
        lower.mean(axis=0)[:2] - view.pose[:2, 3]
    )
    return bool(bottom < base + 0.015 or rests_on_lower or hides_its_foot)


@compiled
def _creases(depth: Floats, lens: Floats) -> Mask:
    """Mark where the surface folds inwards or passes behind another: the seams between objects."""
    creases = np.zeros(depth.shape, np.bool_)
    reach = 3
    for v in range(reach, depth.shape[0] - reach):
        for u in range(reach, depth.shape[1] - reach):
            z = depth[v, u]
            least = 0.8 * z / lens[0] + 1.2 * lens[4] * z * z
            for down, across in ((0, reach), (reach, 0), (reach - 1, reach - 1), (reach - 1, 1 - reach)):
                first, second = depth[v - down, u - across], depth[v + down, u + across]
                # Inverse depth is linear across a plane.
                if first > 0 and second > 0 and z - 2 * first * second / (first + second) > least:
                    creases[v, u] = True
    return creases
