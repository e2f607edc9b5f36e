"""What a video shows of where each thing rested, for the facts that its steps leave open."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from affkg.activity import DOUBTFUL
from affkg.kg.export.selection import Node, frame_timing
from affkg.kg.export.steps import ObservedEpisode, ObservedStep, read_episodes, read_steps
from affkg.kg.holds import MIN_REST_S, TOUCH_SLACK_S

Fact = tuple[str, ...]
"""A predicate and its arguments, which are entities' ids, grippers or `UNSEEN`."""

UNSEEN = "somewhere"
"""The place of a thing that stood on nothing that was seen."""
RESTS = {"Sup": "on", "Cont": "in"}
TAKING = {"pick": "on", "take-out": "in"}
LEAVING = {"place": "on", "put-in": "in"}
"""The verbs that take a thing from a rest and bring it to one, each with that rest's predicate."""
_DONE_BY = {"open": "key_end_frame", "close": "end_frame"}
"""These verbs count from a later frame, so that they follow the step that takes the lid off or puts it on."""


def rest_fact(episode: ObservedEpisode) -> Fact:
    """Return a `Sup` or `Cont` episode as `on` or `in`, with the thing before its place."""
    return RESTS[episode.relation], str(episode.object), episode.subject


class Observations:
    """One video's steps in the order of their acts, and its episodes by the thing that they are about."""

    def __init__(self, video: Node, nodes: Sequence[Node]) -> None:
        episodes = read_episodes(nodes)
        self.steps = sorted(
            map(_retimed, read_steps(nodes, episodes)),
            key=lambda step: (step.key_frame, step.verb in _DONE_BY),
        )
        self.entities = {node.id: node for node in nodes if node.label == "Entity"}
        self.things = [id_ for id_, node in self.entities.items() if node.properties["kind"] == "object"]
        self.first_frame = min((one.start for one in episodes.values()), default=0)
        self.last_frame = max((one.end for one in episodes.values()), default=0)
        self.seconds = frame_timing(video.properties).seconds
        self._rests, self._touches, self._covers = (
            defaultdict[str | None, list[ObservedEpisode]](list) for _ in range(3)
        )
        for one in sorted(episodes.values(), key=lambda one: one.start):
            if one.relation in RESTS:
                self._rests[one.object].append(one)
            elif one.relation == "C":
                self._touches[one.object].append(one)
            elif one.relation == "covers" and one.confidence >= DOUBTFUL:
                self._covers[one.subject].append(one)
        self._told = {one for step in self.steps if step.verb in LEAVING for one in self.own_rests(step)}
        """The rests that a step brings a thing to."""
        self._lasting = {thing: list(filter(self._is_lasting, self._rests[thing])) for thing in self.things}

    def own_rests(self, step: ObservedStep) -> list[ObservedEpisode]:
        """Return the rests that a step takes its thing from, or else brings it to, the likeliest first."""
        changed = step.deletes + step.requires if step.verb in TAKING else step.adds
        return [one for one in step.evidence + changed if one.relation in RESTS and one.object == step.thing]

    def first_rest(self, thing: str, before: int) -> Fact | None:
        """Return where a thing is first seen to rest, if that is by a frame and with no step's help."""
        found = [one for one in self._rests[thing] if one.start <= before and one not in self._told]
        sure = [one for one in found if one.confidence >= DOUBTFUL] or found
        return _innermost(one for one in sure if one.start <= sure[0].end and self._is_near(one, sure[0]))

    def new_rest(self, thing: str, present: Fact, after: int, until: int) -> ObservedEpisode | None:
        """Return the rest that a thing has come to between two frames in place of `present`, with no step."""
        seen = [one for one in self._lasting.get(thing, ()) if one.start <= until and one.end >= after]
        latest = max(
            (one for one in seen if one not in self._told or rest_fact(one) == present),
            key=lambda one: (min(one.end, until), rest_fact(one) == present, one.relation == "Cont"),
            default=None,
        )
        return latest if latest and latest.start > after and rest_fact(latest) != present else None

    def covered(self, thing: str, start: int, end: int) -> set[Fact]:
        """Return what a thing covers at some time between two frames."""
        found = (one for one in self._covers[thing] if one.start <= end and one.end >= start)
        return {("covers", thing, str(one.object)) for one in found}

    def is_touched(self, thing: str, start: int, end: int) -> bool:
        """Say whether a hand is on a thing at some time between two frames, or just beside them."""
        early, late = self.seconds(start) - TOUCH_SLACK_S, self.seconds(end) + TOUCH_SLACK_S
        return any(
            self.seconds(one.start) <= late and self.seconds(one.end) >= early for one in self._touches[thing]
        )

    def is_lifted(self, step: ObservedStep) -> bool:
        """Say whether a step finds its thing in a hand, and off all that it had rested on."""
        relations = {one.relation for one in step.requires if one.object == step.thing}
        rests, frame = self._rests[step.thing], step.key_frame
        has_left = any(one.end < frame for one in rests) and not any(
            one.start <= frame <= one.end for one in rests
        )
        return has_left and "C" in relations and relations.isdisjoint(RESTS)

    def later(self, frame: int, seconds: float) -> int:
        """Return the last frame that is no more than so many seconds after one."""
        return bisect_right(range(self.last_frame + 1), self.seconds(frame) + seconds, key=self.seconds) - 1

    def _is_near(self, episode: ObservedEpisode, first: ObservedEpisode) -> bool:
        return self.seconds(episode.start) - self.seconds(first.start) < MIN_REST_S

    def _is_lasting(self, rest: ObservedEpisode) -> bool:
        """Say whether a thing was surely left in a place, and did not only pass through it in a hand."""
        brief = self.seconds(rest.end) - self.seconds(rest.start) < MIN_REST_S
        held = any(one.start <= rest.start and rest.end <= one.end for one in self._touches[rest.object])
        return rest.confidence >= DOUBTFUL and (rest.end == self.last_frame or not (brief or held))


def _retimed(step: ObservedStep) -> ObservedStep:
    return (
        replace(step, key_frame=step.node.properties[_DONE_BY[step.verb]]) if step.verb in _DONE_BY else step
    )


def _innermost(rests: Iterable[ObservedEpisode]) -> Fact | None:
    """Of rests that hold at once, return the container, and else the one that lasts longest."""
    best = max(rests, key=lambda one: (one.relation == "Cont", one.end), default=None)
    return best and rest_fact(best)
