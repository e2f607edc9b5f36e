"""RVL, a lossless depth codec (Wilson, "Fast lossless depth image compression", 2017)."""

import numba
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.images import Bytes, check_size


def decode_rvl(data: Bytes) -> NDArray[np.uint16]:
    """Decode columns, rows and the words that follow them."""
    words = np.frombuffer(data, "<u4", len(data) // 4).astype(np.uint32)
    if len(words) > 2:
        width, height = words[:2].tolist()
        check_size(width, height)
        pixels = np.zeros(width * height, np.uint16)
        if _decode(words[2:], pixels):
            return pixels.reshape(height, width)
    raise DamageError("An RVL depth image is damaged.")


@numba.njit(cache=True, nogil=True)
def _decode(words: NDArray[np.uint32], pixels: NDArray[np.uint16]) -> bool:
    """The numbers repeat as: how many zeros, how many readings, and each reading's zigzag difference."""
    place = number = shift = previous = 0
    left = -1  # readings to come; -1 before a count of zeros, 0 before a count of readings
    for word in words:
        for position in range(28, -4, -4):
            nibble = (int(word) >> position) & 15
            number |= (nibble & 7) << shift
            shift += 3
            if nibble & 8:
                if shift > 30:
                    return False
                continue
            if left < 0:
                place, left = place + number, 0
            elif left == 0:
                left = number if number else -1
            else:
                previous += (number >> 1) ^ -(number & 1)
                pixels[place] = previous & 0xFFFF
                place, left = place + 1, left - 1 if left > 1 else -1
            number = shift = 0
            if place >= pixels.size:
                return place == pixels.size
    return False
