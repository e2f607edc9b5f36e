"""Making the pictures that are stored: cut-outs of objects, and whole key frames."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from affkg.activity import MOST_KEY_FRAMES, Activity
from affkg.ingest.attributes.crops import ObjectCrop
from affkg.ingest.attributes.surroundings import SAME_MOMENT_S
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.sampling import evenly_spaced
from affkg.ingest.timeline import TIME_TOLERANCE_S, FrameClock
from affkg.pictures import Picture

CUT_OUT_PX, CUT_OUT_QUALITY = 224, 90
"""The longer side and the WebP quality of an object's picture, which classifiers read."""
KEY_FRAME_PX, KEY_FRAME_QUALITY = 640, 80
"""The longer side and the JPEG quality of a key frame, which people look at."""
WEBP_EFFORT = 2
"""Of 6. More takes much longer for a slightly smaller file."""

Box = tuple[float, float, float, float]


def cut_out(color: Array, crop: ObjectCrop, to_video: Callable[[Box], Box] = lambda box: box) -> Picture:
    """Cut an object out of its RGB frame, of any size. `to_video` converts a box there to the video's."""
    (rows, columns), (height, width) = crop.window, crop.mask.shape
    zoom = np.tile(np.divide(color.shape[1::-1], crop.image_shape[::-1]), 2)
    corners = [columns.start, rows.start, columns.start + width, rows.start + height]
    left, top, right, bottom = np.rint(corners * zoom).astype(int).tolist()
    mask = cv2.resize(crop.mask.astype(np.float32), (right - left, bottom - top)) >= 0.5
    x0, y0, x1, y1 = bounding_box(mask)
    # A transparent pixel still has a colour, which could be a person's.
    pixels = np.dstack([color[top:bottom, left:right], np.full(mask.shape, 255, np.uint8)]) * mask[..., None]
    image = Image.fromarray(pixels[y0:y1, x0:x1])
    image.thumbnail((CUT_OUT_PX, CUT_OUT_PX))
    box = to_video((left + x0, top + y0, left + x1, top + y1))
    return Picture(
        frame=crop.frame, box=box, media_type="image/webp", data=_encoded(image, "WEBP", CUT_OUT_QUALITY)
    )


def key_frame(color: Array, frame: int, width: int, height: int) -> Picture:
    """Return a whole frame of a video of this size, scaled down."""
    image = Image.fromarray(color)
    image.thumbnail((KEY_FRAME_PX, KEY_FRAME_PX))
    data = _encoded(image, "JPEG", KEY_FRAME_QUALITY)
    return Picture(frame=frame, box=(0, 0, width, height), media_type="image/jpeg", data=data)


def key_moments(activity: Activity, selection: range, clock: FrameClock) -> set[int]:
    """Return the first and last frames, and as many as fit of those at which a relation starts or ends."""
    between = [episode for episode in activity.episodes if episode.object is not None]
    changes = {frame for episode in between for frame in (episode.start_frame, episode.end_frame)}
    moments = [selection[0]]
    for frame in sorted(changes):
        if clock.seconds[frame] - clock.seconds[moments[-1]] > SAME_MOMENT_S + TIME_TOLERANCE_S:
            moments.append(frame)
    return set(evenly_spaced([*moments, selection[-1]], MOST_KEY_FRAMES))


def _encoded(image: Image.Image, kind: str, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, quality=quality, method=WEBP_EFFORT)
    return file.getvalue()
