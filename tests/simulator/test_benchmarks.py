"""The scorers of affordances and clusters, on activities whose faults are known."""

from dataclasses import replace

import pytest

from affkg.activity import Activity
from benchmarks import affordances, simulated_clusters
from benchmarks.takes import Seen, UseTruth
from simulator.clip import write_clip
from simulator.take import shoot


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """A lid is laid on a cup. Perception sees the true boxes and sizes, and the true supports alone."""
    clip = tmp_path_factory.mktemp("lid")
    write_clip(shoot("lid", 0), clip, 5, (160, 120))
    truth = UseTruth.load(clip)
    entities = [
        {"id": name, "kind": "object", "track": own.track, "size": own.size, "opening": own.opening}
        for name, own in truth.objects.items()
    ]
    entities += [{"id": kind, "kind": kind, "track": []} for kind in ("surface", "hand")]
    episodes = [
        {"calculus": "DiSR", "relation": "Sup", "subject": fact.subject, "object": fact.object}
        | {"start_frame": start, "end_frame": end}
        for fact in truth.facts
        for start, end in fact.holds
        if fact.relation == "supports"
    ]
    video = {"name": "lid-0", "frames": truth.frames, "fps": 5, "width": 160, "height": 120}
    activity = Activity.model_validate({"video": video, "entities": entities, "episodes": episodes})
    return Seen("lid", 0, truth, activity, activity)


def test_the_graphs_answers_are_scored_and_what_may_go_either_way_is_not(graph, seen):
    (answer,) = affordances.observed(graph, [seen.activity])
    assert "can-support" in answer["tumbler"]
    true, claimed = affordances.compare([seen], [answer])
    assert claimed["supportable"] == true["supportable"] == {f"lid-0 {name}" for name in seen.truth.objects}
    assert not claimed["can-support"] | true["can-support"]
    assert true["holdable"] - claimed["holdable"] == {"lid-0 lid"}


def test_a_claim_about_an_invented_object_is_wrong(seen):
    ghost = seen.activity.entities[0].model_copy(update={"id": "ghost", "track": []})
    haunted = replace(seen, activity=seen.activity.model_copy(update={"entities": [ghost]}))
    true, claimed = affordances.compare([haunted], [{"ghost": ["coverable"]}])
    assert (true["coverable"], claimed["coverable"]) == ({"lid-0 tumbler"}, {"lid-0 ghost"})


def test_lengths_are_compared_with_the_true_ones(seen):
    taller = [
        own.model_copy(update={"size": own.size and (*own.size[:2], own.size[2] + 0.01), "opening": None})
        for own in seen.activity.entities
    ]
    rows = affordances.measures(
        [replace(seen, activity=seen.activity.model_copy(update={"entities": taller}))]
    )
    found = {row["measure"]: row["bias_mm"] for row in rows}
    assert (found["length"], found["height"], found["opening's width"]) == (0, 10, None)


def test_a_pairs_class_is_its_most_particular_use(seen):
    found = {(use.object, use.partner): use.affordance for use in simulated_clusters.classes(seen.truth)}
    assert found["lid", "tumbler"] == "can-cover"
    assert found["tumbler", "lid"] == "coverable"
    assert found["lid", "hand"] == "holdable"
    assert found["lid", "surface"] == "supportable"
