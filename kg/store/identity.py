"""Which stored video a name, an id or a new analysis means."""

from affkg.activity import Activity, Video
from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.database.graph import Reader
from affkg.kg.database.transaction import Row, Transaction, statement
from affkg.kg.store.rows import Layers, layers, source_property


def find_one(tx: Transaction, video: str) -> Row:
    """Return the `id` and `name` of the one video with this id or name. Raises `InputError`."""
    return look_up(tx.read, video)


def look_up(read: Reader, video: str) -> Row:
    """Do what `find_one` does, for a caller that has no transaction."""
    found = _find(read, video, video)
    if video in found:
        return found[video]
    if not found:
        near = suggestion(video, (row["name"] for row in read(statement("video_names", __package__), None)))
        raise InputError(f"No video has the name or id {video!r}{near}. `affkg query videos` lists them.")
    if len(found) > 1:
        raise InputError(
            f"{len(found)} videos are named {video!r}. Give the id of one: "
            f"{', '.join(found)}. `affkg query videos` tells them apart."
        )
    return next(iter(found.values()))


def find_earlier(tx: Transaction, video_id: str, video: Video) -> tuple[Row | None, list[str]]:
    """Return the stored analysis of this cut of this recording, if any, and the ids of its namesakes.

    Version 0.3.0 stored a recording under a digest of five frames, which other recordings can share. So a
    video with that former id counts only if it has the same name, and no other source.
    """
    found = _find(tx.read, video_id, video.name)
    earlier = found.pop(video_id, None)
    if not earlier and (former := found.get(ids.former_video_id(video) or "")):
        sources = {former["source"], source_property(video).get("source")} - {None}
        if len(sources) < 2 and not former["sample_digest"]:
            earlier = found.pop(former["id"])
    return earlier, list(found)


def namesakes(tx: Transaction, video: Row) -> list[str]:
    """Return the ids of the other videos that have this stored video's name."""
    return [other for other in _find(tx.read, video["id"], video["name"]) if other != video["id"]]


def rename(tx: Transaction, former: str, video: str) -> None:
    """Give a stored video and its entities the ids that go with the id `video`."""
    tx.run(statement("rename_video", __package__), former=former, video=video)
    tx.run(statement("delete_sources", __package__), video=former)


def renamed_nodes(activity: Activity, former: str, video: str) -> dict[str, str]:
    """Map the ids of relations, graphlets and pictures in the video `former` to those in `video`."""

    def node_ids(rows: Layers) -> list[str]:
        return [row["properties"]["id"] for row in (*rows.spatial, *rows.graphlets, *rows.pictures)]

    if former == video:
        return {}
    return dict(zip(node_ids(layers(activity, former)), node_ids(layers(activity, video)), strict=True))


def _find(read: Reader, video_id: str, name: str) -> dict[str, Row]:
    rows = read(statement("find_videos", __package__), {"id": video_id, "name": name})
    return {row["id"]: row for row in rows}
