"""A picture as an activity and the graph hold it."""

import base64
import io
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator, model_validator

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_BYTES = 2**20
LARGEST_SIDE = 2048
_GROUND = (124, 116, 104)
"""ImageNet's mean colour, which a network takes for nothing."""


class Picture(BaseModel):
    """A part of one frame, as an image file of a kind that cannot hold a script."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    frame: int
    box: tuple[float, float, float, float]
    """The part that it shows: x0, y0, x1, y1 in pixels of the colour image."""
    media_type: Literal["image/png", "image/jpeg", "image/webp"]
    data: Annotated[bytes, Field(max_length=LARGEST_BYTES, repr=False)]
    """In JSON, base64."""

    @field_validator("data", mode="before")
    @classmethod
    def _from_base64(cls, data: object) -> object:
        try:
            return base64.b64decode("".join(data.split()), validate=True) if isinstance(data, str) else data
        except ValueError as error:
            raise ValueError("it must be base64") from error

    @field_serializer("data", when_used="json")
    def _to_base64(self, data: bytes) -> str:
        return base64.b64encode(data).decode()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.box[2] <= self.box[0] or self.box[3] <= self.box[1]:
            raise ValueError("its box ends before it starts: give [x0, y0, x1, y1]")
        self._opened()
        return self

    def image(self) -> Image:
        """Return the picture as RGBA. Of an object's picture, the opaque pixels are the object's."""
        return self._opened().convert("RGBA")

    def square(self, side: int) -> Image:
        """Return the picture as RGBA, scaled to fit a square, with one grey wherever it is transparent."""
        from PIL import Image, ImageOps

        image = self.image()
        fitted = image.resize([max(1, round(length * side / max(image.size))) for length in image.size])
        fitted = ImageOps.pad(fitted, (side, side))
        square = Image.new("RGB", fitted.size, _GROUND)
        square.paste(fitted, mask=fitted)
        square.putalpha(fitted.getchannel("A"))
        return square

    def _opened(self) -> Image:
        from PIL import Image

        try:
            image = Image.open(io.BytesIO(self.data), formats=[self.media_type.partition("/")[2]])
            if max(image.size) <= LARGEST_SIDE:
                image.load()
                return image
        except Image.DecompressionBombError:
            pass
        except (OSError, SyntaxError, ValueError) as error:
            raise ValueError(f"its data is not a whole {self.media_type} file") from error
        raise ValueError(f"it is more than {LARGEST_SIDE} pixels a side")
