"""Tasks as PDDL, read, grounded and solved by pyperplan."""

import random
import re
from itertools import pairwise

import pytest
from pyperplan import grounding
from pyperplan.pddl.parser import Parser
from pyperplan.search import breadth_first_search

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.export.job import export
from affkg.kg.export.pddl import pddl_files
from affkg.kg.export.pddl.text import Symbols
from affkg.kg.export.selection import Node, Relationship
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from affkg.queries.derive import derive
from tests.kg.activities import PUT_IN, STACK, activity, chores, document
from tests.robots.conftest import ODD

ADD_STEPS = """UNWIND $steps AS row
MATCH (video:Video {id: $video})-[:HAS_ENTITY]->(thing {name: row[1]})
CREATE (video)-[:HAS_STEP]->(step:Affkg:Step {
  id: 'step:' + row[3], index: row[3], verb: row[0], confidence: 1.0, key_start_frame: row[3],
  key_end_frame: row[3] + 5, start_frame: row[3], end_frame: row[3] + 5,
  start_s: row[3] / 10.0, end_s: row[3] / 10.0 + 0.5
})-[:ACTS_ON]->(thing)
FOREACH (target IN [(video)-[:HAS_ENTITY]->(other {name: row[2]}) | other] |
  CREATE (step)-[:TARGET]->(target))"""


class Solved:
    """An exported task. Making one checks that the demonstration is a valid plan."""

    @classmethod
    def of(cls, graph, video, folder):
        return cls(folder, export(graph, folder / "task.pddl", [video]).notes)

    def __init__(self, folder, notes=()):
        self.notes = notes
        parser = Parser(folder / "task-domain.pddl", folder / "task.pddl")
        self.task = grounding.ground(parser.parse_problem(parser.parse_domain()), False, False)
        lines = (folder / "task.plan").read_text().splitlines()
        actions = [line for line in lines if not line.startswith(";")]
        operators, self.end = {one.name: one for one in self.task.operators}, self.task.initial_state
        for action in actions:
            assert operators[action].applicable(self.end), action
            self.end = operators[action].apply(self.end)
        assert self.task.goal_reached(self.end)
        self.shown = list(map(words, actions))

    def plan(self):
        """Return a shortest plan, which must leave every thing where the demonstration did."""
        state, plan = self.task.initial_state, breadth_first_search(self.task)
        for operator in plan:
            state = operator.apply(state)
        assert places(state) == places(self.end)
        return [words(operator.name) for operator in plan]


def words(action):
    return re.sub(r"(_\d+)? gripper-\d+", "", action.strip("()"))


def places(state):
    return {fact for fact in state if fact.startswith(("(on ", "(in ", "(covers ", "(is-"))}


def moved(thing, *rests):
    """Return the episodes of a thing that a hand takes from each rest to the next."""
    episodes = [(place, relation, thing, first, last) for place, relation, first, last in rests]
    return episodes + [("hand", "C", thing, a[3] - 2, b[2] + 2) for a, b in pairwise(rests)]


def staged(graph, episodes, frames, steps=()):
    """Store a video, with further steps `(verb, thing, target, frame)`, and return its id."""
    video = store(graph, activity(episodes, frames=frames)).video
    graph.cypher(ADD_STEPS, {"video": video, "steps": steps}, write=True)
    return video


def test_a_planner_repeats_a_task_whatever_its_things_are_called(graph, tmp_path):
    content = document(PUT_IN, ODD)
    store(graph, Activity.model_validate(content))
    assert Solved.of(graph, ODD, tmp_path).plan() == ["pick toy table", "put-in toy bin"]
    for old, new in (("toy", "1) (:init é\n"), ("bin", "and"), ("table", "杯子")):
        annotate(graph, old, new)
    solved = Solved.of(graph, ODD, tmp_path)
    assert solved.plan() == solved.shown == ["pick item-1-init-e item", "put-in item-1-init-e item-and"]
    assert len(solved.notes) == 1


