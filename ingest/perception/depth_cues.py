"""What one frame's depth says of a mask: whether it stands, lies flat, ends, or is several objects."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.planes import normals
from affkg.ingest.geometry.regions import (
    area_px,
    components_touching,
    covered_share,
    crop_slices,
    depth_step,
    dilate,
    open_mask,
    split_by_depth,
)
from affkg.ingest.geometry.surfaces import Surface, clearance
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.stacks import is_convex_solid
from affkg.ingest.perception.track_motion import length_m

_CLEAR_SHARE = 0.7
"""A mask lies flat, or amid something, if this share of its readings says so. Edges blur the rest."""
_CREASE_BEND = 0.7
"""Two unit normals that differ by this much, or 41 degrees, meet in a crease."""
_TONE_WEIGHTS = (0.4, 1, 1)
"""Those of `tone_distance`: lightness counts less, since shading changes it."""


class DepthCues:
    """Judges masks by one keyframe's depth, in which the pixels of `actors` say nothing."""

    def __init__(self, observation: Observation, surfaces: list[Surface], actors: Mask) -> None:
        self._observation, self._view, self._actors, view = (
            observation,
            observation.view,
            actors,
            observation.view,
        )
        self.cloud, (self.facing, _) = view.cloud(), normals(view, 2)
        """(height, width, 3) points and normals in the world."""
        height = clearance(view, self.cloud, surfaces)
        self._low = height < 1.5 * view.tolerance(1)
        self.feet = (
            (height < CONFIG.hand_m / 4) & dilate(observation.ground, CONFIG.fringe_px) & ~observation.ground
        )
        """Where something meets a surface."""
        self.raised = (height > 0) & (height < CONFIG.max_object_height_m)
        """What is over a surface, or gives no depth in the midst of one."""
        for hole in split_by_depth(open_mask(view.depth == 0), view.depth, CONFIG.min_object_px):
            self.raised |= hole & self._is_amid(hole, observation.ground | self.raised)
        self._standing = np.zeros_like(actors)
        """What is raised, and reaches down to its surface by itself or through other things."""
        for piece in split_by_depth(self.raised & ~actors, view.depth, CONFIG.min_object_px // 2):
            is_low = height[piece].min() < CONFIG.hand_m / 2 or not view.pitch(piece)
            self._standing |= piece & bool(
                is_low and (dilate(piece, CONFIG.fringe_px) & observation.ground).any()
            )
        self._standing |= components_touching(
            observation.things & self.raised & ~observation.held, self._standing
        )
        self._standing |= (view.depth == 0) & dilate(self._standing, CONFIG.fringe_px)

    def posture(self, mask: Mask) -> tuple[bool, bool]:
        """Say whether a mask lies flat on a surface, and whether it stands on one."""
        ground, unread = self._observation.ground, self._view.depth == 0
        dark = unread & self._is_amid(mask, ground)
        known, is_long = mask & (~unread | dark), length_m(self._view, mask) > 2 * CONFIG.hand_m
        is_flat = covered_share(self._low if is_long else ground, known) > _CLEAR_SHARE
        return is_flat, not is_flat and covered_share(self._standing | ground | dark, mask) > 0.5

    def is_coloured_as_ground(self, mask: Mask) -> bool:
        """Say whether much of the surfaces beyond a mask has its colour."""
        tones = self._view.tone[self._observation.ground & ~mask & ~self._actors]
        distances = np.linalg.norm((tones - self._view.median_tone(mask)) * _TONE_WEIGHTS, axis=1)
        return area_px(distances < CONFIG.color_change) > len(tones) * (1 - CONFIG.most)

    def is_several(self, mask: Mask, is_hollow: bool) -> bool:
        """Say whether a mask has pieces that stand apart: beside each other, or one behind the other."""
        view, min_px = self._view, max(area_px(mask) // 10, CONFIG.min_object_px)
        parts = split_by_depth(mask, view.depth, min_px)
        if len(parts) < 2:
            return False
        if area_px(mask & ~components_touching(mask | ~self._observation.ground, parts[0])) >= min_px:
            return True
        is_behind = view.behind(parts[-1], parts[0]) > CONFIG.hand_m / 2
        return is_behind and not is_hollow and is_convex_solid(parts[-1], view, self.cloud)

    def closure(self, mask: Mask, is_flat: bool, moves: bool) -> float:
        """Return the share of a mask's outline at which the thing ends, as opposed to going on."""
        crop = crop_slices(mask, CONFIG.fringe_px)
        inside, depth = mask[crop].copy(), self._view.depth[crop]
        ring = dilate(inside, CONFIG.fringe_px) & ~dilate(inside, CONFIG.fringe_px // 2) & ~self._actors[crop]
        if not ring.any():
            return 0.0
        core = next(
            part for part in (dilate(inside, -2) & (depth > 0), inside & (depth > 0), inside) if part.any()
        )
        rows, columns = distance_transform_edt(~core, return_distances=False, return_indices=True)
        inner, low = (rows[ring], columns[ring]), self._low[crop][ring]
        ends = moves & ~self._observation.changed[crop][ring]
        tone, cloud, facing = self._view.tone[crop].astype(np.float32), self.cloud[crop], self.facing[crop]
        contrasts = np.linalg.norm((tone[ring] - tone[inner]) * _TONE_WEIGHTS, axis=1) > CONFIG.color_change
        # Where a thing lies flat on a surface, only its colour tells that it ends.
        ends |= low & (contrasts | ~(is_flat | self._observation.ground[crop][inner]))
        if not is_flat:
            apart, bend = cloud[ring] - cloud[inner], facing[ring] - facing[inner]
            ends |= (np.sum(apart * bend, axis=1) < 0) & (np.linalg.norm(bend, axis=1) > _CREASE_BEND)
            ends |= np.abs(np.sum(apart * facing[inner], axis=1)) > depth_step(depth[ring]) / 2
        return float(np.mean(np.where(depth[ring] > 0, ends, CONFIG.min_neighbour_score)))

    def _is_amid(self, mask: Mask, others: Mask) -> bool:
        """Say whether most readings around a mask, which is away from the picture's edge, are of `others`."""
        around = dilate(mask, 2 * CONFIG.fringe_px) & ~mask & ~self._actors & (self._view.depth > 0)
        return not (mask & self._observation.border).any() and covered_share(others, around) > _CLEAR_SHARE
