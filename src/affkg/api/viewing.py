"""What the served page reads of the graph."""

from affkg.api.session import Session
from affkg.kg.database.graph import Row
from affkg.kg.report import parts
from affkg.kg.report.assets import page_html
from affkg.kg.store.identity import look_up

__all__ = ["clusters_part", "find_video", "index", "page_html", "settings_of", "video_part"]


def find_video(kb: Session, video: str) -> Row:
    """Return the `id`, `name` and `source` of the one video with this id or name."""
    return look_up(kb.graph.cypher, video)


def settings_of(kb: Session, video: str) -> Row:
    """Return the options that the video with this id was analysed with."""
    return parts.settings_of(kb.graph.cypher, video)


def index(kb: Session) -> Row:
    """Return every video with its entities, and the clusters."""
    return kb.graph.reading(parts.index)


def video_part(kb: Session, video: str) -> Row:
    """Return a video's entities, episodes, steps and pictures."""
    return kb.graph.reading(lambda read: parts.video_part(read, look_up(read, video)["id"]))


def clusters_part(kb: Session) -> Row:
    """Return the clusters with their members, their tree, and the embeddings."""
    return kb.graph.reading(parts.clusters_part)
