"""The choices that a user has when a recording becomes an activity."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from affkg.errors import InputError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.seeds import Seed

Perception = Literal["default", "paper"]
Relations = Literal["default", "paper", "rcc5"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class ExtractOptions:
    """How to read a recording and find what is in it. The defaults need no tuning."""

    read: ReadOptions = field(default_factory=ReadOptions)
    perception: Perception = "default"
    masks: Path | None = None
    """A folder of label images from the user's own segmenter."""
    tracks: Path | None = None
    """A file of boxes from the user's own detector."""
    weights: Path | None = None
    """Mask R-CNN weights for the paper's perception."""
    models: Path | None = None
    """A folder to take the networks from, in place of Hugging Face."""
    device: Device = "auto"
    relations: Relations = "default"
    key_frames: bool = False
    """Whether to keep whole frames, which show people, beside the crops of objects."""
    seeds: tuple[str, ...] = ()
    """Objects to track beside those that affkg finds, each as `FRAME:X0,Y0,X1,Y1[=NAME]`."""
    first_class: int | None = None
    """The number, 0 or 1, that `tracks` or `masks` give the first name in their list of classes."""
    categories: Path | None = None
    """A file of further categories for objects. By default, the `categories.txt` of `AFFKG_HOME`, if any."""

    def __post_init__(self) -> None:
        if sum((self.perception == "paper", self.masks is not None, self.tracks is not None)) > 1:
            raise InputError(
                "--perception paper, --masks and --tracks each say where entities come from. Give one."
            )
        if [Seed.parse(text) for text in self.seeds] and (self.perception == "paper" or self.masks):
            raise InputError("--seed needs affkg's own tracker. Leave out --masks and --perception paper.")
        if self.first_class not in (None, 0, 1):
            raise InputError(f"--first-class cannot be {self.first_class!r:.40}. Give 0 (YOLO) or 1 (MOT).")
        if self.first_class is not None and not (self.tracks or self.masks):
            raise InputError("--first-class numbers the classes of --tracks or --masks. Give one of them.")
        if self.weights is not None and self.perception != "paper":
            raise InputError(
                "--weights is for the paper's Mask R-CNN. Add --perception paper, or use --models."
            )
