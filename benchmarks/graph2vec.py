"""Our graph2vec on the graph classification sets of Narayanan et al.

    python -m benchmarks.graph2vec ../shared/data/graphs/benchmarks.tar.gz

Embeddings are learned with no labels. An SVM is then scored on ten random splits of 90% to 10%. Its C
and the Weisfeiler-Lehman depth are chosen inside each 90%.
"""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.svm import SVC

from affkg.cli.output import print_rows
from affkg.kg.learn.documents import LabelledGraph, rooted_subgraphs
from affkg.kg.learn.graph2vec import Graph2Vec
from affkg.kg.learn.inference import Vectors
from benchmarks.tars import members

PUBLISHED = {"mutag": "83.2 ± 9.3", "ptc": "60.2 ± 6.9", "proteins": "73.3 ± 2.1"}
DEPTHS = (1, 2, 3)
EPOCHS = 50


def read(archive: Path) -> tuple[dict[tuple[str, str], LabelledGraph], dict[str, dict[str, str]]]:
    """Return the graphs by set and file name, and each set's classes by file name."""
    graphs, classes = {}, {}
    patterns = [name + ending for name in PUBLISHED for ending in (".Labels", "/*.gexf")]
    for path, file in members(archive, *patterns):
        if path.suffix == ".Labels":
            classes[path.stem] = dict(line.split() for line in file.read().decode().splitlines())
        else:
            source = nx.convert_node_labels_to_integers(nx.read_gexf(file))
            graphs[path.parent.name, path.name] = LabelledGraph(
                [str(source.nodes[node].get("Label")) for node in source],
                [[("-", other) for other in source[node]] for node in source],
            )
    return graphs, classes


def embed(graphs: list[LabelledGraph], depth: int) -> Vectors:
    documents = [np.array(rooted_subgraphs(graph, depth), np.int64) for graph in graphs]
    return Graph2Vec.train(documents, epochs=EPOCHS).embed(documents)


def accuracy(graphs: list[LabelledGraph], names: list[str]) -> str:
    classes, embeddings = np.array(names), [embed(graphs, depth) for depth in DEPTHS]
    scores = []
    for train, test in StratifiedShuffleSplit(10, test_size=0.1, random_state=0).split(classes, classes):
        fitted = [
            (GridSearchCV(SVC(), {"C": [0.1, 1, 10, 100]}, cv=3).fit(vectors[train], classes[train]), vectors)
            for vectors in embeddings
        ]
        svm, vectors = max(fitted, key=lambda pair: pair[0].best_score_)
        scores.append(100 * svm.score(vectors[test], classes[test]))
    return f"{np.mean(scores):.1f} ± {np.std(scores):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.graph2vec", description=__doc__)
    parser.add_argument("archive", type=Path, help="the GEXF files of MLDroid/graph2vec_tf, as a tar file")
    graphs, classes = read(parser.parse_args().archive)
    rows = []
    for name, published in PUBLISHED.items():
        ours = accuracy([graphs[name, file] for file in classes[name]], list(classes[name].values()))
        rows.append({"set": name.upper(), "graphs": len(classes[name]), "ours": ours, "published": published})
    print_rows(rows)


if __name__ == "__main__":
    main()
