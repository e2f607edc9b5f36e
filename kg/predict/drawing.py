"""The annotated picture."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from affkg.kg.predict.answers import Prediction

_COLOURS = ("#56b4e9", "#e69f00", "#2fc49b", "#f0e442", "#e593c0", "#ff8a4a")
_MIN_SIDE_PX = 480
_MAX_LINES = 6
_MAX_CHARACTERS = 40
_TEXT_LINES_PER_SIDE = 45


def annotate(color: NDArray[np.uint8], predictions: Sequence[Prediction]) -> Image.Image:
    """Return an RGB picture with numbered boxes, and beside it the likely affordances of each."""
    picture = Image.fromarray(color)
    zoom = max(1.0, _MIN_SIDE_PX / max(picture.size))
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
    size = max(picture.size) // _TEXT_LINES_PER_SIDE
    font, step = ImageFont.load_default(size), round(1.3 * size)
    blocks = [
        [
            f"{prediction.object} {(prediction.category or '')[:_MAX_CHARACTERS]}",
            *(
                f"{use.probability:.2f}  {use.affordance[:_MAX_CHARACTERS]}"
                for use in prediction.likely[:_MAX_LINES]
            ),
        ]
        + ["nothing likely"] * (not prediction.likely)
        + [f"and {len(prediction.likely) - _MAX_LINES} more"] * (len(prediction.likely) > _MAX_LINES)
        for prediction in predictions
    ]
    width = round(max((font.getlength(line) for block in blocks for line in block), default=0)) + 2 * size
    positions, x, y = [], picture.width, size // 2
    for block in blocks:
        if y > size and y + step * len(block) > picture.height:
            x, y = x + width, size // 2
        positions.append((x + size, y))
        y += step * len(block) + size // 2
    canvas = Image.new("RGB", (x + width, max(picture.height, y)), "#202020")
    canvas.paste(picture)
    draw = ImageDraw.Draw(canvas)
    for prediction, block, (x, y), colour in zip(predictions, blocks, positions, cycle(_COLOURS)):
        box, number = [zoom * side for side in prediction.box], prediction.object.rpartition("-")[2]
        draw.rectangle(box, outline=colour, width=size // 6)
        draw.rectangle((*box[:2], box[0] + font.getlength(number) + size / 2, box[1] + step), colour)
        draw.text((box[0] + size / 4, box[1]), number, "black", font)
        for row, line in enumerate(block):
            draw.text((x, y + row * step), line, "white" if row else colour, font)
    return canvas
