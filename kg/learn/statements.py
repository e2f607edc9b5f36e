"""The Cypher of learning, in `cypher/`."""

from functools import partial

from affkg.kg.database import transaction

statement = partial(transaction.statement, package=__package__)
