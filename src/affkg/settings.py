"""Where affkg keeps things."""

import os
from pathlib import Path

import platformdirs


def workspace() -> Path:
    """Return the folder of the user's own data: `AFFKG_HOME`, else the platform's data folder."""
    return Path(os.environ.get("AFFKG_HOME") or platformdirs.user_data_dir("affkg")).expanduser().absolute()


def cache() -> Path:
    """Return the folder of downloads, which workspaces share: `AFFKG_CACHE`, else the platform's."""
    return Path(os.environ.get("AFFKG_CACHE") or platformdirs.user_cache_dir("affkg")).expanduser().absolute()


def external_uri() -> str | None:
    """Return the address of the user's own Neo4j, if `NEO4J_URI` names one."""
    return os.environ.get("NEO4J_URI") or None
