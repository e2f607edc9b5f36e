"""Holds: the times in which a hand has taken a thing from where it rested.

Contact flickers and is often missed, so a hold goes by where the thing rests, and takes contact and motion as
evidence of why it left. A regrip or a change of hands does not end one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from affkg.kg.history import History, StoredEntity, StoredEpisode

MIN_REST_S = 0.4
"""A thing that is on or in another for less, and goes on, has only brushed it."""
MIN_LIFT_S = 0.5
"""A shorter break in a thing's rest on one support is flicker."""
TOUCH_SLACK_S = 0.5
"""Contact is seen to begin or end up to this far from when it does."""
MIN_STILL_S = 0.3
"""A thing that shows for this long, neither moved nor touched, rests on something that was not found."""
MIN_DRIFT = 0.25
"""A box that shifts by less of its diagonal has stayed where it was."""
MIN_UNTOUCHED_S = 1.0
"""Nothing stays in the air for this long by itself, so what does is in a hand that was missed."""
MIN_TOUCHED_SHARE = 0.3
"""Contact shows for this much of a hold, even where it is often missed."""
INFERRED = 0.75
"""The most confidence in a hand or a support that did not show."""
_UNAIDED = ("sliding", "rolling", "falling", "flying")


@dataclass(frozen=True)
class Hold:
    """A thing's way from one rest to the next, in a hand. It is off both from frame `start` to `end`.

    Where one rest meets the next, `end` is before `start`.
    """

    thing: str
    start: int
    end: int
    evidence: tuple[StoredEpisode, ...]
    """The episodes that show a hand at work: `carried`, else contact, else `moving`."""
    confidence: float
    lifted: bool
    """False for a thing that was slid into or out of a container."""
    origin: StoredEpisode | None = None
    destination: StoredEpisode | None = None
    """The `Sup` or `Cont` that it left, and that it came to."""
    taken: float | None = None
    left: float | None = None
    """The confidence that it was at rest before, and after. None where that did not show."""
    dropped: bool = False
    """Whether it fell or flew the last of the way."""


def find_holds(history: History) -> list[Hold]:
    """Return the holds of every object. A lid, door or drawer that never comes off its whole has none."""
    holds: list[Hold] = []
    for thing in history.entities.values():
        if thing.kind == "object" and not thing.whole:
            for (_, end, origin), (start, _, destination) in pairwise(_rests(history, thing.id)):
                holds += _holds_between(history, thing, end + 1, start - 1, origin, destination)
    return holds


def _rests(history: History, thing: str) -> list[tuple[int, int, StoredEpisode | None]]:
    """Return where a thing rests from frame to frame, between two empty rests just outside the video.

    Of several at once, a container counts before a support, and then the longer.
    """
    first, last = history.first_frame, history.last_frame
    episodes = [one for one in history.find(thing, ["Sup", "Cont"], first, last) if one.object == thing]
    edges = sorted({edge for one in episodes for edge in (one.start, one.end + 1)})
    pieces = [
        (start, stop - 1, max(held, key=lambda one: (one.relation == "Cont", one.end - one.start)))
        for start, stop in pairwise(edges)
        if (
            held := [one for one in history.find(thing, ["Sup", "Cont"], start, start) if one.object == thing]
        )
    ]
    rests: list[tuple[int, int, StoredEpisode | None]] = []
    for _, group in groupby(pieces, key=lambda piece: piece[2]):
        same = list(group)
        rests.append((same[0][0], same[-1][1], same[0][2]))
    seen = history.entities[thing].frames or [first, last]
    lasting = [
        (start, end, rest)
        for start, end, rest in rests
        if history.duration_s(start, end) >= MIN_REST_S
        or start <= seen[0]
        or end >= seen[-1]
        or not _is_passing(history, thing, start, end)
    ]
    return [(first - 1, first - 1, None), *lasting, (last + 1, last + 1, None)]


def _is_passing(history: History, thing: str, start: int, end: int) -> bool:
    """Say whether a thing is in a hand or on the move both just before and just after some frames."""
    return all(
        history.find(thing, ["C", "carried", "moving"], frame, frame) for frame in (start - 1, end + 1)
    )


def _holds_between(
    history: History,
    thing: StoredEntity,
    start: int,
    end: int,
    origin: StoredEpisode | None,
    destination: StoredEpisode | None,
) -> Iterator[Hold]:
    """Yield the holds in the frames between two rests: several, if it stood on something unseen meanwhile."""
    is_return = bool(origin and destination and origin.subject == destination.subject)
    if is_return and history.duration_s(start, end) < MIN_LIFT_S:
        return
    if history.find(thing.id, ["opening", "closing"], start, end):
        return
    carries = history.find(thing.id, ["carried"], start, end)
    found = list(_carried(history, thing, carries, start, end)) or _inferred(
        history, thing, start, end, origin, destination
    )
    bounds = [start - 1, *(edge for hold in found for edge in (hold.start, hold.end)), end + 1]
    for index, hold in enumerate(found):
        came_from = origin if index == 0 else None
        went_to = destination if index == len(found) - 1 else None
        before, after = (bounds[2 * index] + 1, hold.start - 1), (hold.end + 1, bounds[2 * index + 3] - 1)
        stood_before, stood_after = _stands(history, thing, *before), _stands(history, thing, *after)
        first = start if came_from and not stood_before else hold.start
        last = end if went_to and not stood_after else hold.end
        yield replace(
            hold,
            start=first,
            end=last,
            origin=came_from,
            destination=went_to,
            taken=_at_rest(history, hold, came_from, stood_before, hold.start),
            left=_at_rest(history, hold, went_to, stood_after, hold.end),
            dropped=bool(history.find(thing.id, ["falling", "flying"], hold.end, last + 1)),
        )


