import random
import re
from dataclasses import replace

import numpy as np
import pytest

from affkg.errors import InputError
from affkg.kg.learn import hierarchy as module
from affkg.kg.learn.graph2vec import Graph2Vec
from affkg.kg.learn.hierarchy import flat_clusters, hierarchy
from affkg.kg.learn.job import Learned, learn, recut
from affkg.kg.learn.model import train
from affkg.kg.learn.options import PRESETS, LearnOptions
from affkg.kg.shapes import Shape
from affkg.kg.store.rows import layers
from affkg.kg.store.videos import remove, store
from tests.kg.activities import PUT_IN, WRONG_SIZES, activity, chores, snapshot


def test_with_no_video_it_says_what_to_do(graph):
    with pytest.raises(InputError, match="Run `affkg ingest`"):
        learn(graph)


def test_the_papers_preset_refuses_more_shapes_than_it_has_memory_for(graph, monkeypatch):
    monkeypatch.setitem(PRESETS, "paper", replace(PRESETS["paper"], most_shapes=3))
    store(graph, activity(PUT_IN))
    before = snapshot(graph)
    with pytest.raises(InputError, match=r"takes 3 distinct shapes.*Use the default"):
        learn(graph, LearnOptions(preset="paper"))
    assert snapshot(graph) == before


def test_a_model_of_an_earlier_format_counts_as_none_until_learning_replaces_it(graph):
    store(graph, activity(PUT_IN))
    learn(graph)
    graph.cypher("MATCH (model:Model) SET model.format = 1", write=True)
    assert not store(graph, chores(0)).placed
    with pytest.raises(InputError, match="Run `affkg learn`"):
        recut(graph)
    learn(graph)
    assert store(graph, chores(1)).placed
    assert graph.cypher(WRONG_SIZES) == []


def test_one_shape_is_one_cluster(graph):
    store(graph, activity([("hand", "C", "toy", 0, 39)]))
    assert learn(graph) == Learned(graphlets=1, shapes=1, clusters=1, cut=0.45)


def test_one_video_gives_each_graphlet_an_embedding_and_a_cluster_in_one_tree(graph):
    store(graph, activity(PUT_IN))
    learn(graph)
    assert graph.cypher(
        "MATCH (s:Shape)<-[:HAS_SHAPE]-(g:Graphlet)-[:IN_CLUSTER]->(c)-[:PART_OF*0..]->(root:Cluster) "
        "WHERE NOT (root)-[:PART_OF]->() AND size(g.embedding) = 128 AND g.embedding = s.embedding "
        "AND g.cluster = c.id RETURN count(g) AS graphlets, count(DISTINCT root) AS roots"
    ) == [{"graphlets": 7, "roots": 1}]


def test_clusters_do_not_mix_uses_and_take_their_names(graph):
    for seed in range(10):
        store(graph, chores(seed))
    learned = learn(graph)
    assert learned.clusters <= 7 < learned.shapes / 5
    rows = graph.cypher(
        "MATCH (g:Graphlet)-[:IN_CLUSTER]->(c) RETURN DISTINCT c.name AS name, g.affordances AS shown"
    )
    assert all(row["shown"] in ([row["name"]], []) for row in rows)
    assert {row["name"] for row in rows} == {
        "can-contain",
        "containable",
        "can-support",
        "supportable",
        "holdable",
    }
    assert learn(graph, LearnOptions(cut=2)).clusters == 1
    assert graph.cypher("MATCH (c:Cluster) RETURN c.name AS name") == [{"name": None}]


def test_a_use_with_no_named_affordance_stays_unnamed(graph):
    store(graph, activity([*PUT_IN, ("head", "C", "cup", 5, 9)]))
    learn(graph)
    assert graph.cypher("MATCH (c:Cluster {leaf: true}) WHERE c.name IS NULL RETURN c.summary AS what") == [
        {"what": "A head touches it."}
    ]


def test_the_same_data_gives_the_same_result_in_any_order_and_process(graph, affkg):
    for seed in (1, 2):
        store(graph, chores(seed))
    learn(graph)
    expected = snapshot(graph)
    remove(graph, "chores-1")
    assert graph.cypher(WRONG_SIZES) == []
    learn(graph, LearnOptions(seed=5))
    store(graph, chores(1))
    affkg("learn", PYTHONHASHSEED=123)
    assert snapshot(graph) == expected
    assert graph.cypher(WRONG_SIZES) == []


def test_the_papers_preset_splits_uses_by_shape(graph):
    store(graph, chores(0))
    learned = learn(graph, LearnOptions(preset="paper"))
    assert (learned.cut, learned.clusters) == (0.02, learned.shapes)
    assert recut(graph, "bic").clusters <= learned.shapes / 2
    assert recut(graph).cut == 0.02


