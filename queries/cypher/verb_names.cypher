MATCH (step:Affkg)
USING INDEX step:Affkg(verb)
WHERE step.verb IS NOT NULL
RETURN DISTINCT step.verb AS name
