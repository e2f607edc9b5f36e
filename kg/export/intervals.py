"""When each episode holds, in SOMA's and OWL-Time's terms."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache

from affkg.kg.export import terms
from affkg.kg.export.rdf import Resource, Term, Typed, is_a
from affkg.kg.export.selection import Node, frame_timing
from affkg.kg.export.text import lexical


@lru_cache(2**16)
def interval_name(episode: str) -> Term:
    """Return the name of the time interval of the spatial relation or step with this id."""
    return Term(f"kb:Interval_{episode.partition(':')[2]}")


def intervals(video: Node, episodes: list[Node]) -> Iterator[Resource]:
    """Yield the intervals of a video's relations or steps, and the instants at which they begin and end.

    An interval lasts until the frame after its last, so that it is not empty and Allen's relations hold.
    """
    spans = [(node.properties["start_frame"], node.properties["end_frame"] + 1) for node in episodes]
    seconds = _seconds(video, sorted({frame for span in spans for frame in span}))
    started = datetime.fromisoformat(text) if (text := video.properties.get("started")) else None
    for episode, (start, stop) in zip(episodes, spans, strict=True):
        yield (
            interval_name(episode.id),
            [
                *is_a("dul:TimeInterval", "time:ProperInterval"),
                ("soma:hasIntervalBegin", _soma_time(started, seconds[start])),
                ("soma:hasIntervalEnd", _soma_time(started, seconds[stop])),
                ("time:hasBeginning", Term(f"kb:Instant_{video.id}_{start}")),
                ("time:hasEnd", Term(f"kb:Instant_{video.id}_{stop}")),
                *((terms.ALLEN[relation][1], interval_name(other)) for relation, other in episode.temporal),
            ],
        )
    clock = Term(f"kb:Clock_{video.id}")
    yield clock, [*is_a("time:TRS"), ("rdfs:label", "seconds since the video's first frame")]
    for frame, time in seconds.items():
        position = Term(f"kb:Position_{video.id}_{frame}")
        facts = [*is_a("time:Instant"), ("time:inTimePosition", position)]
        if started:
            stamp = (started + timedelta(seconds=time)).isoformat(timespec="microseconds")
            facts.append(("time:inXSDDateTimeStamp", Typed(stamp, "xsd:dateTimeStamp")))
        yield Term(f"kb:Instant_{video.id}_{frame}"), facts
        number = Typed(f"{time:.9f}", "xsd:decimal")
        yield position, [*is_a("time:TimePosition"), ("time:hasTRS", clock), ("time:numericPosition", number)]


def _seconds(video: Node, frames: list[int]) -> dict[int, float]:
    """Return each frame's seconds since the first. The frame after the last comes one period later."""
    timing = frame_timing(video.properties)
    end = timing.times[-1] + 1 / timing.fps if timing.times else timing.seconds(timing.frames)
    return {frame: timing.seconds(frame) if frame < timing.frames else end for frame in frames}


def _soma_time(started: datetime | None, seconds: float) -> Typed:
    """Return Unix time if the video has a date, and else the seconds as they are.

    SOMA declares xsd:float, whose 32 bits would round a Unix time to two minutes.
    """
    if started:
        return Typed(lexical(round(started.timestamp() + seconds, 6)), "xsd:double")
    return Typed(lexical(seconds), "xsd:float")
