"""Shell completion of what the catalogue declares. It reads files only, and never waits for the database."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

import affkg


class Commands(TyperGroup):
    """The group of all commands."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """While completing, take words as they are: to check them would double the wait after a Tab."""
        commands: list[Any] = [self] if ctx.resilient_parsing else []
        for command in commands:
            commands += getattr(command, "commands", {}).values()
            for parameter in command.get_params(ctx):
                parameter.process_value = lambda ctx, value: value
        return super().parse_args(ctx, args)


class QueryCommand(TyperCommand):
    """A command whose options depend on its first argument."""

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        """Offer the query's options before the command's."""
        words = next(parameter for parameter in self.params if parameter.name == "words")
        return [*words.shell_complete(ctx, incomplete), *super().shell_complete(ctx, incomplete)]


def complete_affordance() -> list[str]:
    """Return the affordances that have a pattern."""
    return affkg.KnowledgeBase().affordance_names()


def complete_words(context: typer.Context) -> list[tuple[str, str]]:
    """Return what can follow the words typed after `affkg query`, each with its meaning."""
    known = affkg.KnowledgeBase().queries()
    # bash makes a word of the = in --name=value
    name, *words = [word for word in context.params.get("words") or () if word != "="] or [""]
    if name not in known:
        return [] if name else [(query.name, query.title) for query in known.values()]
    options = {f"--{parameter.name}": parameter for parameter in known[name].parameters}
    if words and (last := options.get(words[-1])) and last.type != "boolean":
        choices = complete_affordance() if last.type == "affordance" else last.choices
        return [(choice, "") for choice in choices]
    given = {word.partition("=")[0] for word in words}
    return [(option, parameter.help) for option, parameter in options.items() if option not in given]
