"""The tool that shows pictures: frames of the recording, or else what the graph has stored."""

from base64 import b64encode
from dataclasses import dataclass
from typing import Annotated, Any

from mcp import types
from pydantic import Field

from affkg.activity import Video
from affkg.agents.reading import EntityName, VideoName
from affkg.agents.tools import AgentTool, json_result
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.playing import SourceCache
from affkg.errors import AffkgError, InputError
from affkg.kg import ids
from affkg.kg.corrections.names import EntityNames
from affkg.kg.corrections.terms import frame_of
from affkg.kg.database.transaction import statement
from affkg.kg.store.correcting import read_names
from affkg.queries.files import spelling

MOST_PICTURES = 8
_LONG_SIDE_PX = 768
"""Enough to make out a hand on a mug, for about 500 tokens a picture."""

_Pictures = list[tuple[dict[str, Any], str, bytes]]
"""Each picture's caption, media type and file."""


@dataclass(frozen=True)
class _Moment:
    first: int
    last: int
    entities: list[str]
    """Ids in the activity."""


def evidence_tool(kb: KnowledgeBase, sources: SourceCache) -> AgentTool:
    """Return the tool `evidence`. It reads only the recordings that `sources` may."""

    def evidence(
        video: VideoName,
        entity: EntityName | None = None,
        affordance: Annotated[str, Field(description="Show when the entity was seen to have it.")]
        | None = None,
        id: Annotated[str, Field(description="Show the step, episode or graphlet with this id.")]
        | None = None,
        start_s: float | None = None,
        end_s: float | None = None,
        count: Annotated[int, Field(ge=1, le=MOST_PICTURES)] = 3,
    ) -> object:
        """Show frames with boxes and names, to check a claim: of a time, an entity, its affordance or a step.

        If the recording may not or cannot be read, it shows the stored pictures of the objects.
        """
        names = read_names(kb.graph, video)
        (stored,) = kb.graph.cypher(statement("timing", __package__), {"video": names.video})
        timing = Video.model_construct(**stored)
        moment = _moment(kb, names, timing, entity, affordance, id)
        if start_s is not None or end_s is not None:
            first = frame_of(timing, "start_s", None, end_s if start_s is None else start_s) or 0
            last = frame_of(timing, "end_s", None, start_s if end_s is None else end_s) or 0
            moment = _Moment(min(first, last), max(first, last), moment.entities)
        try:
            pictures, notes = _frames(sources, names.video, moment, count), []
        except AffkgError as error:
            pictures = _stored_pictures(kb, names, moment)
            notes = [str(error), "These are the stored pictures." if pictures else "No pictures are stored."]
        captions = [caption | {"time_s": timing.seconds(caption["frame"])} for caption, _, _ in pictures]
        result = json_result({"pictures": captions, "notes": notes})
        result.content += [
            types.ImageContent(data=b64encode(data).decode(), mime_type=media) for _, media, data in pictures
        ]
        return result

    return AgentTool.of(evidence)


def _moment(
    kb: KnowledgeBase,
    names: EntityNames,
    timing: Video,
    entity: str | None,
    affordance: str | None,
    id_: str | None,
) -> _Moment:
    """Return the frames and the entities that the arguments of `evidence` mean. Raises `InputError`."""
    row = None if entity is None else names.rows[names.entity(entity)]
    if affordance is not None and (row is None or id_ is not None):
        raise InputError("An affordance is an entity's. Give the entity too, and no id.")
    if id_ is None and affordance is None:
        is_seen = row and row["first_frame"] is not None
        first, last = (row["first_frame"], row["last_frame"]) if row and is_seen else (0, timing.frames - 1)
        return _Moment(first, last, [ids.entity_name(row["id"])] if row else [])
    parameters = {"id": id_ or (row and row["id"]), "affordance": affordance and spelling(affordance)}
    known = {one["id"]: id_in_video for id_in_video, one in names.rows.items()}
    for found in kb.graph.cypher(statement("moment", __package__), parameters):
        if entities := [known[one] for one in found["entities"] if one in known]:
            return _Moment(found["first"], found["last"], entities)
    if id_ is None:
        raise InputError(f"{entity} was not observed to be {affordance!r:.80}. The tool explain says why.")
    raise InputError(
        f"{names.video_name} has no step, episode or graphlet {id_!r:.80}. Ask for its steps again."
    )


def _frames(sources: SourceCache, video: str, moment: _Moment, count: int) -> _Pictures:
    """Return frames from the first to the last of a moment, or its middle one. Raises `AffkgError`."""
    playable = sources.get(video, fresh=True)
    middle = min(playable.frames, key=lambda frame: abs(2 * frame - moment.first - moment.last))
    indices = (count > 1 and playable.between(moment.first, moment.last, count)) or [middle]
    frames = playable.video.frames(indices, entities=moment.entities or None, long_side=_LONG_SIDE_PX)
    size = {
        "video_width": playable.video.activity.video.width,
        "video_height": playable.video.activity.video.height,
    }
    return [
        (
            {"shows": "frame", "frame": frame.index, "width": frame.camera.width} | size,
            "image/jpeg",
            frame.jpeg(),
        )
        for frame in frames
    ]


def _stored_pictures(kb: KnowledgeBase, names: EntityNames, moment: _Moment) -> _Pictures:
    """Return the best views of a moment's entities, or of all, and then any key frames in it."""
    owners = [names.video, *(names.rows[id_]["id"] for id_ in moment.entities or names.rows)]
    parameters = {"owners": owners, "first": moment.first, "last": moment.last, "most": MOST_PICTURES}
    return [
        ({"shows": row["name"] or "frame", "frame": row["frame"]}, row["media_type"], bytes(row["data"]))
        for row in kb.graph.reading(lambda read: read(statement("pictures", __package__), parameters))
    ]
