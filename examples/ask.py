"""Store, learn, label and ask. Usage: python examples/ask.py examples/put-in.json"""

import sys

import affkg

with affkg.connect() as kb:
    for outcome in kb.ingest(*sys.argv[1:]):
        print(outcome.path, outcome.verdict)
    print(kb.learn())

    for row in kb.query("objects", affordance="can-contain"):
        print(row["object"], "held something in", row["video"], "at", row["start_s"], "s")
        print(kb.cypher("MATCH (e:Affkg:Entity {id: $id}) RETURN e.size AS size", id=row["id"]))
