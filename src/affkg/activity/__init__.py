"""The activity: what perception hands to the graph, and its file format.

Every record is checked when it is made, so an `Activity` that exists is consistent.
"""

from affkg.activity.entity import (
    APPEARANCE_LENGTH,
    IMAGE_EMBEDDING_LENGTH,
    PALETTE_LENGTH,
    Attribute,
    Convexity,
    Entity,
    Kind,
)
from affkg.activity.episode import DOUBTFUL, Episode, Grip, mark_doubtful
from affkg.activity.fields import LONGEST_NAME, LONGEST_TEXT, Name
from affkg.activity.file import LARGEST_FILE
from affkg.activity.labels import Labels
from affkg.activity.record import (
    FORMAT_FAMILY,
    LONGEST_DOUBT,
    MOST_DOUBTS,
    MOST_KEY_FRAMES,
    Activity,
    Origin,
)
from affkg.activity.video import Video

__all__ = [
    "APPEARANCE_LENGTH",
    "DOUBTFUL",
    "FORMAT_FAMILY",
    "IMAGE_EMBEDDING_LENGTH",
    "LARGEST_FILE",
    "LONGEST_DOUBT",
    "LONGEST_NAME",
    "LONGEST_TEXT",
    "MOST_DOUBTS",
    "MOST_KEY_FRAMES",
    "PALETTE_LENGTH",
    "Activity",
    "Attribute",
    "Convexity",
    "Entity",
    "Episode",
    "Grip",
    "Kind",
    "Labels",
    "Name",
    "Origin",
    "Video",
    "mark_doubtful",
]
