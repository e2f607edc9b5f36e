"""The default document of a shape: its subgraphs, each with a weight for how much it is part of the use.

Episodes of one relation give one word, so regrips and flicker change nothing. Weights come from an episode's
place in the graph, and never from its relation's name.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from affkg.calculi import DYNAMIC
from affkg.kg.shapes import Shape
from affkg.kg.spatial import Relation
from affkg.kg.surroundings import is_custom

Word = tuple[object, ...]
"""The partner's role, the kind of subgraph, and its labels."""

NESTED, OVERLAPPING, MEETING, APART = 1.0, 0.5, 0.15, 0.05
"""How far an episode counts, by its Allen relation to those that hold the pair together."""
_OF_THE_PAIR, _OF_ONE, _OF_A_THIRD = 1.3, 1.0, 0.1
"""How far it counts by its ends: both of the pair, one of them alone, or some other entity."""
_OF_A_LOOSE_PAIR = 0.5
"""Between a pair that is in no state, an event says less than what happens meanwhile."""
_WHOLE_PATTERN = 2.5
"""A repeated motion or a whole sequence is one word for what would otherwise be several episodes."""
_TURN = 1.5
"""Of a turn on the spot. One in a wide arc counts less, as things also turn while they are carried."""
_MAX_STRAY_GRAPHLETS, _COMMONER = 2, 2.5
"""A sequence of so few graphlets is a slip, if without one episode it is so many times commoner."""
_LONGEST_MENDED = 50
"""Episodes. Trying without each takes quadratic time, and in a longer sequence one matters little."""
ORDER = "order"
"""The kind of the words that join two or more episodes."""


class WeightedEpisode(NamedTuple):
    """An episode of a shape, and its place in the graph."""

    relation: Relation
    concurrence: float
    """One of `NESTED`, `OVERLAPPING`, `MEETING` and `APART`."""
    is_context: bool
    """Whether it involves an entity beyond the pair."""


def weighted_episodes(shape: Shape) -> list[WeightedEpisode]:
    """Return a shape's episodes in order of time, without gaps.

    A pair is held together by its states, or by its events if it is in no state.
    """
    episodes = sorted(
        (relation, bool(strand.role) and not strand.is_partner)
        for strand in shape.strands
        for relation in strand.relations
        if not relation.is_gap
    )
    pair = [relation for relation, is_context in episodes if relation.object and not is_context]
    anchors = [relation for relation in pair if relation.calculus not in DYNAMIC] or pair
    return [
        WeightedEpisode(relation, max(_concurrence(relation, anchor) for anchor in anchors), is_context)
        for relation, is_context in episodes
    ]


def weighted_subgraphs(
    shape: Shape, motion: int | None, frequency: Callable[[Word], float] | None = None
) -> dict[Word, float]:
    """Return a shape's words with their weights, given its stroke's number in the motion vocabulary.

    With `frequency`, the number of graphlets that have a word, a stray episode is left out.
    """
    episodes = weighted_episodes(shape)
    role = next(strand.role for strand in shape.strands if strand.is_partner)
    if frequency and (stray := _stray(_ordered(episodes), lambda word: frequency((role, *word)))):
        episodes.remove(stray)
    states = [
        one
        for one, _, is_context in episodes
        if one.object and not is_context and one.calculus not in DYNAMIC
    ]
    of_the_pair = _OF_THE_PAIR if states else _OF_A_LOOSE_PAIR
    words: list[tuple[Word, float]] = [
        (("context", *relation[2:]), concurrence * _OF_A_THIRD)
        if is_context
        else (("episode", *relation[2:]), concurrence * (of_the_pair if relation.object else _OF_ONE))
        for relation, concurrence, is_context in episodes
    ]
    words += _order(_ordered(episodes))
    if stroke := shape.stroke:
        weight = _TURN * (1 - stroke.curved) if stroke.kind == "turns" else _WHOLE_PATTERN
        words.append((("stroke", stroke.mover, stroke.kind, motion), weight))
    return {(role, *word): weight for word, weight in sorted(words, key=lambda item: item[1]) if weight}


def _concurrence(one: Relation, other: Relation) -> float:
    overlap = one.overlap(other)
    if overlap == min(one.stop - one.start, other.stop - other.start):
        return NESTED
    return OVERLAPPING if overlap > 0 else MEETING if overlap == 0 else APART


def _ordered(episodes: list[WeightedEpisode]) -> list[WeightedEpisode]:
    """Return the user's episodes. A graphlet has each built-in motion only once, in no known order."""
    return [one for one in episodes if is_custom(one.relation) and not one.is_context]


def _stray(episodes: list[WeightedEpisode], frequency: Callable[[Word], float]) -> WeightedEpisode | None:
    """Return the episode without which a sequence that hardly recurs is a common one, if there is such."""
    if not 1 < len(episodes) <= _LONGEST_MENDED:
        return None
    if (own := max(frequency(_sequence_word(episodes)), 1)) > _MAX_STRAY_GRAPHLETS:
        return None
    without = {
        one: frequency(_sequence_word([other for other in episodes if other is not one])) for one in episodes
    }
    stray = max(without, key=without.__getitem__)
    return stray if without[stray] >= _COMMONER * own else None


def _sequence_word(episodes: list[WeightedEpisode]) -> Word:
    return ORDER, "sequence", *(name for name, _ in groupby(one.relation[2:] for one in episodes))


def _order(episodes: list[WeightedEpisode]) -> Iterator[tuple[Word, float]]:
    """Yield which episode comes before which, which comes next, and the whole sequence.

    The first survives a stray episode, and the last tells apart sequences that differ in one place.
    """
    for (one, one_weight, _), (other, other_weight, _) in combinations(episodes, 2):
        if one[2:] != other[2:]:
            in_turn = one.start < other.start and one.stop < other.stop
            labels = ("before", one[2:], other[2:]) if in_turn else ("with", *sorted((one[2:], other[2:])))
            yield (ORDER, *labels), min(one_weight, other_weight)
    sequence = [
        (name, max(one.concurrence for one in run))
        for name, run in groupby(episodes, key=lambda one: one.relation[2:])
    ]
    if sequence:
        ends = ((), NESTED)
        for (name, weight), (following, next_weight) in pairwise([ends, *sequence, ends]):
            yield (ORDER, "next", name, following), min(weight, next_weight)
        yield _sequence_word(episodes), _WHOLE_PATTERN * fmean(weight for _, weight in sequence)
