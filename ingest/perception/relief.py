"""How a view stands out from its surfaces, and where its things may end."""

from functools import cached_property

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, compiled
from affkg.ingest.geometry.regions import grown, nearest_around, opened, pieces, share
from affkg.ingest.geometry.surfaces import Surface, clearance
from affkg.ingest.geometry.view import View, rays
from affkg.ingest.perception.colours import likeness, look_up, palette

HIGHEST_M = 0.45
"""Objects are looked for up to this height over a surface."""
LEAST_PIXELS = 30


class Relief:
    """One view's pixels, sorted by their height over the surfaces."""

    def __init__(self, view: View, surfaces: list[Surface], walls: list[Surface]) -> None:
        self.view, self.surfaces = view, surfaces
        self.cloud = view.cloud()
        self.clearance = clearance(view, self.cloud, surfaces, margin=0.05)
        self.flat: Mask = self.clearance == 0
        self.wall = np.zeros_like(self.flat)
        for wall in walls:
            in_plane = np.abs(wall.plane.height(self.cloud)) < 0.01 + 0.01 * view.depth
            self.wall |= in_plane & (wall.outline.distance(self.cloud) < 0.05)
        self.raised: Mask = (self.clearance > 0) & (self.clearance < HIGHEST_M) & ~self.wall
        self.painted = np.zeros_like(self.flat)
        """Where `find_painted` suspects something too thin for depth to show."""

    def find_painted(self, others: list[View]) -> None:
        """Mark the patches of surface that have another colour at another time, by more than a shadow does.

        A pattern or a sticker never moves, and is left to the surface.
        """
        view, bare = self.view, grown(self.flat, -1)
        points, tones = self.cloud[bare], view.tone[bare].astype(np.float32)
        changed = np.zeros(len(points), np.bool_)
        for other in others:
            inside, pixels = other.pixels(points)
            is_level = np.abs(other.depth[pixels] - other.project(points)[:, 2]) < 0.012
            then = other.tone[pixels].astype(np.float32)
            light = (tones[:, 0] + 1) / (then[:, 0] + 1)
            differs = (np.abs(tones - then)[:, 1:].sum(axis=1) > 28) | (light < 0.55) | (light > 1.5)
            changed |= inside & is_level & differs
        bare[bare] = changed
        for patch in pieces(opened(bare, 2), view.depth, 3 * LEAST_PIXELS):
            if self.outlined(patch) > 0.8 and share(self.flat, grown(patch, 5) & ~patch) > 0.7:
                self.painted |= grown(patch, 1)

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
            if share(self.flat, around) > 0.3 and (self.ground_depth[hole] > 0).mean() > 0.6:
                blanks |= hole
        return blanks

    @cached_property
    def creases(self) -> Mask:
        """Return where the surface folds inwards or passes behind another."""
        depth = self.view.depth
        return _creases(np.where(depth > 0, cv2.bilateralFilter(depth, 5, 0.012, 2), 0), self.view.lens)

    @cached_property
    def seams(self) -> Mask:
        """Return what is near a crease, or near a gap in the readings that may hide one."""
        return grown(self.creases | (self.view.depth == 0), 2)

    @cached_property
    def outlines(self) -> Mask:
        """Return where colour or depth changes sharply. A bump in the readings has no such outline."""
        view, square = self.view, np.ones((5, 5), np.uint8)
        light, red, blue = cv2.split(
            cv2.morphologyEx(cv2.blur(view.tone, (2, 2)), cv2.MORPH_GRADIENT, square)
        )
        nearest = nearest_around(view.depth, view.depth > 0, 5)
        step = cv2.dilate(view.depth, square) - nearest > 0.02 + 0.04 * view.depth
        return np.asarray((light > 17) | (cv2.add(red, blue) > 15) | (step & ~self.flat))

    def is_bump(self, mask: Mask, passing: Mask) -> bool:
        """Say whether a low patch has the surface's hue, and either no seam or something passing over it.

        Time-of-flight sensors lift a surface near what passes over it, often just where a shadow falls.
        """
        tone, solid = self.view.tone, mask & (self.view.depth > 0)
        around = grown(mask, 7) & ~grown(mask, 2) & (self.clearance < 0.04)
        if share(self.painted, mask) > 0.5 or share(solid, mask) < 0.5 or not around.any():
            return False
        hues = [np.median(tone[pixels][:, 1:], axis=0) for pixels in (mask, around)]
        is_shaded = (grown(mask, 8) & passing).any()
        if np.linalg.norm(hues[0] - hues[1]) > 7 or share(self.clearance > 0.04, solid) > (
            0.5 if is_shaded else 0.15
        ):
            return False
        is_plain = likeness(palette(tone[mask]), palette(tone[around])) > 0.7
        seamed = share(self.seams, mask & ~grown(mask, -1) & grown(around, 3))
        return bool(is_shaded or seamed < (0.7 if is_plain else 0.35) or share(self.flat, mask) > 0.4)

    def stands_out(self, mask: Mask) -> bool:
        """Say whether a mask has things behind it. A patch of wall between objects has none."""
        if share(self.painted, mask) > 0.5:
            return True
        if share(self.wall, mask) > 0.7:
            return False
        depth, core = self.view.depth, grown(mask, -1)
        ring = grown(mask, 3) & ~grown(mask, 2)
        inside = cv2.dilate(depth * core, np.ones((9, 9), np.uint8))[ring]
        is_behind = (depth[ring] > inside) & grown(self.creases, 2)[ring]
        return bool(
            ring.any() and np.mean(is_behind | (depth[ring] > inside + 0.08) | (depth[ring] == 0)) > 0.2
        )

    def trimmed(self, mask: Mask) -> Mask:
        """Return a mask without the patches of surface that it took in."""
        low = mask & (self.clearance < 0.025)
        high, around = mask & ~low, grown(mask, 6) & ~grown(mask, 1) & (self.clearance < 0.025)
        if np.count_nonzero(high) < 0.3 * np.count_nonzero(mask) or not low.any() or not around.any():
            return mask
        tone = self.view.tone
        own, ground = (look_up(palette(tone[pixels]), tone[low]) for pixels in (grown(high, -1), around))
        low[low] = ground > 3 * own
        return mask & ~opened(low)

    def outlined(self, mask: Mask) -> float:
        """Return the share of a mask's edge that is an outline."""
        rim = mask & ~grown(mask, -1)
        return share(self.outlines, rim)


@compiled
def _creases(depth: Floats, lens: Floats) -> Mask:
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
