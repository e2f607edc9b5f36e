"""Finding objects in one frame: SAM outlines what stands, moves or is held, and a score judges each mask."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, distances
from affkg.ingest.geometry.planes import normals
from affkg.ingest.geometry.regions import (
    area_px,
    bounds,
    cropping,
    depth_step,
    grown,
    joined,
    opened,
    overlap,
    pieces,
    share,
    without_specks,
)
from affkg.ingest.geometry.shapes import HOLLOW, hollowness
from affkg.ingest.geometry.surfaces import Surface, clearance
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.selection import Candidate, wholes
from affkg.ingest.perception.stacks import is_convex_solid, unstacked
from affkg.ingest.perception.supplied.boxes import iou
from affkg.ingest.perception.tracker import length


class Detector:
    """Searches one keyframe, apart from the pixels of `actors` and of objects that are `known`."""

    def __init__(self, seen: Observation, surfaces: list[Surface], actors: Mask, known: Mask) -> None:
        self._seen, self._view, self._actors, self._known = seen, seen.view, actors, known
        self._cloud, (self._facing, _) = seen.view.cloud(), normals(seen.view, 2)
        self._changed, self._at_hand = seen.mobile | seen.recoloured, seen.at_hand
        height = clearance(seen.view, self._cloud, surfaces)
        self._feet = (height < CONFIG.hand_m / 4) & grown(seen.ground, CONFIG.fringe_px) & ~seen.ground
        self._low = height < 1.5 * seen.view.tolerance(1)
        self._raised = (height > 0) & (height < CONFIG.tallest_object_m)
        # What gives no depth in the midst of a surface stands on it.
        for hole in pieces(opened(seen.view.depth == 0), seen.view.depth, CONFIG.least_object_px):
            around = grown(hole, 3) & ~grown(hole, 1)
            if not (hole & seen.rim).any() and share(seen.ground | self._raised, around) > 0.7:
                self._raised |= hole
        self._held = pieces(seen.held, np.ones_like(seen.view.depth), 3 * CONFIG.least_object_px)
        self._standing = np.zeros_like(known)
        """What is raised, and reaches down to its surface by itself or through other such things."""
        for piece in pieces(self._raised & ~actors, seen.view.depth, CONFIG.least_object_px // 2):
            is_low = height[piece].min() < CONFIG.hand_m / 2 or not seen.view.pitch(piece)
            self._standing |= (
                piece if is_low and (grown(piece, CONFIG.fringe_px) & seen.ground).any() else False
            )
        self._standing |= joined(seen.things & self._raised & ~seen.held, self._standing)
        self._standing |= (seen.view.depth == 0) & grown(self._standing, CONFIG.fringe_px)

    def detect(self, visits: Floats, among: Mask | None = None) -> list[Candidate]:
        """Return the objects, searching first near `visits`, which are (n, 3) places of actors at any time.

        Without `among`, all that stands, changes or is at a hand is searched.
        """
        todo = (self._raised | self._changed | self._at_hand | self._seen.things) if among is None else among
        todo, prompts = (
            todo & ~grown(self._actors | self._known, 1),
            CONFIG.prompts // (1 if among is None else 4),
        )
        boxes = [bounds(piece) for piece in pieces(opened(todo), self._view.depth, CONFIG.least_object_px)]
        pointed = self._pointed_at(todo, visits, prompts)
        boxes[:0] = [bounds(piece) for piece in self._held if (piece & todo).any()]
        # A point leaves open how much is meant, so SAM is asked again with the box of each answer.
        asked: list[tuple[int, ...]] = []
        for box in [*boxes[: prompts // 4], *(bounds(mask) for mask, _ in pointed)]:
            asked += [box] if not asked or iou(box, asked).max() < 0.85 else []
        candidates = [own for box in asked if (own := self._judged(box, pointed))]
        found = []
        for own in wholes(candidates, self._known, self._feet, self._seen.mobile):
            parts = unstacked(own.prediction, self._seen, self._cloud, self._facing)
            found += (
                [own]
                if len(parts) == 1
                else [replace(own, prediction=part, mover=None, is_separate=True) for part in parts]
            )
        return found

    def _pointed_at(self, todo: Mask, visits: Floats, prompts: int) -> list[tuple[Mask, float]]:
        """Return SAM's masks, with their scores, for points in the thick of what is still to do."""
        depth, todo, found = self._view.depth, todo.copy(), []
        far = distances(self._cloud[::4, ::4].reshape(-1, 3), visits) if len(visits) else depth[::4, ::4]
        away = cv2.resize(
            far.reshape(depth[::4, ::4].shape), todo.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        interest: Floats = (1 + self._changed + 2 * self._seen.things) / (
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
        if area < CONFIG.least_object_px or share(self._actors | self._known, mask) > 0.5:
            return None
        # What gives no depth in the midst of a surface stands on it, also if an arm's shadow joins the hole.
        around = grown(mask, 2 * CONFIG.fringe_px) & ~mask & ~self._actors & (seen.view.depth > 0)
        dark = (seen.view.depth == 0) & (share(seen.ground, around) > 0.7 and not (mask & seen.rim).any())
        size, known = length(seen.view, mask), mask & ((seen.view.depth > 0) | dark)
        is_flat = share(seen.ground, known) > 0.7 or (
            size > 2 * CONFIG.hand_m and share(self._low, known) > 0.7
        )
        moves, is_known = share(self._changed, mask) > 0.5, share(seen.things, mask) > 0.5
        is_held = area_px(self._at_hand & mask) > CONFIG.least_object_px / 2
        stands = not is_flat and share(self._standing | seen.ground | dark, mask) > 0.5
        # A sticker is flat too, so what is flat must move, or be larger than the hand that is on it.
        is_thing = moves or ((is_held and size > 2 * CONFIG.hand_m) if is_flat else (is_held or stands))
        if (
            not is_thing
            or not 0 < size < CONFIG.longest_object_m
            or (not (is_known or (is_held and (stands or is_flat))) and share(seen.rim, mask) > 0.05)
        ):
            return None
        # Depth may fail to show where a thing ends. The network's word for it counts for a little less.
        beyond = grown(mask, 2 * CONFIG.fringe_px) & ~grown(mask, CONFIG.fringe_px) & ~self._actors
        recognised = share(seen.things, mask) * (1 - share(seen.things, beyond)) * CONFIG.rigid
        score = answer.quality * max(self._closure(mask, is_flat, moves), recognised)
        has_foot = area_px(mask & self._feet) > np.sqrt(area)
        likeness = max([0.3, *(overlap(mask, other) * own for other, own in pointed)])
        likeness = max(
            [likeness, *(overlap(mask, piece) * CONFIG.rigid for piece in self._held if not has_foot)]
        )
        if (
            score * (1 if is_known or (moves and not is_held) else likeness**CONFIG.wholeness)
            < CONFIG.least_object_score
        ):
            return None
        is_hollow = hollowness(seen.view.points(grown(mask, -1)), seen.view.pose[:3, 3]) > HOLLOW / 2
        if self._is_several(mask, is_hollow):
            return None
        is_lump = is_convex_solid(mask & (seen.view.depth > 0), seen.view, self._cloud)
        return Candidate(answer, mask, score, likeness, stands, is_lump, is_hollow, has_foot)

    def _is_several(self, mask: Mask, is_hollow: bool) -> bool:
        """Say whether a mask has pieces that stand apart: beside each other, or one behind the other."""
        least = max(area_px(mask) // 10, CONFIG.least_object_px)
        parts = pieces(mask, self._view.depth, least)
        if len(parts) < 2:
            return False
        if area_px(mask & ~joined(mask | ~self._seen.ground, parts[0])) >= least:
            return True
        behind = (self._view.pitch(parts[-1]) - self._view.pitch(parts[0])) * self._view.camera.fx
        return (
            behind > CONFIG.hand_m / 2
            and not is_hollow
            and is_convex_solid(parts[-1], self._view, self._cloud)
        )

    def _closure(self, mask: Mask, is_flat: bool, moves: bool) -> float:
        """Return the share of a mask's outline at which the thing ends, as opposed to going on."""
        crop = cropping(mask, CONFIG.fringe_px)
        own, depth = mask[crop].copy(), self._view.depth[crop]
        ring = grown(own, CONFIG.fringe_px) & ~grown(own, CONFIG.fringe_px // 2) & ~self._actors[crop]
        if not ring.any():
            return 0.0
        core = next(part for part in (grown(own, -2) & (depth > 0), own & (depth > 0), own) if part.any())
        rows, columns = distance_transform_edt(~core, return_distances=False, return_indices=True)
        inner, low = (rows[ring], columns[ring]), self._low[crop][ring]
        ends = moves & ~self._changed[crop][ring]
        tone, cloud, facing = self._view.tone[crop].astype(np.float32), self._cloud[crop], self._facing[crop]
        contrasts = np.linalg.norm((tone[ring] - tone[inner]) * [0.4, 1, 1], axis=1) > CONFIG.recoloured
        # Where a thing lies flat on a surface, only its colour tells that it ends.
        ends |= low & (contrasts | ~(is_flat | self._seen.ground[crop][inner]))
        if not is_flat:
            apart, bend = cloud[ring] - cloud[inner], facing[ring] - facing[inner]
            ends |= (np.sum(apart * bend, axis=1) < 0) & (np.linalg.norm(bend, axis=1) > 0.7)  # a crease
            ends |= np.abs(np.sum(apart * facing[inner], axis=1)) > depth_step(depth[ring]) / 2
        return float(np.mean(np.where(depth[ring] > 0, ends, CONFIG.least_neighbour_score)))
