"""RGB-D recordings of people handling things, as an affordance graph in Neo4j."""
