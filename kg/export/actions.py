"""Steps as SOMA actions, each of which executes a task whose roles its entities play."""

from collections.abc import Iterator, Mapping

from affkg.kg.export import terms
from affkg.kg.export.intervals import interval_name
from affkg.kg.export.rdf import Facts, Resource, Term, individual, is_a
from affkg.kg.export.selection import Node
from affkg.kg.export.steps import ObservedStep


def action(step: ObservedStep, entities: Mapping[str, Node]) -> tuple[Facts, list[Resource]]:
    """Return what SOMA and DUL say of a step, and the resources of its task and roles."""
    kind = terms.TASKS.get(step.verb, terms.OTHER_TASK)
    person = entities[step.hand].target("BELONGS_TO") if step.hand else None
    players = [(kind.thing, step.thing), (kind.target, step.target), ("soma:AgentRole", person)]
    if step.verb == "pick":
        players += [("soma:Origin", origin) for origin in sorted(set(_supports(step)))]
    roles = [(role, entity) for role, entity in players if entity]
    digest = step.node.id.partition(":")[2]
    task = Term(f"kb:Task_{digest}")
    facts: Facts = [("dul:executesTask", task), ("dul:hasTimeInterval", interval_name(step.node.id))]
    participants = dict.fromkeys([*(entity for _, entity in roles), step.hand])
    facts += [("dul:hasParticipant", individual(one)) for one in participants if one]
    facts += [("soma:involvesEffector", individual(step.hand))] if step.hand else []
    facts += [("soma:isPerformedBy", individual(person))] if person else []
    names = [Term(f"kb:Role_{digest}_{place}") for place in range(len(roles))]
    others: list[Resource] = [
        (task, [*is_a(kind.type), ("rdfs:label", step.verb), *(("dul:isTaskOf", name) for name in names)])
    ]
    for name, (role, entity) in zip(names, roles, strict=True):
        others.append((name, [*is_a(role), ("dul:hasTask", task), ("dul:classifies", individual(entity))]))
    return facts, others


def _supports(step: ObservedStep) -> Iterator[str]:
    episodes = step.evidence + step.deletes
    return (one.subject for one in episodes if one.relation == "Sup" and one.object == step.thing)
