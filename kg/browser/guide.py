"""Neo4j Browser's style, and the catalogue as a guide and as favourites."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

from affkg.calculi import CALCULI
from affkg.files import atomic_write
from affkg.kg.server import web
from affkg.queries.catalogue import Query, built_in_queries, find_query, queries, user_queries

_HERE = Path(__file__).parent
_VIDEO = "COLLECT {{ MATCH (v:Affkg:Video) RETURN v.name SKIP {} LIMIT 1 }}[0]"
# Examples are looked up after the login, so that no name from the graph stands in a file.
_EXAMPLES = {
    "object": "COLLECT { MATCH (e:Affkg:Entity {kind: 'object'})-[:AFFORDS]->() RETURN e.id LIMIT 1 }[0]",
    "cluster": "COLLECT { MATCH (c:Affkg:Cluster {leaf: true}) RETURN c.id LIMIT 1 }[0]",
    "affordance": "'can-contain'",
    "text": "''",
    "boolean": "false",
    "count": "10",
}


class _Page(NamedTuple):
    """A query, as Browser needs it."""

    query: Query
    setting: str
    """The command that gives its parameters their defaults or examples; empty if it has none."""


def write_guide(home: Path) -> None:
    """Write the script and the guide. The server gives them to anyone, so they hold nothing of the user's."""
    import jinja2

    pages = _pages(built_in_queries())
    prepared = {
        "style": _rules((_HERE / "browser.grass").read_text(encoding="utf-8")),
        "opening": _opening_query(),
        "favourites": _favourites(pages),
    }
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
    for template, name in (("browser.js", web.SCRIPT), ("browser.html", web.GUIDE)):
        with atomic_write(home / web.FOLDER / name) as draft:
            text = templates.get_template(template).render(prepared=prepared, pages=pages, codes=_codes())
            draft.write_text(text, encoding="utf-8")


def _codes() -> dict[str, str]:
    """Return the words for each relation whose name is an abbreviation."""
    verbs = (verb for calculus in CALCULI.values() for verb in calculus.verbs.items())
    return {relation: words for relation, words in verbs if not relation.islower()}


def user_favourites(workspace: Path) -> list[str]:
    """Return the favourites for the user's own queries."""
    return _favourites(_pages(user_queries(workspace).good))


def write_import_files(workspace: Path) -> list[Path]:
    """Write the style and the favourites as files that can be dropped on any Neo4j Browser."""
    folder = workspace / "browser"
    style, favourites = folder / "affkg.grass", folder / "affkg-favourites.zip"
    with atomic_write(style) as draft:
        shutil.copyfile(_HERE / "browser.grass", draft)
    with atomic_write(favourites) as draft, zipfile.ZipFile(draft, "w") as archive:
        for place, text in enumerate(_favourites(_pages(queries(workspace)))):
            archive.writestr(f"affkg/{place:03}.cypher", text)
    return [style, favourites]


def _opening_query() -> str:
    """Return the query that draws the three layers, with no parameters left to set."""
    layers = find_query("layers")
    values = examples(layers)
    body = (
        re.sub(r"(?m)^(//.*|CYPHER 5)\n", "", layers.cypher)
        .replace("$video", "name")
        .replace("$limit", values["limit"])
    )
    title = f"// One video's first {values['limit']} episodes, in three layers"
    return f"{title}\nCYPHER 5\nWITH {values['video']} AS name\n{body}"


def _pages(catalogue: dict[str, Query]) -> list[_Page]:
    pages = []
    for query in catalogue.values():
        # This form has the server work out the values. A plain map would turn whole numbers into floats.
        values = examples(query)
        lines = ",\n".join(f"  {value} AS {name}" for name, value in values.items())
        pages.append(_Page(query, lines and f":param [{{{', '.join(values)}}}] => {{ RETURN\n{lines}\n}}"))
    return pages


def examples(query: Query) -> dict[str, str]:
    """Return, in Cypher, each parameter's default, or else an example."""
    values, videos = {}, 0
    for parameter in query.parameters:
        if not parameter.required:
            values[parameter.name] = json.dumps(parameter.default, ensure_ascii=False)
        elif parameter.type == "video":
            values[parameter.name], videos = _VIDEO.format(videos), videos + 1
        else:
            values[parameter.name] = _EXAMPLES.get(parameter.type) or json.dumps(
                next(iter(parameter.choices), 0)
            )
    return values


def _favourites(pages: list[_Page]) -> list[str]:
    """The first line names a favourite. Browser shows no rows for two statements, so each has its own."""
    texts = []
    for query, setting in pages:
        if setting:
            texts.append(f"// {query.name} 1: set the parameters\n{setting}")
        texts.append(f"// {query.name}{' 2' if setting else ''}: {query.title}\n{query.cypher}")
    return texts


def _rules(grass: str) -> list[tuple[str, dict[str, str]]]:
    return [
        (selector, {key: value.strip('"') for key, value in re.findall(r"([\w-]+): ([^;]+);", rule)})
        for selector, rule in re.findall(r"(?m)^(\S+) \{(.*)\}$", grass)
    ]
