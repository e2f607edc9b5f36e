"""The activity graph, before it meets a database."""

import random
from itertools import product

import pytest

from affkg.activity import Activity
from affkg.calculi import CALCULI, MOTIONS
from affkg.kg import allen, ids, spatial
from affkg.kg.graphlets import LONGEST_BOUT, PAUSE_S, graphlets
from affkg.kg.shapes import Shape
from affkg.kg.store.rows import layers
from tests.kg.activities import PUT_IN, activity, chores, document


def cut_up(seen):
    return graphlets(seen, spatial.relations(seen))


def shapes(seen):
    kinds = {entity.id: entity.kind for entity in seen.entities}
    return {(found.about, found.partner): Shape.of(found, kinds) for found in cut_up(seen)}


def test_allen_relations_follow_their_definitions_and_one_holds_for_each_pair():
    intervals = [(start, stop) for start in range(5) for stop in range(start + 1, 6)]
    for (a, b), (c, d) in product(intervals, repeat=2):
        definitions = {
            "before": b < c,
            "meets": b == c,
            "overlaps": a < c < b < d,
            "starts": a == c and b < d,
            "during": c < a and b < d,
            "finishes": c < a and b == d,
            "equals": a == c and b == d,
        }
        assert allen.allen((a, b), (c, d)) == next(
            (name for name, holds in definitions.items() if holds), None
        )
        assert len(list(allen.relate([(a, b), (c, d)]))) == 1


def test_a_graphlet_has_its_pair_the_touching_hand_and_the_gaps():
    found = {(member.about, member.partner): member for member in cut_up(activity(PUT_IN))}
    assert [(member.relation, member.start, member.stop) for member in found["toy", "bin"].relations] == [
        ("DC", 0, 8),
        ("NI", 0, 36),
        ("C", 8, 40),
        ("Cont", 36, 40),
    ]
    assert [member.relation for member in found["bin", "toy"].relations] == ["NI", "Cont"]
    assert ("toy", "hand") in found
    assert not {("hand", "toy"), ("bin", "hand")} & set(found)


def test_every_way_to_say_the_same_gives_the_same_graph():
    wordy = [
        ("bin", "Supi", "table", 0, 39),
        ("table", "Sup", "toy", 0, 10),
        ("table", "Sup", "toy", 11, 21),
        ("toy", "Supi", "table", 0, 21),
        ("toy", "NI", "table", 22, 39),
        ("toy", "DC", "hand", 0, 7),
        ("toy", "C", "hand", 8, 39),
        ("hand", "DC", "bin", 0, 39),
        ("toy", "Conti", "bin", 36, 39),
    ]
    one, other = layers(activity(PUT_IN), "v"), layers(activity(wordy), "v")
    assert (one.spatial, one.temporal, one.graphlets) == (other.spatial, other.temporal, other.graphlets)


def test_no_gap_is_claimed_outside_the_analysed_part():
    part = activity([("table", "Sup", "toy", 0, 19)], frames=400, settings={"end": 2.0})
    assert [row["properties"]["relation"] for row in layers(part, "v").spatial] == ["Sup"]


def test_container_and_content_have_different_shapes_and_neighbours_the_same():
    found = shapes(activity([("bin", "Cont", "toy", 5, 9), ("cup", "Adj", "pot", 5, 9)]))
    assert found["bin", "toy"] != found["toy", "bin"]
    assert found["cup", "pot"] == found["pot", "cup"]


def test_an_episode_about_one_entity_joins_its_graphlets():
    found = shapes(activity([*PUT_IN, ("toy", "moving", None, 22, 35)]))
    assert found["toy", "bin"].summary == "hand touches it, it is moving, partner contains it"


@pytest.mark.parametrize("seed", range(25))
def test_shapes_ignore_names_order_and_pace(seed):
    original = chores(seed)
    rng = random.Random(seed)
    names = {entity.id: f"{rng.random()}" for entity in original.entities}
    content = original.model_dump()
    content["video"] |= {"fps": 30, "frames": original.video.frames * 3}
    for entity in content["entities"]:
        entity["id"] = names[entity["id"]]
    for episode in content["episodes"]:
        episode |= {end: names[episode[end]] for end in ("subject", "object")}
        episode |= {"start_frame": episode["start_frame"] * 3, "end_frame": episode["end_frame"] * 3 + 2}
    rng.shuffle(content["episodes"])
    before, after = (layers(seen, "v") for seen in (original, Activity.model_validate(content)))
    one, other = ([rows.shapes[row["shape"]]["id"] for row in rows.graphlets] for rows in (before, after))
    assert sorted(one) == sorted(other)
    assert all(Shape.parse(row["structure"]).structure == row["structure"] for row in before.shapes)


