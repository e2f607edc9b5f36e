"""Laying out a task: from the acts that verbs' patterns found to steps in order, with what each changed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from affkg.kg.history import History, StoredEpisode
from affkg.kg.holds import TOUCH_SLACK_S, Hold

LEAST_CONFIDENCE = 0.5
"""What is less likely than not is no step."""
MAX_LAPSE_S = 1.0
"""An act or a grip that lapses for no longer is still one."""
REACH_S = 0.5
"""A step begins this long before its hand touches the thing: about the time of a reach."""
MAX_MARGIN_S = 2.0
"""A step goes no further beyond its key frames, however long the hand stays on the thing."""
_STATES = ("Sup", "Cont", "covers", "C")


class Act(NamedTuple):
    """What a verb's pattern matched, from key frame `start` to key frame `end`. Sorts by time."""

    start: int
    end: int
    verb: str
    thing: str
    target: str
    """Empty if there is none."""
    evidence: tuple[str, ...]
    confidence: float


@dataclass(frozen=True)
class Step:
    """An act with its reach and its release: frames `start` to `end`. Episodes are given by id."""

    act: Act
    start: int
    end: int
    hand: str | None
    requires: list[str]
    adds: list[str]
    deletes: list[str]


def lay_out(history: History, holds: list[Hold], matches: Iterable[Act]) -> list[Step]:
    """Return a video's steps in order. Steps of one thing or one hand divide the time between them."""
    acts = sorted(_merged(history, (act for act in matches if act.confidence >= LEAST_CONFIDENCE)))
    parts = defaultdict(list)
    for entity in history.entities.values():
        parts[entity.whole].append(entity.id)
    held = defaultdict(list)
    for hold in holds:
        held[hold.thing].append((hold.start, max(hold.start, hold.end)))
    grips = {}
    for thing in {act.thing for act in acts}:
        touches = _touches(history, [thing, *parts[thing]], history.first_frame, history.last_frame)
        grips[thing] = history.joined([*(touch[:2] for touch in touches), *held[thing]], MAX_LAPSE_S)
    spans = [_span(history, act, grips[act.thing]) for act in acts]
    hands = [
        _hand(history, [act.thing, *parts[act.thing]], act, *span)
        for act, span in zip(acts, spans, strict=True)
    ]
    latest: dict[str, int] = {}
    for index, (act, hand) in enumerate(zip(acts, hands, strict=True)):
        for shared in filter(None, (act.thing, hand)):
            if (earlier := latest.get(shared)) is not None:
                halfway = (acts[earlier].end + act.start) // 2
                spans[earlier][1] = max(min(spans[earlier][1], halfway), acts[earlier].end)
                spans[index][0] = min(max(spans[index][0], spans[earlier][1] + 1), act.start)
            latest[shared] = index
    steps: list[Step] = []
    for act, hand, (start, end) in zip(acts, hands, spans, strict=True):
        # A hand that has long been on a thing must not put its step before an earlier act.
        first = max(start, steps[-1].start) if steps else start
        steps.append(Step(act, first, end, hand, *_changes(history, act, first, end)))
    return steps


def _merged(history: History, matches: Iterable[Act]) -> Iterator[Act]:
    """Yield one act for the matches of one verb, thing and target that follow each other closely."""
    groups = defaultdict(list)
    for match in sorted(matches):
        groups[match.verb, match.thing, match.target].append(match)
    for key, group in groups.items():
        for start, end in history.joined((match[:2] for match in group), MAX_LAPSE_S):
            members = group[bisect_left(group, (start,)) : bisect_left(group, (end + 1,))]
            evidence = sorted({episode for match in members for episode in match.evidence})
            yield Act(start, end, *key, tuple(evidence), max(match.confidence for match in members))


def _span(history: History, act: Act, grips: list[tuple[int, int]]) -> list[int]:
    """Return the frames of an act's reach and of its release, given when its thing is in a hand."""
    early, late = history.shifted(act.start, -TOUCH_SLACK_S), history.shifted(act.end, TOUCH_SLACK_S)
    around = grips[bisect_left(grips, early, key=lambda grip: grip[1]) : bisect_left(grips, (late + 1,))]
    grasp = min([act.start, *(grip[0] for grip in around)])
    release = max([act.end, *(grip[1] for grip in around)])
    return [
        max(history.shifted(grasp, -REACH_S), history.shifted(act.start, -MAX_MARGIN_S)),
        min(release, history.shifted(act.end, MAX_MARGIN_S)),
    ]


def _touches(history: History, things: list[str], start: int, end: int) -> list[StoredEpisode]:
    return [touch for thing in things for touch in history.touches(thing, start, end)]


def _hand(history: History, things: list[str], act: Act, start: int, end: int) -> str | None:
    """Return the hand that touches a thing or its parts longest in the key frames, or else in the step."""
    for first, last in ((act.start, act.end), (start, end)):
        frames: Counter[str] = Counter()
        for touch in _touches(history, things, first, last):
            # Of two hands that are equal, the one on what moves, a part, does the step.
            frames[touch.subject] += (min(touch.end, last) + 1 - max(touch.start, first)) * (
                1 if touch.object == act.thing else 2
            )
        if frames:
            return frames.most_common(1)[0][0]
    return None


def _changes(history: History, act: Act, start: int, end: int) -> tuple[list[str], list[str], list[str]]:
    """Return the episodes that hold as a step begins, those that it adds, and those that it deletes."""
    frames = max(min(start, act.start - 1), history.first_frame), min(end + 1, history.last_frame)
    before, after = (_state(history, act.thing, _STATES, frame) for frame in frames)
    requires = sorted(before.values())
    if act.target:  # what is poured in
        for state, frame in zip((before, after), frames, strict=True):
            contents = _state(history, act.target, ["Cont"], frame)
            state |= {fact: episode for fact, episode in contents.items() if fact[1] == act.target}
    adds, deletes = (
        sorted(state[fact] for fact in state.keys() - other.keys())
        for state, other in ((after, before), (before, after))
    )
    return requires, adds, deletes


def _state(
    history: History, thing: str, relations: Iterable[str], frame: int
) -> dict[tuple[str, str, str | None], str]:
    """Return, by relation, subject and object, the episode that holds in a frame. Contact may lapse there."""
    episodes = history.find(thing, relations, frame, frame)
    if "C" in relations:
        later = history.touches(thing, frame, history.shifted(frame, MAX_LAPSE_S / 2))
        earlier = history.touches(thing, history.shifted(frame, -MAX_LAPSE_S / 2), frame)
        episodes = [one for one in earlier if one.subject in {other.subject for other in later}] + episodes
    return {(one.relation, one.subject, one.object): one.id for one in episodes}
