"""affkg inside a robot's graph, whose nodes have the same labels, ids and kinds of link."""

from affkg.kg.learn.job import learn
from affkg.kg.store.videos import store
from benchmarks.archive import generated
from benchmarks.fault_injection.bench import Command
from tests.kg.activities import PUT_IN, activity

TWINS = """MATCH (video:Affkg:Video {name: 'bin'})-->(toy {name: 'toy'})-[:AFFORDS]->(use {name: 'holdable'})
MATCH (toy)<-[:HAS_OBJECT]-(touch {relation: 'C'})
CREATE (v:Video)-[:HAS_ENTITY]->(e:Entity)-[:SAME_AS {confidence: 0.5}]->(toy), (v)-[:SHOWS]->(video),
  (o:Object {id: toy.id})-[:AFFORDS {source: 'predicted'}]->(use), (o)-[:CAUSED {n: 1}]->(touch),
  (e)-[:AFFORDS {source: 'observed'}]->(a:Affordance), (toy)-[:BELONGS_TO]->(o), (toy)-[:SAME_AS]->(e),
  (toy)-[:HAS_PICTURE]->(:Picture {id: 'picture:1'}), (:Graphlet {id: 'graphlet:1'})-[:ABOUT]->(toy),
  (:Shape {id: 'shape:1'}), (:Cluster {id: 'cluster:1'}), (:Model {id: 'model'}), (:Store {id: 'store'})
SET v = properties(video), e = properties(toy), a = properties(use)"""
THEIRS = "MATCH (n:!Affkg) RETURN elementId(n) AS at, labels(n), n ORDER BY at"
LINKS = """MATCH (n:!Affkg)-[link]-(other) RETURN elementId(n) AS at, link, startNode(link) = n, other.id
ORDER BY at, type(link), other.id, startNode(link) = n"""
COMMANDS = [
    "ingest again.json",
    "learn",
    "label toy duck --video bin --affords floats",
    "derive",
    "train",
    "report -o report.html",
    "export graph.ttl",
    "db backup graph.backup",
    "remove chores-0",
    "db restore graph.backup --replace",
]


def test_every_command_leaves_other_peoples_nodes_and_links_alone(graph, server, tmp_path):
    for seed in range(3):
        store(graph, generated(seed, moves=3))
    store(graph, activity(PUT_IN, "bin", digest="d"))
    learn(graph)
    activity(PUT_IN[1:], "bin", digest="d").save(tmp_path / "again.json")
    graph.cypher(TWINS, write=True)
    nodes, links = graph.cypher(THEIRS), graph.cypher(LINKS)
    assert len(nodes) == 10
    for words in COMMANDS:
        status, said = Command(server, tmp_path, words).end()
        assert status == 0, said
        assert (graph.cypher(THEIRS), graph.cypher(LINKS)) == (nodes, links), words
    assert Command(server, tmp_path, "remove bin").end()[0] == 0
    assert graph.cypher(THEIRS) == nodes


def test_a_link_to_what_a_new_analysis_lacks_is_reported(graph):
    store(graph, activity(PUT_IN, digest="d"))
    graph.cypher("MATCH (s:SpatialRelation {relation: 'Cont'}) CREATE (:Plan)-[:COPIES]->(s)", write=True)
    (lost,) = store(graph, activity(PUT_IN[:3], digest="d")).lost_names
    assert lost.startswith("the link COPIES of spatial:")
