"""Three videos whose answers can be worked out by eye. One mug is in all three, under three names."""

import pytest

from affkg.activity import Activity
from affkg.kg.learn.job import learn
from affkg.kg.store.graph import connect
from affkg.kg.store.videos import store
from tests.kg.activities import document

VIDEOS = {
    "morning": [
        ("table", "Sup", "bowl", 0, 59),
        ("table", "Sup", "mug", 0, 59),
        ("table", "Sup", "apple", 0, 14),
        ("hand", "C", "apple", 10, 34),
        ("bowl", "Cont", "apple", 30, 59),
        ("bowl", "Adj", "mug", 0, 59),
    ],
    "evening": [
        ("table", "Sup", "tray", 0, 59),
        ("table", "Sup", "box", 0, 59),
        ("table", "Sup", "key", 0, 14),
        ("hand-2", "C", "key", 10, 34),
        ("box", "Cont", "key", 30, 59),
        ("table", "Sup", "cup", 0, 19),
        ("hand-1", "C", "cup", 15, 45),
        ("tray", "Sup", "cup", 40, 59),
    ],
    "night": [
        ("shelf", "Sup", "object-1", 0, 59),
        ("shelf", "Sup", "vase", 0, 59),
        ("object-1", "Cont", "pen", 20, 59),
    ],
}
DETAILS = {
    "apple": {"size": [0.07, 0.07, 0.07], "track": [[n, n, 20, n + 10, 30] for n in range(0, 33, 4)]},
    "bowl": {"size": [0.2, 0.2, 0.06], "opening": [0.18, 0.18]},
    "mug": {"size": [0.09, 0.08, 0.1], "opening": [0.06, 0.06]},
    "object-1": {"size": [0.09, 0.08, 0.1], "opening": [0.061, 0.06]},
    "box": {"size": [0.32, 0.12, 0.2], "opening": [0.3, 0.1]},
    "vase": {"size": [0.12, 0.04, 0.3], "opening": [0.1, 0.03]},
    "pen": {"size": [0.14, 0.01, 0.01]},
}
LINKS = """
MATCH (mug:Entity {name: 'mug'}), (cup:Entity {name: 'cup'}), (third:Entity {name: 'object-1'}),
      (vase:Entity {name: 'vase'}), (tray:Entity {name: 'tray'}), (key:Entity {name: 'key'}),
      (contain:Affordance {name: 'can-contain'}), (hold:Affordance {name: 'holdable'})
CREATE (third)-[:SAME_AS {confidence: 0.9}]->(cup)-[:SAME_AS {confidence: 0.8}]->(mug),
       (vase)-[:AFFORDS {source: 'predicted', confidence: 0.7}]->(contain),
       (tray)-[:AFFORDS {source: 'user', confidence: 1.0}]->(hold),
       (tray)-[:AFFORDS {source: 'user', confidence: 1.0}]->
         (:Affkg:Affordance {id: 'affordance:washable', name: 'washable'}),
       (key)-[:DOES_NOT_AFFORD {source: 'user'}]->(hold),
       // Someone else's nodes, which no answer may show.
       (mug)-[:SAME_AS]->(theirs:Entity {id: 7, name: 'mug', kind: 'thing'}),
       (hold)<-[:AFFORDS {source: 'theirs'}]-(:Entity {id: 8})-[:AFFORDS {source: 'theirs'}]->(contain),
       (theirs)<-[:HAS_ENTITY]-(:Video {name: 'morning'})-[:HAS_ENTITY]->(mug)
"""


def furnish(graph):
    """Store the videos in an empty graph, learn, and add predicted and stated facts."""
    for name, episodes in VIDEOS.items():
        content = document(episodes, name, 60)
        for entity in content["entities"]:
            entity |= DETAILS.get(entity["id"], {})
        for episode in content["episodes"]:
            if episode["relation"] == "C":
                episode["grip"] = {"frame": episode["start_frame"], "point": [0.5, 0.0, 0.03]}
        store(graph, Activity.model_validate(content))
    learn(graph)
    graph.cypher(LINKS, write=True)


@pytest.fixture(scope="module")
def household(server, workspace):
    """A connection to the furnished graph, for a module whose tests only read."""
    with connect(workspace) as graph:
        graph.cypher("MATCH (n) DETACH DELETE n", write=True)
        furnish(graph)
        yield graph