def _carried(
    history: History, thing: StoredEntity, carries: list[StoredEpisode], start: int, end: int
) -> Iterator[Hold]:
    """Yield one hold for each series of `carried` episodes that the thing is not seen to stand between."""
    series: list[list[StoredEpisode]] = []
    for carry in carries:
        if not series or _stands(history, thing, series[-1][-1].end + 1, carry.start - 1, MIN_UNTOUCHED_S):
            series.append([])
        series[-1].append(carry)
    for episodes in series:
        confidence = max(one.confidence for one in episodes)
        first, last = max(episodes[0].start, start), min(episodes[-1].end, end)
        yield Hold(thing.id, first, last, tuple(episodes), confidence, lifted=True)


def _inferred(
    history: History,
    thing: StoredEntity,
    start: int,
    end: int,
    origin: StoredEpisode | None,
    destination: StoredEpisode | None,
) -> list[Hold]:
    """Return the hold, if any, between two rests where nothing says `carried`."""
    rests = [rest for rest in (origin, destination) if rest]
    if not rests or (len(rests) == 1 and history.duration_s(start, end) < MIN_LIFT_S):
        return []
    moves = [one for one in history.find(thing.id, ["moving"], start - 1, end + 1) if one.subject == thing.id]
    unaided_s = history.covered_s(history.find(thing.id, _UNAIDED, start, end), start, end)
    touches = history.touches(thing.id, start - 1, end + 1)
    if not touches:
        may_be_spilt = origin and origin.relation == "Cont"
        if may_be_spilt or history.covered_s(moves, start, end) - unaided_s < MIN_UNTOUCHED_S:
            return []
        confidence = min(INFERRED, max(one.confidence for one in moves))
        return [
            Hold(thing.id, max(moves[0].start, start), min(moves[-1].end, end), (*moves,), confidence, True)
        ]

    is_transfer = len({rest.subject for rest in rests}) == 2
    sightings = thing.sightings(history.shifted(start, -TOUCH_SLACK_S), history.shifted(end, TOUCH_SLACK_S))
    stays_put = not moves and len(sightings) > 1 and thing.drift(sightings) < MIN_DRIFT
    is_covered = any(one.object == thing.id for one in history.find(thing.id, ["covers"], start - 1, end + 1))
    lifted = start <= end and 2 * unaided_s < history.duration_s(start, end)
    if is_covered or (stays_put and not (is_transfer and lifted)):
        return []
    if not lifted and not (is_transfer and any(rest.relation == "Cont" for rest in rests)):
        return []
    # A weakly seen support may only have been lost from sight.
    confidence = min(max(one.confidence for one in touches), rests[0].confidence)
    first = start if origin else max(touches[0].start, start)
    last = end if destination else min(max(one.end for one in touches), end)
    return [Hold(thing.id, first, last, tuple(touches), confidence, lifted)]


def _stands(
    history: History, thing: StoredEntity, start: int, end: int, least_s: float = MIN_STILL_S
) -> bool:
    """Say whether a thing is seen to keep still for so long, in some frames in which it is not `carried`."""
    busy = history.joined((one[:2] for one in history.find(thing.id, ["moving", "wiping"], start, end)), 0)
    edges = [start - 1, *(edge for span in busy for edge in span), end + 1]
    free = (thing.sightings(low + 1, high - 1) for low, high in zip(edges[::2], edges[1::2], strict=True))
    spans = ((seen, thing.frames[seen[0]], thing.frames[seen[-1]]) for seen in free if len(seen) > 1)
    return any(
        history.duration_s(first, last) >= least_s - 1e-9
        and (thing.drift(seen) < MIN_DRIFT or not history.touches(thing.id, first, last))
        for seen, first, last in spans
    )


def _at_rest(
    history: History, hold: Hold, rest: StoredEpisode | None, stands: bool, frame: int
) -> float | None:
    """Return the confidence that a thing was at rest next to the end of a hold that is at `frame`."""
    if rest:
        return min(
            hold.confidence, rest.confidence if rest.relation == "Cont" else max(rest.confidence, INFERRED)
        )
    near = history.shifted(frame, -TOUCH_SLACK_S), history.shifted(frame, TOUCH_SLACK_S)
    touched_s = history.covered_s(history.touches(hold.thing, hold.start, hold.end), hold.start, hold.end)
    # A sleeve that was taken for a thing also stands and goes along, but no hand is on it.
    in_hand = history.touches(hold.thing, *near) or touched_s > MIN_TOUCHED_SHARE * history.duration_s(
        hold.start, hold.end
    )
    return min(hold.confidence, INFERRED) if stands and in_hand else None
