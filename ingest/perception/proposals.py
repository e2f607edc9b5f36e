"""Objects in one view, with no classes: depth proposes, and SAM says where each one ends."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Mask, thinned
from affkg.ingest.geometry.regions import bounds, grown, innermost, opened, pieces, share
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.joining import rejoin
from affkg.ingest.perception.lookout import Box, Closeup, Guess
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief
from affkg.ingest.perception.splitting import Candidate, separated, split

LARGEST_M = 0.75
"""What is longer than this is furniture."""
MOST_PROMPTS = 60

_Prompt = tuple[Box | None, list[tuple[int, int]]]


def propose(relief: Relief, closeup: Closeup, seeds: Mask, foreign: Mask) -> list[Mask]:
    """Return disjoint masks of the objects that cover the seeds. `foreign` pixels are no object's."""
    view, creases = relief.view, relief.creases
    edges = grown(creases | relief.flat | (view.depth == 0) | foreign, 2)

    def ask(prompts: Iterable[_Prompt]) -> list[Candidate]:
        guesses = (guess for box, points in prompts for guess in closeup.guesses(points, box))
        return [candidate for guess in guesses if (candidate := _judge(guess, relief, edges, foreign, seeds))]

    candidates = ask(islice(_prompts(view, seeds, creases), MOST_PROMPTS))

    def confirms(mask: Mask) -> bool:
        answers = candidates + ask([(bounds(mask), [innermost(mask)[:2]])])
        within = [
            answer.mask for answer in answers if np.count_nonzero(answer.mask & mask) > 0.7 * answer.area
        ]
        return bool(within) and share(np.any(within, axis=0), mask) > 0.65

    wholes = [whole for mask in _choose(candidates) for whole in separated(relief.trimmed(mask), relief)]
    parts = [part for whole in wholes for part in split(whole, candidates, relief, confirms)]
    parts = [part for part in parts if relief.stands_out(part) and not relief.is_bump(part, foreign)]
    return rejoin(parts, relief)


def _prompts(view: View, seeds: Mask, creases: Mask) -> Iterator[_Prompt]:
    """Yield prompts, likeliest first: each lump, each of its convex patches, and patches two at a time."""
    lumps = pieces(seeds, view.depth, LEAST_PIXELS)
    smooth = seeds & ~creases
    patches = pieces(opened(smooth), view.depth, LEAST_PIXELS // 2)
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
    yield from ((None, [innermost(lump)[:2]]) for lump in lumps[:8])
    yield from ((box, [centre]) for box, centre in zip(boxes, centres, strict=True) if is_new(box))
    for first, second in sorted(combinations(range(len(patches)), 2), key=sum):
        both = np.array([boxes[first], boxes[second]])
        x0, y0, x1, y1 = np.r_[both[:, :2].min(axis=0), both[:, 2:].max(axis=0)].tolist()
        near = (both[:, :2].max(axis=0) - both[:, 2:].min(axis=0)).max() < 4
        if (near or seeds[y0:y1, x0:x1].mean() > 0.8) and is_new((x0, y0, x1, y1)):
            yield (x0, y0, x1, y1), [centres[first], centres[second]]
    for lump in lumps:
        unasked = opened(lump & smooth)
        while (spot := innermost(unasked))[2] > 3:
            yield None, [spot[:2]]
            cv2.circle(unasked.view(np.uint8), spot[:2], round(1.5 * spot[2]) + 6, 0, -1)


def _judge(guess: Guess, relief: Relief, edges: Mask, foreign: Mask, seeds: Mask) -> Candidate | None:
    """Score a mask by how well depth agrees that an object ends where it does."""
    mask, view = guess.mask, relief.view
    area = int(np.count_nonzero(mask))
    if (
        guess.is_cut
        or guess.quality < 0.3
        or area < LEAST_PIXELS
        or np.count_nonzero(mask & foreign) > 0.25 * area
    ):
        return None
    x0, y0, x1, y1 = bounds(mask)
    crop = np.s_[max(y0 - 1, 0) : y1 + 1, max(x0 - 1, 0) : x1 + 1]
    mask, depth = mask[crop], view.depth[crop]
    core = grown(mask, -1) & (depth > 0)
    if core.sum() >= 10:
        points = np.sort(thinned(relief.cloud[crop][core], 400), axis=0)
        if np.linalg.norm(points[-1 - len(points) // 25] - points[len(points) // 25]) > LARGEST_M:
            return None
    height = relief.clearance[crop]
    # A tray's floor reads as the surface, so it is enough that the mask's edge is off the ground.
    raised = ((height > 0) & (np.isfinite(height) | (depth == 0))) | seeds[crop]
    off_ground = max(raised[mask].mean(), raised[mask & ~grown(mask, -4)].mean())
    rim = mask & ~grown(mask, -1)
    if off_ground < 0.4 or not rim.any():
        return None
    cut, outlined = 1 - edges[crop][rim].mean(), relief.outlines[crop][rim].mean()
    if cut > 0.6 or outlined < 0.55 or guess.quality - 0.6 * cut < 0.25:
        return None
    return Candidate(
        guess.mask,
        area,
        float(guess.quality - 0.6 * cut - 0.7 * (1 - outlined) - 0.5 * max(0.0, 0.85 - off_ground)),
    )


def _choose(candidates: list[Candidate]) -> list[Mask]:
    """Cover the view with good masks, wholes before their parts."""
    chosen: list[Mask] = []
    taken: Mask | bool = False
    for candidate in sorted(candidates, key=lambda c: -c.score - 0.12 * np.log(c.area)):
        free = candidate.mask & ~np.asarray(taken)
        if candidate.score > 0.55 and np.count_nonzero(opened(free)) > 0.6 * candidate.area:
            chosen.append(free)
            taken = taken | free
    return chosen
