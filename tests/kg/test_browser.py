from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, activity
from tests.kg.browser import THREE_LAYERS, draw


def test_browser_logs_in_and_draws_the_three_layers_without_calling_out(graph, server, tmp_path):
    store(graph, activity(PUT_IN))
    (stored,) = graph.cypher("MATCH (n:Entity|SpatialRelation|TemporalRelation) RETURN count(n) AS nodes")
    assert draw(server, THREE_LAYERS, tmp_path / "browser.png") == (stored["nodes"], {"127.0.0.1"})
