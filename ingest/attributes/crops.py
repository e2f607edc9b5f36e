"""An object's mask in a window of one frame, and how well that frame shows it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounding_box, covered_share, dilate
from affkg.ingest.geometry.view import View

MARGIN_PX = 4
"""The window reaches this far beyond the object, to take in whatever borders on it."""
MIN_AREA_PX = 12
"""A smaller mask has no shape or colour to measure."""
OCCLUDER_PX = 2
"""The outline may go on behind a person or a nearer object that comes this near to it."""
BEHIND_M, DEPTH_WINDOW_PX = 0.015, 7
"""A neighbour hides nothing if it is this much farther than all of the object in a square of this side."""
MIN_VIEW_SCORE, VISIBILITY_POWER = 0.05, 3
"""A view scores its area times the first plus this power of its visibility, so whole beats large."""


@dataclass(frozen=True)
class ObjectCrop:
    """An object in a window of one frame."""

    frame: int
    window: tuple[slice, slice]
    image_shape: tuple[int, ...]
    """The height and width of the image that the window is of."""
    mask: Mask
    """Its pixels in the window, less any that border on a person."""
    visibility: float
    """The share of its outline at which no person, nearer object or edge of the picture may hide more."""

    @property
    def score(self) -> float:
        """How well it shows the object, in weighted pixels."""
        return np.count_nonzero(self.mask) * (MIN_VIEW_SCORE + self.visibility**VISIBILITY_POWER)

    def view_of(self, view: View) -> View:
        """Return the window as a view that holds on to none of the rest."""
        rows, columns = self.window
        color, depth = view.frame.color[self.window].copy(), view.frame.depth[self.window].copy()
        camera = replace(
            view.camera,
            width=depth.shape[1],
            height=depth.shape[0],
            cx=view.camera.cx - columns.start,
            cy=view.camera.cy - rows.start,
        )
        return View(Frame(self.frame, view.frame.time_ns, color, depth), camera, view.pose, view.noise)


def crop_object(
    frame: int, pixels: Mask, people: Mask, objects: Mask, depth: Floats | None = None
) -> ObjectCrop | None:
    """Crop an object's mask, given those of all people and all objects. None if too little of it shows."""
    x0, y0, x1, y1 = bounding_box(pixels)
    window = np.s_[max(y0 - MARGIN_PX, 0) : y1 + MARGIN_PX, max(x0 - MARGIN_PX, 0) : x1 + MARGIN_PX]
    whole = pixels[window].copy()
    others, near_people = objects[window] & ~whole, dilate(people[window].copy(), 1)
    # Closing mends the holes that a tracker leaves where the sensor has no reading.
    closed = dilate(dilate(np.pad(whole, 2), 1), -1)[2:-2, 2:-2]
    mask = closed & ~others & ~near_people
    if np.count_nonzero(mask) < MIN_AREA_PX:
        return None
    if depth is not None:
        farthest: Array = cv2.dilate(depth[window] * whole, np.ones((DEPTH_WINDOW_PX,) * 2, np.uint8))
        others &= depth[window] < farthest + BEHIND_M
    # A margin that the picture's edge cuts short puts the object on the window's border.
    hiding = dilate(np.pad(others | near_people, 1, constant_values=True), OCCLUDER_PX)[1:-1, 1:-1]
    outline = mask & ~dilate(np.pad(mask, 1), -1)[1:-1, 1:-1]
    return ObjectCrop(frame, window, pixels.shape, mask, 1 - covered_share(hiding, outline))
