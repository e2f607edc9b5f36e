"""Sharing a group of flags between commands."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., Any]


def with_options(name: str, builder: Command) -> Callable[[Command], Command]:
    """Give a command the flags in `builder`'s signature, and pass it what they build as keyword `name`."""
    flags = inspect.signature(builder, eval_str=True).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> Any:
            built = builder(**{flag: values.pop(flag) for flag in flags})
            return command(**values, **{name: built})

        declared = [
            p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != name
        ]
        parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in (*declared, *flags.values())]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate
