"""The tools that label and correct, which an agent has only if the user turns them on."""

from typing import Annotated

from pydantic import Field

from affkg.agents.options import AgentOptions
from affkg.agents.reading import EntityName, VideoName
from affkg.agents.tools import AgentTool
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.playing import SourceCache

Relation = Annotated[str, Field(description="Such as contains, supports, touches, covers or tilted.")]
Seconds = Annotated[float, Field(description="Seconds since the video's first frame.")]
Terms = Annotated[
    str | list[str],
    Field(description="[subject, relation, object] as in query_timeline, or an episode's id."),
]
Moment = Annotated[float, Field(description="A moment of the episode, in seconds, if several match.")]
Pixels = Field(description="In pixels of the video's own width and height.")


def writing_tools(kb: KnowledgeBase, sources: SourceCache, options: AgentOptions) -> list[AgentTool]:
    """Return the tools that change the graph. All that they do can be taken back."""

    def label(
        target: Annotated[str, Field(description="The name or id of an object, a graphlet or a cluster.")],
        name: str | None = None,
        video: VideoName | None = None,
        affords: tuple[str, ...] = (),
        not_affords: tuple[str, ...] = (),
        material: str | None = None,
        forget: Annotated[tuple[str, ...], Field(description="name, material or an affordance.")] = (),
    ) -> object:
        """Name an object, a graphlet or a cluster, state facts about an object, or take some back."""
        return kb.label(
            target,
            name,
            video=video,
            affords=affords,
            not_affords=not_affords,
            material=material,
            forget=forget,
        )

    def add_object(
        video: VideoName,
        time_s: Seconds,
        box: Annotated[tuple[float, float, float, float], Pixels] | None = None,
        point: Annotated[tuple[float, float], Pixels] | None = None,
        name: str | None = None,
    ) -> object:
        """Track a missed object from a box [x0, y0, x1, y1] or a point [x, y]. It can take minutes."""
        return kb.add_object(
            video, time_s=time_s, box=box, point=point, name=name,
            source=sources.source(video), device=options.device, models=options.models
        )  # fmt: skip

    def merge_entities(video: VideoName, keep: EntityName, others: list[str]) -> object:
        """Make entities that are one thing part of `keep`."""
        return kb.merge_entities(video, keep, *others)

    def delete_entities(video: VideoName, entities: list[str]) -> object:
        """Delete entities that are not there, with their episodes."""
        return kb.delete_entities(video, *entities)

    def add_episode(
        video: VideoName,
        subject: EntityName,
        relation: Relation,
        start_s: Seconds,
        end_s: Seconds,
        object: EntityName | None = None,
    ) -> object:
        """State that a relation held for a time. A motion has no object. Steps and affordances follow."""
        return kb.add_episode(video, subject, relation, object, start_s=start_s, end_s=end_s)

    def change_episode(
        video: VideoName,
        episode: Terms,
        at_s: Moment | None = None,
        start_s: Seconds | None = None,
        end_s: Seconds | None = None,
        subject: EntityName | None = None,
        relation: Relation | None = None,
        object: EntityName | None = None,
    ) -> object:
        """Change an episode's ends or terms, and make it sure. With nothing to change, confirm it."""
        return kb.change_episode(
            video,
            episode,
            at_s=at_s,
            start_s=start_s,
            end_s=end_s,
            subject=subject,
            relation=relation,
            object=object,
        )

    def delete_episode(video: VideoName, episode: Terms, at_s: Moment | None = None) -> object:
        """Delete an episode that did not happen."""
        return kb.delete_episode(video, episode, at_s=at_s)

    def undo_correction(video: VideoName, correction: str) -> object:
        """Take away the correction with this id. The others stay."""
        return kb.undo_correction(video, correction)

    of_entities = label, add_object, merge_entities, delete_entities
    of_episodes = add_episode, change_episode, delete_episode, undo_correction
    return [AgentTool.of(function, writes=True) for function in (*of_entities, *of_episodes)]
