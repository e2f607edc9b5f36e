"""The graph as tables, and the graphlets' embeddings as arrays."""

import csv
import json
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from affkg.cells import csv_cell
from affkg.errors import InputError
from affkg.kg.database.graph import Row
from affkg.kg.export.poses import POSE_COLUMNS, stored_poses
from affkg.kg.export.selection import Node, Selection, frame_timing
from affkg.kg.export.steps import STEP_LABELS, read_episodes, read_steps

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_ROWS_PER_CHUNK = 2**14
_PROVENANCE = ("started", "source", "task", "world_frame")
_VIDEO_ARRAYS = {
    "video_started": "started",
    "video_ids": "id",
    "video_sources": "source",
    "video_tasks": "task",
}
"""The arrays that have a row for each video, with the property that each holds."""
_STEP_EPISODES = {"preconditions": "REQUIRES", "adds": "ADDS", "deletes": "DELETES", "evidence": "EVIDENCE"}
"""The columns that list ids of the table `episodes`, with the link that each follows."""
_TIMES = ("start_frame", "end_frame", "start_s", "end_s")


def _videos(selection: Selection) -> Iterator[Row]:
    return (video.plain_properties for video, *_ in selection.by_video([]))


def _entities(selection: Selection) -> Iterator[Row]:
    for video, *entities in selection.by_video(["Entity"]):
        nodes = {entity.id: entity for entity in entities}
        for entity in entities:
            whole = entity.target("PART_OF")
            yield (
                _video_columns(video)
                | entity.properties
                | (_entity_columns("part_of", whole, nodes) if whole in nodes else {})
            )


def _affordances(selection: Selection) -> Iterator[Row]:
    for video, *entities in selection.by_video(["Entity", "Affordance"]):
        for entity in entities:
            row = _video_columns(video) | _entity_columns("object", entity.id, {entity.id: entity})
            row |= {key: entity.properties.get(key) for key in ("iri", "refers_to")}
            denied = {link.target for link in entity.links if link.type == "DOES_NOT_AFFORD"}
            for link in entity.links:
                if link.type in ("AFFORDS", "DOES_NOT_AFFORD"):
                    said = {"affordance": link.target.partition(":")[2], "affords": link.target not in denied}
                    yield row | said | link.properties


def _pairs(selection: Selection, label: str, first: str, second: str, link: str) -> Iterator[Row]:
    for video, *found in selection.by_video(["Entity", label, "Shape"]):
        nodes = {node.id: node for node in found}
        for node in sorted((n for n in found if n.label == label), key=lambda n: n.properties["start_frame"]):
            row = (
                _video_columns(video)
                | _entity_columns(first, node.owner, nodes)
                | _entity_columns(second, node.target(link), nodes)
            )
            yield row | node.properties | ({"shape": node.target("HAS_SHAPE")} if label == "Graphlet" else {})


def _episodes(selection: Selection) -> Iterator[Row]:
    return _pairs(selection, "SpatialRelation", "subject", "object", "HAS_OBJECT")


def _graphlets(selection: Selection) -> Iterator[Row]:
    return _pairs(selection, "Graphlet", "object", "partner", "PARTNER")


def _steps(selection: Selection) -> Iterator[Row]:
    for video, *found in selection.by_video(STEP_LABELS):
        nodes = {node.id: node for node in found}
        for step in read_steps(found, read_episodes(found)):
            row = _video_columns(video) | step.node.properties
            for role, entity in (("object", step.thing), ("target", step.target), ("by", step.hand)):
                row |= _entity_columns(role, entity, nodes)
            for column, link_type in _STEP_EPISODES.items():
                row[column] = [link.target for link in step.node.links if link.type == link_type]
            yield row


def _grips(selection: Selection) -> Iterator[Row]:
    return _pairs(selection, "Grip", "object", "by", "BY")


def _paths(selection: Selection) -> Iterator[Row]:
    """Yield the rows of each entity's path, and of the camera's with no entity."""
    for video, *found in selection.by_video(["Entity", "Path"]):
        nodes, seconds = {node.id: node for node in found}, frame_timing(video.properties).seconds
        for path in sorted((node for node in found if node.label == "Path"), key=lambda node: node.owner):
            columns = _video_columns(video) | _entity_columns(
                "entity", path.owner if path.owner in nodes else None, nodes
            )
            yield from (columns | pose | {"time_s": seconds(pose["frame"])} for pose in stored_poses(path))


def _corrections(selection: Selection) -> Iterator[Row]:
    for video, *corrections in selection.by_video(["Correction"]):
        for node in sorted(corrections, key=lambda node: node.properties["index"]):
            yield _video_columns(video) | node.properties


