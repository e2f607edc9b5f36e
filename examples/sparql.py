"""Give an object the robot's IRI, export, and ask in SOMA's terms. Run ask.py first."""

import rdflib

import affkg

CONTAINERS = """
PREFIX soma: <http://www.ease-crc.org/ont/SOMA.owl#>
PREFIX dul: <http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#>
SELECT ?iri ?confidence ?seen WHERE {
  ?object soma:hasDisposition ?disposition; owl:sameAs ?iri.
  ?disposition a soma:Containment; affkg:confidence ?confidence;
               affkg:evidence/dul:hasTimeInterval/soma:hasIntervalBegin ?seen.
}"""

with affkg.connect() as kb:
    kb.label("bin", video="put-in", iri="http://example.org/kitchen#Bin_1")
    exported = kb.export("affkg-kitchen.owl", videos=["put-in"])

for row in rdflib.Graph().parse(exported.path).query(CONTAINERS):
    print(*row)
