"""The page's frame, style and scripts, which the report and `affkg serve` share."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files

import jinja2

_SCRIPTS = ("page", "library", "videos", "timeline", "objects", "plots", "clusters", "main")


def asset(name: str) -> str:
    """Return the text of one of this package's files."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def page_html(scripts: Sequence[str], style: str = "", *, served: bool, **data: object) -> Iterator[str]:
    """Yield the page in pieces, with `scripts` and `style` after the shared ones.

    Only a `served` page may ask its own server for more. A report's `data` is its `sections` and `learned`.
    """
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": str}
    script = "\n".join([*(asset(f"{name}.js") for name in _SCRIPTS), *scripts])
    return environment.from_string(asset("report.html")).generate(
        style=asset("report.css") + style, script=script, csp_hash=_csp_hash, served=served, **data
    )


def _csp_hash(code: str) -> str:
    """Return the source by which the content security policy allows this code and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
