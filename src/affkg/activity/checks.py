"""What an activity's records must agree on. Each check raises `ValueError` with the first fault."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from affkg.activity.entity import Entity, Kind
from affkg.activity.episode import Episode
from affkg.activity.fields import (
    PathRows,
    RotationRows,
)
from affkg.activity.video import Video
from affkg.calculi import BODY_PARTS, CALCULI
from affkg.errors import suggestion


def check_records(video: Video, entities: Sequence[Entity], episodes: Sequence[Episode]) -> None:
    """Check the ids and frames that records name, and that no episodes repeat or contradict each other."""
    if repeated := _repeated(entity.id for entity in entities):
        raise ValueError(f"two entities have the id {repeated[0]!r}")
    kinds = {entity.id: entity.kind for entity in entities}
    for entity in entities:
        _check_entity(entity, kinds, video)
    _check_parts(entities, kinds)
    for place, episode in enumerate(episodes):
        _check_episode(f"episodes[{place}]", episode, kinds, video)
    _check_overlaps(episodes)
    _check_poses("the camera", video.camera_path, video.camera_rotations, video)


def _repeated(values: Iterable[object]) -> list[object]:
    return [value for value, count in Counter(values).items() if count > 1]


def _check_frames(what: str, frames: Sequence[int], video: Video) -> None:
    for frame in frames:
        if not 0 <= frame < video.frames:
            raise ValueError(f"{what} has frame {frame}, but the video's frames are 0 to {video.frames - 1}")


def check_series(what: str, frames: Sequence[int], video: Video) -> None:
    _check_frames(what, frames, video)
    if repeated := _repeated(frames):
        raise ValueError(f"{what} has frame {repeated[0]} twice")


def _check_entity(entity: Entity, kinds: dict[str, Kind], video: Video) -> None:
    if entity.person is not None and kinds.get(entity.person) != "body":
        raise ValueError(f"the person of {entity.id!r} is {entity.person!r}, which is not the id of a body")
    series = {"the track": [row[0] for row in entity.track]}
    series |= {f"joint {name!r}": [row[0] for row in rows] for name, rows in (entity.skeleton or {}).items()}
    series |= {"the picture": [entity.picture.frame]} if entity.picture else {}
    for what, frames in series.items():
        check_series(f"{what} of {entity.id!r}", frames, video)
    _check_poses(repr(entity.id), entity.path, entity.rotations, video)


def _check_poses(owner: str, path: PathRows | None, rotations: RotationRows | None, video: Video) -> None:
    check_series(f"the path of {owner}", [row[0] for row in path or []], video)
    check_series(f"the rotations of {owner}", [row[0] for row in rotations or []], video)
    if rotations and not path:
        raise ValueError(f"{owner} has rotations and no path")


def _check_parts(entities: Sequence[Entity], kinds: dict[str, Kind]) -> None:
    wholes = {entity.id: entity.part_of for entity in entities if entity.part_of is not None}
    for part, whole in wholes.items():
        stated = f"{part!r} is part_of {whole!r:.60}"
        if whole not in kinds:
            raise ValueError(f"{stated}, which is no entity's id{suggestion(whole, kinds)}")
        if kinds[part] in BODY_PARTS or kinds[whole] in BODY_PARTS:
            raise ValueError(f"{stated}, but part_of is between objects and surfaces: a body part has person")
    try:
        TopologicalSorter({part: [whole] for part, whole in wholes.items()}).prepare()
    except CycleError as error:
        raise ValueError(f"part_of leads in a circle, so {error.args[1][0]!r} is part of itself") from error


def _check_episode(place: str, episode: Episode, kinds: dict[str, Kind], video: Video) -> None:
    _check_frames(place, (episode.start_frame, episode.end_frame), video)
    names = [name for name in (episode.subject, episode.object) if name is not None]
    for name in names:
        if name not in kinds:
            raise ValueError(f"{place} names {name!r}, which is no entity's id{suggestion(name, kinds)}")
    calculus = CALCULI.get(episode.calculus)
    if (
        calculus
        and episode.object is not None
        and sum(kinds[name] in BODY_PARTS for name in names) != calculus.body_parts
    ):
        given = " and ".join(f"{kinds[name]} {name!r}" for name in names)
        wanted = "a body part and an object" if calculus.body_parts else "objects and surfaces"
        raise ValueError(f"{place} relates {given}, but {episode.calculus} is between {wanted}")


def _check_overlaps(episodes: Sequence[Episode]) -> None:
    """Refuse a relation that is stated twice for a frame, or both stated and denied."""
    runs: dict[object, list[int]] = defaultdict(list)
    pairs: dict[object, list[int]] = defaultdict(list)
    for place, episode in sorted(enumerate(episodes), key=lambda item: item[1].start_frame):
        runs[episode.calculus, episode.relation, episode.subject, episode.object].append(place)
        if episode.object is not None:
            pairs[episode.calculus, frozenset((episode.subject, episode.object))].append(place)
    for places in runs.values():
        for first, second in pairwise(places):
            if episodes[second].start_frame <= episodes[first].end_frame:
                raise ValueError(f"episodes[{first}] and episodes[{second}] state one relation twice at once")
    for places in pairs.values():
        longest: dict[bool, int] = {}
        for place in places:
            episode = episodes[place]
            is_gap = episode.relation == CALCULI[episode.calculus].gap
            rival = longest.get(not is_gap)
            if rival is not None and episode.start_frame <= episodes[rival].end_frame:
                raise ValueError(
                    f"episodes[{rival}] ({episodes[rival].relation}) and episodes[{place}] "
                    f"({episode.relation}) contradict each other in frame {episode.start_frame}"
                )
            longest[is_gap] = max(longest.get(is_gap, place), place, key=lambda at: episodes[at].end_frame)