@pytest.mark.parametrize("seed", range(3))
def test_regrips_and_flickers_do_not_change_the_cluster(seed):
    rng = random.Random(seed)
    found = set()
    for _ in range(40):
        grips, flickers = (sorted(rng.sample(range(0, 20, 2), 2 * rng.randint(1, 3))) for _ in range(2))
        episodes = [("hand", "C", "toy", *grips[at : at + 2]) for at in range(0, len(grips), 2)]
        episodes += [("bin", "Cont", "toy", *flickers[at : at + 2]) for at in range(0, len(flickers), 2)]
        episodes += [("bin", "Adj", "toy", 19, 25)] * rng.randint(0, 1)
        found |= {Shape.parse(row["structure"]) for row in layers(activity(episodes), "video").shapes}
    shapes = sorted(found, key=lambda shape: shape.structure)
    tree, _ = hierarchy(
        train(shapes, [1] * len(shapes), seed=seed).vectors, [1] * len(shapes), PRESETS["default"].cut
    )
    assert len(shapes) > 50
    facts = [
        frozenset(
            one[3:]
            for strand in shape.strands
            if strand.is_partner
            for one in strand.relations
            if not one.is_gap
        )
        for shape in shapes
    ]
    pairs = set(zip(facts, flat_clusters(tree), strict=True))
    assert len(pairs) == len(set(facts)) == 5  # Shapes with the same relations share a cluster.
    uses = {(fact, cluster) for known, cluster in pairs for fact in known if fact[0] != "Adj"}
    assert len(uses) == len({cluster for _, cluster in pairs})  # No cluster has two uses.


def test_every_word_of_a_long_document_is_trained():
    """Half of each document's vocabulary comes only after gensim's limit of 10,000 words."""
    early, late = np.arange(800).reshape(2, 4, 100)
    documents = np.hstack([np.tile(early, 100), np.tile(late, 20)])
    network = Graph2Vec.train(list(documents), epochs=1)
    likeness = network.embed(list(early)) @ network.embed(list(late)).T
    assert likeness.diagonal().min() > likeness[~np.eye(4, dtype=bool)].max() + 0.2


def test_training_reports_each_epoch():
    reports = []
    Graph2Vec.train([np.arange(5)], epochs=120, progress=lambda *report: reports.append(report))
    assert reports == [("Training graph2vec", done, 120) for done in range(121)]


def test_only_training_loads_gensim_and_it_prints_nothing(graph, affkg, tmp_path):
    def loads_gensim(*arguments):
        log = affkg(*arguments, PYTHONPROFILEIMPORTTIME=1).stderr
        return "gensim" in {line.rpartition("|")[2].strip() for line in log.splitlines()}

    store(graph, chores(1))
    activity(PUT_IN).save(tmp_path / "bin.json")
    assert loads_gensim("learn")
    assert not loads_gensim("ingest", tmp_path / "bin.json")
    assert not loads_gensim("learn", "--no-train")
    assert not loads_gensim("query", "clusters")
    # A slow machine also shows its progress.
    assert not [line for line in affkg("learn").stderr.splitlines() if not re.match(r"[\w ]+: \d+/\d+", line)]


@pytest.mark.parametrize("moment", [("Training graph2vec", 3), ("Storing shapes", 0)])
def test_an_interruption_keeps_the_last_run(graph, moment):
    def interrupt(task, done, total):
        if (task, done) == moment:
            raise KeyboardInterrupt

    store(graph, chores(1))
    learn(graph)
    before = snapshot(graph)
    with pytest.raises(KeyboardInterrupt):
        learn(graph, LearnOptions(cut=0.01), interrupt)
    assert snapshot(graph) == before


@pytest.mark.parametrize("largest_tree", [5000, 30])
@pytest.mark.parametrize("cut", [0.25, "silhouette", "bic", "aic"])
def test_the_hierarchy_recovers_planted_groups(monkeypatch, largest_tree, cut):
    monkeypatch.setattr(module, "LARGEST_TREE", largest_tree)
    rng = np.random.default_rng(0)
    groups = np.arange(100) % 4
    vectors = rng.normal(size=(4, 128))[groups] + rng.normal(scale=0.2, size=(100, 128))
    tree, _ = hierarchy(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), [1] * 100, cut)
    assert sorted(branch.members for branch in tree[:4]) == [list(range(n, 100, 4)) for n in range(4)]
    assert sorted(part for branch in tree for part in branch.children) == list(range(6))