@pytest.mark.parametrize("seed", range(10))
def test_each_episode_shares_a_graphlet_with_every_contact_near_it(seed):
    seen = chores(seed, moves=30)
    held, found = spatial.relations(seen), cut_up(seen)
    pause = PAUSE_S * seen.video.fps
    pairs = [
        (rest, touch)
        for rest, touch in product(held, repeat=2)
        if (rest.calculus, touch.calculus, rest.object) == ("DiSR", "RCC2", touch.object)
        and touch.start <= rest.stop + pause
        and rest.start <= touch.stop + pause
    ]
    assert len(pairs) > 30
    assert all(any({*pair} <= {*graphlet.relations} for graphlet in found) for pair in pairs)


def test_the_graph_grows_in_proportion_to_what_happens():
    def fidgeting(touches):
        taps = [("hand", "C", "toy", 10 * n, 10 * n + 4) for n in range(touches)]
        return activity([("table", "Sup", "toy", 0, 10 * touches), *taps], frames=10 * touches + 1)

    short, long = (layers(fidgeting(touches), "v") for touches in (100, 1000))
    assert len(long.temporal) < 10.5 * len(short.temporal)
    assert max(len(row["includes"]) for row in long.graphlets) <= 2 * LONGEST_BOUT + 2


def test_a_video_is_known_by_its_digest_and_cut_or_else_by_its_content():
    def video(episodes=PUT_IN, name="clip", **extra):
        return ids.video_id(activity(episodes, name, **extra))

    assert video(digest="a") == video(PUT_IN[:2], "renamed", digest="a", settings={"start": 0, "every": 2})
    assert video() == video(PUT_IN[::-1])
    others = [video(digest="b"), video(digest="a", settings={"start": 1}), video(PUT_IN[:2]), video(name="x")]
    assert len({video(digest="a"), video(), *others}) == 6


def with_motion(states, *events):
    content = document(states)
    for subject, relation, target, first, last in events:
        calculus = next((name for name, calculus in CALCULI.items() if relation in calculus.verbs), "motion")
        ends = {"subject": subject, "object": target, "start_frame": first, "end_frame": last}
        content["episodes"].append({"calculus": calculus, "relation": relation} | ends)
    return Activity.model_validate(content)


DECANT = [("hand", "C", "mug", 2, 35), ("mug", "Cont", "pea", 0, 19), ("bowl", "Cont", "pea", 22, 39)]
TIPPING = [("mug", "carried", None, 5, 30), ("mug", "above", "bowl", 12, 26), ("mug", "tilted", None, 15, 24)]


def test_what_passes_between_two_containers_is_their_third():
    seen = with_motion(DECANT, *TIPPING)
    thirds = {(found.about, found.partner): found.third for found in cut_up(seen)}
    assert (thirds["mug", "bowl"], thirds["bowl", "mug"]) == ("pea", "pea")
    assert (thirds["pea", "bowl"], thirds["mug", "pea"], thirds["mug", "hand"]) == ("mug", "bowl", None)
    assert shapes(seen)["bowl", "mug"].summary == (
        "partner contains third, partner is carried, partner is above it, "
        "partner is tilted, it contains third"
    )


def test_a_file_with_no_motion_keeps_the_graphlets_of_the_paper():
    assert all(shape == shape.static for seed in range(10) for shape in shapes(chores(seed)).values())


def test_the_paper_sees_the_same_shapes_with_motion_and_without():
    plain, moving = shapes(activity(DECANT)), shapes(with_motion(DECANT, *TIPPING))
    assert {pair: moving[pair].static for pair in plain} == plain
    assert moving["mug", "hand"] != plain["mug", "hand"]


def test_a_users_episodes_stay_together_in_one_graphlet_of_a_hold_however_far_apart():
    steps = [("toy", name, None, 40 * n + 5, 40 * n + 9) for n, name in enumerate("abcabc")]
    found = cut_up(
        activity([("hand", "C", "toy", 0, 299), ("hand", "closes", None, 1, 3), *steps], frames=300)
    )
    assert [[one.relation for one in graphlet.relations] for graphlet in found] == [
        ["C", "closes", *"abcabc"]
    ]


def test_restless_motion_leaves_graphlets_bounded():
    events = [
        (thing, name, None, n, n) for thing in ("mug", "pea") for name in MOTIONS for n in range(0, 40, 2)
    ]
    events += [("mug", "above", "bowl", n, n) for n in range(0, 40, 2)]
    assert max(len(found.relations) for found in cut_up(with_motion(DECANT, *events))) <= 16
