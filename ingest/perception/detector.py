"""Finding objects in one frame: SAM outlines what stands, moves or is held, and a score judges each mask."""

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances
from affkg.ingest.geometry.regions import (
    area_px,
    bounding_box,
    covered_share,
    dilate,
    open_mask,
    split_by_depth,
    without_specks,
)
from affkg.ingest.geometry.shapes import HOLLOW, hollowness
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.perception.depth_cues import DepthCues
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.selection import Candidate, select_objects
from affkg.ingest.perception.stacks import is_convex_solid, unstacked
from affkg.ingest.perception.track_motion import length_m
from affkg.iou import iou, mask_iou

_BOX_SHARE = 0.25
"""The share of the prompts that may be boxes from depth, and that a second search may use at all."""
_MOVING_BOXES = 3
"""So many of the largest changed regions are prompted before anything else."""
_SAME_BOX_IOU = 0.85
"""SAM gives two boxes that overlap this much the same mask."""
_GRID_PX = 4
"""Distances to the actors are taken on a grid of this step."""
_MIN_INSET_PX = 1.5
"""A point nearer to the edge of its region may prompt the neighbour."""
_MAX_BORDER_SHARE = 0.05
"""A mask with more of itself in the sensor's border runs out of the picture."""
_MIN_POINT_AGREEMENT = 0.3
"""The agreement of a mask that no point brought out: none may have been put on it."""
_NETWORK_WEIGHT = 0.75
"""The body-part network's word for where a thing ends counts for a little less than depth's or SAM's."""

_Scored = list[tuple[Mask, float]]
"""Masks with SAM's scores."""


