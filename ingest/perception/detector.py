"""Finding objects in one frame: SAM outlines what stands, moves or is held, and a score judges each mask."""

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, distances
from affkg.ingest.geometry.regions import (
    area_px,
    bounds,
    grown,
    opened,
    overlap,
    pieces,
    share,
    without_specks,
)
from affkg.ingest.geometry.shapes import HOLLOW, hollowness
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.perception.depth_cues import DepthCues
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.selection import Candidate, wholes
from affkg.ingest.perception.stacks import is_convex_solid, unstacked
from affkg.ingest.perception.supplied.boxes import iou
from affkg.ingest.perception.tracker import length


class Detector:
    """Searches one keyframe, apart from the pixels of `actors` and of objects that are `known`."""

    def __init__(self, seen: Observation, surfaces: list[Surface], actors: Mask, known: Mask) -> None:
        self._seen, self._view, self._actors, self._known = seen, seen.view, actors, known
        self._cues = DepthCues(seen, surfaces, actors)
        self._held = pieces(seen.held, np.ones_like(seen.view.depth), 3 * CONFIG.min_object_px)

    def detect(self, visits: Floats, among: Mask | None = None) -> list[Candidate]:
        """Return the objects, searching first near `visits`, which are (n, 3) places of actors at any time.

        Without `among`, all that stands, changes or is at a hand is searched.
        """
        seen, cues, prompts = self._seen, self._cues, CONFIG.max_prompts // (1 if among is None else 4)
        todo = (cues.raised | seen.changed | seen.at_hand | seen.things) if among is None else among
        todo = todo & ~grown(self._actors | self._known, 1)
        boxes = [bounds(piece) for piece in pieces(opened(todo), self._view.depth, CONFIG.min_object_px)]
        pointed = self._pointed_at(todo, visits, prompts)
        movers = pieces(opened(todo & seen.changed), np.ones_like(seen.view.depth), CONFIG.min_object_px)[:3]
        boxes[:0] = [bounds(piece) for piece in (*self._held, *movers) if (piece & todo).any()]
        # A point leaves open how much is meant, so SAM is asked again with the box of each answer.
        asked: list[tuple[int, ...]] = []
        for box in [*boxes[: prompts // 4], *(bounds(mask) for mask, _ in pointed)]:
            asked += [box] if not asked or iou(box, asked).max() < 0.85 else []
        candidates = [own for box in asked if (own := self._judged(box, pointed))]
        found = []
        for own in wholes(candidates, self._known, cues.feet, seen.mobile):
            parts = unstacked(own.prediction, seen, cues.cloud, cues.facing)
            found += [own] if len(parts) == 1 else [own.piece(part) for part in parts]
        return found

    def _pointed_at(self, todo: Mask, visits: Floats, prompts: int) -> list[tuple[Mask, float]]:
        """Return SAM's masks, with their scores, for points in the thick of what is still to do."""
        depth, todo, found = self._view.depth, todo.copy(), []
        far = distances(self._cues.cloud[::4, ::4].reshape(-1, 3), visits) if len(visits) else depth[::4, ::4]
        away = cv2.resize(
            far.reshape(depth[::4, ::4].shape), todo.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        interest: Floats = (1 + self._seen.changed + 2 * self._seen.things) / (
            np.where(depth > 0, away, CONFIG.trunk_m) + CONFIG.trunk_m
        )
        for _ in range(prompts):
            inset = cv2.distanceTransform(np.pad(todo, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
            _, best, _, (x, y) = cv2.minMaxLoc(np.where(inset > 1.5, np.log1p(inset) * interest, 0.0))
            if not best:
                break
            answers = self._seen.networks.sam.segment(self._seen.embedding, points=[x, y])[1:]
            masks = [(without_specks(own.mask(todo.shape)), own.score) for own in answers]
            found += [pair for pair in masks if pair[0].any()]
            cv2.circle(todo.view(np.uint8), (x, y), int(inset[y, x]) + CONFIG.fringe_px, 0, -1)
            todo &= ~grown(min((mask for mask, _ in masks), key=area_px), 2)
        return found

    def _judged(self, box: tuple[int, ...], pointed: list[tuple[Mask, float]]) -> Candidate | None:
        seen = self._seen
        answer = max(
            seen.networks.sam.segment(seen.embedding, np.subtract(box, 0.5)), key=lambda own: own.quality
        )
        mask = answer.mask(seen.ground.shape)
        area = area_px(mask)
        if area < CONFIG.min_object_px or share(self._actors | self._known, mask) > 0.5:
            return None
        size, (is_flat, stands) = length(seen.view, mask), self._cues.posture(mask)
        moves, is_known = share(seen.changed, mask) > 0.5, share(seen.things, mask) > 0.5
        is_held = area_px(seen.at_hand & mask) > CONFIG.min_object_px / 2
        # A sticker is flat too, so what is flat must move, or be larger than the hand that is on it.
        is_thing = moves or (
            (is_held and size > 2 * CONFIG.hand_m) if is_flat else (is_held or stands or is_known)
        )
        # What runs out of the picture may be a sleeve, a wall or the floor.
        is_cut = share(seen.rim, mask) > 0.05 and not (is_known or (is_held and (stands or is_flat)))
        if not is_thing or is_cut or size > CONFIG.max_object_length_m:
            return None
        # Depth may fail to show where a thing ends. The network's word for it counts for a little less.
        beyond = grown(mask, 2 * CONFIG.fringe_px) & ~grown(mask, CONFIG.fringe_px) & ~self._actors
        recognised = share(seen.things, mask) * (1 - share(seen.things, beyond)) * CONFIG.most
        score = answer.quality * max(self._cues.closure(mask, is_flat, moves), recognised)
        has_foot = area_px(mask & self._cues.feet) > np.sqrt(area)
        others = [*pointed, *((piece, CONFIG.most) for piece in self._held if not has_foot)]
        likeness = max([0.3, *(overlap(mask, other) * own for other, own in others)])
        is_evident = is_known or (moves and not is_held)
        if score * (1 if is_evident else likeness**CONFIG.area_exponent) < CONFIG.min_object_score:
            return None
        is_hollow = hollowness(seen.view.points(grown(mask, -1)), seen.view.pose[:3, 3]) > HOLLOW / 2
        if self._cues.is_several(mask, is_hollow):
            return None
        is_lump = is_convex_solid(mask & (seen.view.depth > 0), seen.view, self._cues.cloud)
        is_solid = has_foot and (is_lump or is_hollow) and score > CONFIG.distinct_score
        # A pole or a gap between furniture stands too.
        stands = stands and (is_solid or share(seen.things, mask) > CONFIG.min_thing_share)
        if not (moves or is_held or stands or is_known):
            return None
        is_ground = share(seen.ground, mask) > 0.3
        return Candidate(
            answer, mask, score, likeness, stands, is_lump, is_hollow, has_foot, is_held, is_ground
        )
