"""The Cypher of prediction, in `cypher/`."""

from functools import partial

from affkg.kg.store import transaction

statement = partial(transaction.statement, package=__package__)
