"""Loading the library of a format that affkg does not install by default."""

from importlib import import_module
from types import ModuleType

from affkg.errors import RecordingError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module, or raise a `RecordingError` that names the extra which installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise RecordingError(
            f"Reading it needs {module.partition('.')[0]}. Run `pip install 'affkg[{extra}]'`."
        ) from error