class ObjectDetector:
    """Searches one keyframe, apart from the pixels of `actors` and of objects that are `known`."""

    def __init__(self, observation: Observation, surfaces: list[Surface], actors: Mask, known: Mask) -> None:
        self._observation, self._view, self._actors, self._known = (
            observation,
            observation.view,
            actors,
            known,
        )
        self._cues = DepthCues(observation, surfaces, actors)
        self._held = split_by_depth(
            observation.held, np.ones_like(self._view.depth), 3 * CONFIG.min_object_px
        )

    def detect(self, actor_points: Floats, among: Mask | None = None) -> list[Candidate]:
        """Return the objects, searching first near (n, 3) points at which an actor is at some time.

        Without `among`, all that stands, changes or is at a hand is searched.
        """
        observation, cues = self._observation, self._cues
        prompts = CONFIG.max_prompts if among is None else int(CONFIG.max_prompts * _BOX_SHARE)
        if among is None:
            among = cues.raised | observation.changed | observation.near_hand | observation.things
        todo = among & ~dilate(self._actors | self._known, 1)
        pointed = self._point_masks(todo, actor_points, prompts)
        # A point leaves open how much is meant, so SAM is asked again with the box of each answer.
        boxes: list[tuple[int, ...]] = []
        for region in [*self._regions(todo)[: int(prompts * _BOX_SHARE)], *(mask for mask, _ in pointed)]:
            if iou(box := bounding_box(region), boxes).max(initial=0) < _SAME_BOX_IOU:
                boxes.append(box)
        candidates = [candidate for box in boxes if (candidate := self._candidate(box, pointed))]
        objects = []
        for whole in select_objects(candidates, self._view, self._known, cues.feet, observation.foreground):
            stack = unstacked(whole.prediction, observation, cues.cloud, cues.facing)
            objects += [whole] if len(stack) == 1 else [whole.piece(layer) for layer in stack]
        return objects

    def _regions(self, todo: Mask) -> list[Mask]:
        """Return the regions whose boxes are worth a prompt: what is held, what moves, and then the rest."""
        depth = self._view.depth
        moving = split_by_depth(
            open_mask(todo & self._observation.changed), np.ones_like(depth), CONFIG.min_object_px
        )
        first = [region for region in (*self._held, *moving[:_MOVING_BOXES]) if (region & todo).any()]
        return first + split_by_depth(open_mask(todo), depth, CONFIG.min_object_px)

    def _point_masks(self, todo: Mask, actor_points: Floats, prompts: int) -> _Scored:
        """Return SAM's masks for up to `prompts` points in the thick of what is still to do."""
        observation, depth, todo, found = self._observation, self._view.depth, todo.copy(), []
        grid = np.s_[::_GRID_PX, ::_GRID_PX]
        coarse = (
            nearest_distances(self._cues.cloud[grid].reshape(-1, 3), actor_points)
            if len(actor_points)
            else depth[grid]
        )
        away_m = cv2.resize(
            coarse.reshape(depth[grid].shape), todo.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        interest: Floats = (1 + observation.changed + 2 * observation.things) / (
            np.where(depth > 0, away_m, CONFIG.trunk_m) + CONFIG.trunk_m
        )
        for _ in range(prompts):
            inset = cv2.distanceTransform(np.pad(todo, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
            _, best, _, (x, y) = cv2.minMaxLoc(
                np.where(inset > _MIN_INSET_PX, np.log1p(inset) * interest, 0.0)
            )
            if not best:
                break
            answers = observation.networks.sam.segment(observation.embedding, points=[x, y])[1:]
            masks = [(without_specks(answer.mask(todo.shape)), answer.score) for answer in answers]
            found += [(mask, score) for mask, score in masks if mask.any()]
            cv2.circle(todo.view(np.uint8), (x, y), int(inset[y, x]) + CONFIG.fringe_px, 0, -1)
            todo &= ~dilate(min((mask for mask, _ in masks), key=area_px), 2)
        return found

    def _candidate(self, box: tuple[int, ...], pointed: _Scored) -> Candidate | None:
        """Return SAM's best mask for a box, or None if that is no object. The cheap tests come first."""
        observation, view, cues = self._observation, self._view, self._cues
        answers = observation.networks.sam.segment(observation.embedding, np.subtract(box, 0.5))
        answer = max(answers, key=lambda answer: answer.quality)
        mask = answer.mask(observation.shape)
        if area_px(mask) < CONFIG.min_object_px or covered_share(self._actors | self._known, mask) > 0.5:
            return None
        size_m, (is_flat, stands) = length_m(view, mask), cues.posture(mask)
        thing_share, moves = (
            covered_share(observation.things, mask),
            covered_share(observation.changed, mask) > 0.5,
        )
        is_thing, is_held = (
            thing_share > 0.5,
            area_px(observation.near_hand & mask) > CONFIG.min_object_px / 2,
        )
        if is_flat:  # So is a sticker, and the piece of a table between two arms.
            has_cue = is_held and size_m > 2 * CONFIG.hand_m and not cues.is_coloured_as_ground(mask)
        else:
            has_cue = is_held or stands or is_thing
        # What runs out of the picture may be a sleeve, a wall or the floor.
        is_cut = covered_share(observation.border, mask) > _MAX_BORDER_SHARE and not (
            is_thing or (is_held and (stands or is_flat))
        )
        if not (moves or has_cue) or is_cut or size_m > CONFIG.max_object_length_m:
            return None

        score = answer.quality * max(cues.closure(mask, is_flat, moves), self._network_closure(mask))
        has_foot = area_px(mask & cues.feet) > np.sqrt(area_px(mask))
        others = [*pointed, *((region, _NETWORK_WEIGHT) for region in self._held if not has_foot)]
        agreement = max([_MIN_POINT_AGREEMENT, *(mask_iou(mask, other) * weight for other, weight in others)])
        is_evident = is_thing or (moves and not is_held)
        if score * (1 if is_evident else agreement**CONFIG.area_exponent) < CONFIG.min_object_score:
            return None

        is_hollow = hollowness(view.points(dilate(mask, -1)), view.pose[:3, 3]) > HOLLOW / 2
        if cues.is_several(mask, is_hollow):
            return None
        is_convex = is_convex_solid(mask & (view.depth > 0), view, cues.cloud)
        is_solid = has_foot and (is_convex or is_hollow) and score > CONFIG.distinct_score
        # A pole or a gap between furniture stands too.
        stands = stands and (is_solid or thing_share > CONFIG.min_thing_share)
        if not (moves or is_held or stands or is_thing):
            return None
        is_ground = covered_share(observation.ground, mask) > CONFIG.ground_share
        return Candidate(
            answer, mask, score, agreement, stands, is_convex, is_hollow, has_foot, is_held, is_ground
        )

    def _network_closure(self, mask: Mask) -> float:
        """Return how surely, by the body-part network, a mask is a thing that ends at its outline."""
        things = self._observation.things
        beyond = dilate(mask, 2 * CONFIG.fringe_px) & ~dilate(mask, CONFIG.fringe_px) & ~self._actors
        return covered_share(things, mask) * (1 - covered_share(things, beyond)) * _NETWORK_WEIGHT