def test_names_get_distinct_symbols():
    rng, symbols = random.Random(0), Symbols()
    parts = ["a", "A", "-", "2", " ", "not", "did", "?", ";", "é", "杯", "_", "gripper", "x" * 50]
    found = [symbols.new("".join(rng.choices(parts, k=rng.randint(1, 4))), "item") for _ in range(2000)]
    assert len(set(found)) == len(found)
    assert all(re.fullmatch("(?!not$|not-|did-|gripper-)[a-z][a-z0-9-]*", symbol) for symbol in found)


def test_a_plan_pours_and_stirs_in_order_though_everything_ends_as_it_began(graph, tmp_path):
    episodes = [("table", "Sup", "bowl", 0, 199)]
    episodes += moved("mug", ("table", "Sup", 0, 10), ("table", "Sup", 60, 199))
    episodes += moved("egg", ("table", "Sup", 0, 70), ("bowl", "Cont", 90, 199))
    episodes += moved("spoon", ("table", "Sup", 0, 110), ("table", "Sup", 160, 199))
    uses = [("pour", "mug", "bowl", 20), ("pour", "mug", "bowl", 40), ("stir", "spoon", "bowl", 130)]
    solved = Solved.of(graph, staged(graph, episodes, 200, uses), tmp_path)
    plan = solved.plan()
    assert plan == solved.shown
    assert [action.split()[0] for action in plan] == (
        "pick pour pour place pick put-in pick stir place".split()  # noqa: SIM905
    )


def test_a_plan_opens_a_box_to_fill_it_and_clears_a_book_to_lift_it(graph, tmp_path):
    episodes = [("table", "Sup", "box", 0, 149)]
    episodes += moved("cup", ("book", "Sup", 0, 10), ("shelf", "Sup", 30, 149))
    episodes += moved("book", ("table", "Sup", 0, 70), ("box", "Cont", 90, 149))
    solved = Solved.of(
        graph,
        staged(graph, episodes, 150, [("open", "box", None, 50), ("close", "box", None, 120)]),
        tmp_path,
    )
    plan = solved.plan()
    assert plan.index("pick cup book") < plan.index("pick book table")
    assert plan.index("open box") < plan.index("put-in book box") < plan.index("close box")


def test_a_plan_turns_a_stack_over_without_setting_a_thing_on_its_own_load(graph, tmp_path):
    episodes = moved("cup", ("book", "Sup", 0, 10), ("table", "Sup", 30, 99))
    episodes += moved("book", ("table", "Sup", 0, 50), ("cup", "Sup", 70, 99))
    plan = Solved.of(graph, staged(graph, episodes, 100), tmp_path).plan()
    assert plan == ["pick cup book", "place cup table", "pick book table", "place book cup"]


def test_a_thing_that_is_dipped_and_put_back_is_so_in_the_plan(graph, tmp_path):
    episodes = moved("egg", ("table", "Sup", 0, 10), ("pot", "Cont", 30, 60), ("table", "Sup", 80, 99))
    plan = Solved.of(graph, staged(graph, episodes, 100), tmp_path).plan()
    assert plan == ["pick egg table", "put-in egg pot", "take-out egg pot", "place egg table"]


def test_a_users_verb_has_the_effects_that_were_seen(graph, workspace, tmp_path):
    episodes = [
        ("table", "Sup", "ball", 0, 10),
        ("hand", "C", "ball", 5, 30),
        ("ball", "carried", None, 11, 30),
    ]
    episodes += [("ball", "flying", None, 31, 39), ("shelf", "Sup", "ball", 40, 59)]
    verb = workspace / "queries/verbs/toss.cypher"
    verb.parent.mkdir(parents=True, exist_ok=True)
    verb.write_text(
        "MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(entity)-[:SUBJECT_OF]->(evidence {relation: 'flying'}) "
        "RETURN entity, evidence"
    )
    try:
        video = staged(graph, episodes, 60)
        assert not derive(graph).problems
        solved = Solved.of(graph, video, tmp_path)
    finally:
        verb.unlink()
    assert solved.plan() == solved.shown == ["pick ball table", "toss ball"]
    assert places(solved.end) == {"(on ball shelf)"}


