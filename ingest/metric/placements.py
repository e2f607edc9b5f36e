"""An entity's position and rotation in each sample, in the video's world frame."""

from dataclasses import dataclass

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask


@dataclass(frozen=True)
class Placements:
    """Arrays have a row for each sample."""

    positions: Floats
    """(samples, 3) metres."""
    rotations: Floats
    """(samples, 3, 3), from the entity's own frame to the world."""
    measured: Mask
    """The samples that show where it is. There is one at least, and nothing is known before the first."""

    @property
    def first(self) -> int:
        """The first sample in which its place is known."""
        return int(self.measured.argmax())

    @classmethod
    def in_world(cls, to_world: Floats, positions: Floats, rotations: Floats, measured: Mask) -> Placements:
        """Apply (samples, 4, 4) transforms. A sample that is not measured repeats the last that is."""
        samples = np.maximum.accumulate(np.where(measured, np.arange(len(measured)), measured.argmax()))
        turns, shifts = to_world[samples, :3, :3], to_world[samples, :3, 3]
        moved = np.einsum("nij,nj->ni", turns, positions[samples]) + shifts
        return cls(moved, turns @ rotations[samples], measured)