TABLES: dict[str, tuple[Callable[[Selection], Iterator[Row]], tuple[str, ...]]] = {
    "affordances": (_affordances, ("video", "object", "affordance", "affords", "source", "confidence")),
    "entities": (_entities, ("video", "name", "kind", "iri", "id")),
    "episodes": (_episodes, ("video", "subject", "relation", "object", "calculus", *_TIMES, "id")),
    "graphlets": (_graphlets, ("video", "object", "partner", *_TIMES, "cluster", "id")),
    "videos": (_videos, ("name", "frames", "fps", "id")),
    "steps": (_steps, ("video", "index", "verb", "object", "target", "by", *_TIMES, "confidence", "id")),
    "paths": (_paths, ("video", "entity", "frame", "time_s", *POSE_COLUMNS)),
    "grips": (_grips, ("video", "object", "by", "time_s", "side", "point", "approach", "id")),
    "corrections": (_corrections, ("video", "index", "kind", "summary", "state", "made", "id")),
}
"""Each table's rows, and its first columns. Whatever other properties its rows have follow them."""


def write_csv(selection: Selection, path: Path, table: str) -> None:
    """Write one of `TABLES`."""
    rows, first = TABLES[table]
    others: set[str] = set()
    with TemporaryFile("w+", encoding="utf-8", dir=path.parent) as spool:  # the columns are known last
        for row in rows(selection):
            others.update(row)
            spool.write(json.dumps(row, default=str) + "\n")
        spool.seek(0)
        columns = [*first, *sorted(others.difference(first))]
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(map(csv_cell, columns))
            writer.writerows(map(csv_cell, map(json.loads(line).get, columns)) for line in spool)


class Embeddings:
    """The graphlets' embeddings, in the order of the table `graphlets`. Equal ones are held once."""

    def __init__(self, selection: Selection) -> None:
        import numpy as np

        columns = {"ids": "id", "videos": "video_id", "objects": "object_id", "partners": "partner_id"}
        columns |= {"clusters": "cluster", "shapes": "shape"}
        values: dict[str, list[str]] = {name: [] for name in columns}
        for row in _graphlets(selection):
            for name, key in columns.items():
                values[name].append(row.get(key, ""))
        shapes = {node.id: node.properties.get("embedding") for node in selection.shared_nodes()}
        if not (known := [vector for vector in shapes.values() if vector]):
            raise InputError("These videos have no embeddings yet. Run `affkg learn` first.")
        places = {shape: place for place, shape in enumerate(shapes)}
        self._vectors = np.array(
            [vector or [np.nan] * len(known[0]) for vector in shapes.values()], np.float32
        )
        self._rows = np.array([places[shape] for shape in values["shapes"]])
        self._columns = {
            name: [video[key] or "" for video in selection.videos] for name, key in _VIDEO_ARRAYS.items()
        } | values

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """Return `embeddings`, (graphlets, 128), the ids that go with its rows, and `_VIDEO_ARRAYS`."""
        import numpy as np

        return {"embeddings": self._vectors[self._rows]} | {k: np.array(v) for k, v in self._columns.items()}

    def write(self, path: Path) -> None:
        """Write all `arrays` to an .npz file, or the embeddings alone to an .npy file."""
        import numpy as np

        if path.suffix.lower() == ".npy":
            with path.open("wb") as file:
                self._write_matrix(file)
            return
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, column in self._columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.array(column))
            with archive.open("embeddings.npy", "w", force_zip64=True) as member:
                self._write_matrix(member)

    def _write_matrix(self, file: IO[bytes]) -> None:
        from numpy.lib.format import write_array_header_1_0

        shape = (len(self._rows), self._vectors.shape[1])
        write_array_header_1_0(
            file, {"descr": self._vectors.dtype.str, "fortran_order": False, "shape": shape}
        )
        for start in range(0, len(self._rows), _ROWS_PER_CHUNK):
            file.write(self._vectors[self._rows[start : start + _ROWS_PER_CHUNK]].tobytes())


def _video_columns(video: Node) -> Row:
    """Return the columns that say which video a row is of."""
    known = {f"video_{key}": video.properties[key] for key in _PROVENANCE if key in video.properties}
    return {"video": video.properties["name"], "video_id": video.id} | known


def _entity_columns(role: str, entity: str | None, nodes: dict[str, Node]) -> Row:
    properties = nodes[entity].properties if entity else {}
    category = {f"{role}_category": properties["category"]} if "category" in properties else {}
    return {role: properties.get("name"), f"{role}_id": entity} | category