@pytest.mark.parametrize("seed", range(3))
def test_missed_steps_are_filled_in(graph, tmp_path, seed):
    observed = chores(seed, moves=5)
    video = store(graph, observed).video
    last = [one for one in observed.episodes if one.end_frame == observed.video.frames - 1]
    truth = {f"({'on' if one.relation == 'Sup' else 'in'} {one.object} {one.subject})" for one in last}
    steps = [row["id"] for row in graph.cypher("MATCH (step:Step) RETURN step.id AS id ORDER BY id")]
    random.Random(seed).shuffle(steps)
    assert len(steps) >= 6
    for lost in ([], steps[:1], steps[1:4], steps[4:-1]):
        graph.cypher("MATCH (step:Step) WHERE step.id IN $ids DETACH DELETE step", {"ids": lost}, write=True)
        solved = Solved.of(graph, video, tmp_path)
        assert places(solved.end) == truth
        assert 0 < len(solved.plan()) <= len(solved.shown)
    assert "not seen" in solved.notes[-1]


def random_nodes(rng):
    """Return the nodes of a video whose episodes and steps have nothing to do with each other."""
    things = [f"v/{name}" for name in "abcd"]
    nodes = [Node("Entity", id_, {"name": id_, "kind": "object"}, []) for id_ in things]
    for number in range(rng.randint(1, 12)):
        subject, target = rng.sample(things, 2)
        start, end = sorted(rng.choices(range(100), k=2))
        facts = {
            "relation": rng.choice(["Sup", "Sup", "Cont", "covers", "C"]),
            "confidence": rng.choice([0.6, 1]),
        }
        facts |= {"start_frame": start, "end_frame": end}
        nodes.append(
            Node("SpatialRelation", str(number), facts, [Relationship("HAS_OBJECT", target, {})], subject)
        )
    episodes = [node.id for node in nodes[len(things) :]]
    for index, frame in enumerate(sorted(rng.choices(range(95), k=rng.randint(1, 8)))):
        ends = {"ACTS_ON": rng.choice(things), rng.choice(["TARGET", "BY"]): rng.choice(things)}
        ends |= {link: rng.choice(episodes) for link in ("EVIDENCE", "REQUIRES", "ADDS", "DELETES")}
        verb = rng.choice(
            ["pick", "place", "put-in", "take-out", "pour", "push", "open", "close", "and", "pour-2"]
        )
        facts = {"index": index, "verb": verb, "confidence": 1, "start_s": 0, "end_s": 0}
        facts |= {"key_start_frame": frame, "key_end_frame": frame + 2, "end_frame": frame + 4}
        nodes.append(Node("Step", f"step:{index}", facts, [Relationship(*link, {}) for link in ends.items()]))
    return Node("Video", "v", {"name": "v", "frames": 100, "fps": 10}, []), nodes


def test_any_steps_give_a_task_that_the_demonstration_solves(tmp_path):
    for seed in range(300):
        video, nodes = random_nodes(random.Random(seed))
        files = pddl_files(video, nodes)
        for name, text in zip(("task.pddl", "task-domain.pddl", "task.plan"), files[:3], strict=True):
            (tmp_path / name).write_text(text)
        shown = Solved(tmp_path).shown
        assert len(shown) == files.inferred + sum(node.label == "Step" for node in nodes), seed


def test_a_task_is_refused_whole(graph, tmp_path):
    store(graph, activity([("table", "Sup", "cup", 0, 39)], "still"))
    store(graph, activity(STACK, "stack"))
    for videos, message in (([], "holds one video"), (["still"], "has no steps")):
        with pytest.raises(InputError, match=message):
            export(graph, tmp_path / "task.pddl", videos)
    (mine := tmp_path / "task-domain.pddl").write_text("(define (domain mine))")
    with pytest.raises(InputError, match=r"task-domain\.pddl exists"):
        export(graph, tmp_path / "task.pddl", ["stack"])
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "(define (domain mine))")
