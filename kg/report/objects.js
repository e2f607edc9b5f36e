// An object: its picture, its attributes, and its affordances by where each comes from.

const SOURCES = { observed: "Observed", predicted: "Predicted", user: "Stated by you", denied: "Ruled out by you" };
const HEADLINE = ["colour", "material", "shape", "part", "orientation"];

// Its claims to affordances, less those that the user has ruled out.
function affordancesOf(entity) {
  const denied = entity.affordances.filter((claim) => claim.source === "denied").map((claim) => claim.name);
  return entity.affordances.filter((claim) => !denied.includes(claim.name));
}

function objectCard(entity, whole = false) {
  const centimetres = (sides) => `${sides.map((side) => +(100 * side).toFixed(side < 0.1 ? 1 : 0)).join(" × ")} cm`;
  const traits = entity.attributes.filter(([name]) => HEADLINE.includes(name)).map(([, value]) => [value].flat().join(", "));
  const parent = entity.video.entities[entity.whole];
  const steps = entity.video.steps.filter((step) => step.thing === entity || step.target === entity);
  return html("article.card.thing",
    html("div.top", thumbnail(entity), html("div",
      html("h2", objectLink(entity)),
      html("p.quiet", entity.title !== entity.name && `${entity.name} `, "in ", videoLink(entity.video)),
      entity.category && html("p.category", `recognised as ${entity.category}`,
        entity.category_confidence < 1 && html("small", percent(entity.category_confidence))),
      parent && html("p", "part of ", objectLink(parent)),
      html("p", [entity.convexity, ...traits].filter(Boolean).join(" · ")),
      entity.size && html("p", { title: "length × width × height" }, centimetres(entity.size)),
      entity.opening && html("p", `opening ${centimetres(entity.opening)}`))),
    host.objectTools(entity, whole),
    steps.length > 0 && html("section", html("h3", "Steps"), paginated(html("div.chips"), steps, (step) => (
      html("a.chip", { href: periodAddress(entity.video, step), title: period(entity.video, step) }, step.words)), whole ? 50 : 4)),
    Object.keys(SOURCES).map((source) => claims(entity, source, whole)),
    !entity.affordances.length && html("p.quiet", "No affordance is known."),
    entity.clusters.size > 0 && html("section", html("h3", "In clusters"), html("div.chips", [...entity.clusters].map(clusterChip))),
    entity.sightings?.size > 0 && html("section", html("h3", "Seen again as"), paginated(html("div.chips"), [...entity.sightings], (sighting) => (
      html("a.chip", { href: address("objects", { id: sighting.id }) }, `${sighting.title} in ${sighting.video.name}`)), 6)),
    entity.iri && html("p.quiet", entity.iri),
    entity.attributes.length > 0 && html("details", { open: whole && "" },
      html("summary", plural(entity.attributes.length, "attribute")),
      html("table", html("tr", ["attribute", "value", "confidence"].map((word) => html("th", word))),
        entity.attributes.map(([name, value, confidence, source, unit]) => html("tr", html("td", name.replaceAll("_", " ")),
          html("td", unit ? `${value} ${unit}` : String(value)), html("td.quiet", source === "user" ? "stated" : confidence !== null && percent(confidence)))))));
}

function claims(entity, source, whole) {
  const video = entity.video, standing = affordancesOf(entity);
  const found = entity.affordances.filter((claim) => claim.source === source).sort((a, b) => b.confidence - a.confidence);
  const chip = (claim) => html(`a.chip.${source}${standing.includes(claim) ? "" : ".struck"}`,
    { href: address("objects", { affords: claim.name }) }, claim.name,
    (source === "predicted" || (source === "observed" && claim.confidence < 1)) && html("small", percent(claim.confidence)));
  const evidenceLink = (index) => html("a", { href: episodeAddress(video, video.episodes[index]) },
    `${video.episodes[index].words}, `, html("span.time", period(video, video.episodes[index])));
  return found.length > 0 && html(`section.claims.from-${source}`, html("h3", SOURCES[source]), source === "observed"
    ? html("div.evidence", found.map((claim) => [chip(claim), html("div", paginated(html("div"), claim.evidence, evidenceLink, whole ? 20 : 2))]))
    : html("div.chips", found.map(chip)));
}

function filteredObjects(found, values) {
  const affords = values.get("affords"), source = values.get("source"), counts = new Map();
  const names = (entity) => new Set(affordancesOf(entity).filter((claim) => !source || claim.source === source).map((claim) => claim.name));
  for (const entity of found) for (const name of names(entity)) counts.set(name, (counts.get(name) ?? 0) + 1);
  if (affords && !counts.has(affords)) counts.set(affords, 0);
  const kept = found.filter((entity) => (affords ? names(entity).has(affords) : !source || names(entity).size));
  const choice = (key, value, ...content) => html("a.chip", content, { "aria-current": values.get(key) === value && "true",
    href: address("objects", { ...Object.fromEntries(values), [key]: values.get(key) === value ? "" : value }) });
  return [
    html("div.filters",
      html("div.chips", [...counts].sort((a, b) => byName(a[0], b[0])).map(([name, n]) => choice("affords", name, name, html("small", n)))),
      html("div.chips", ["observed", "predicted", "user"].map((name) => choice("source", name, html(`i.key.${name}`), SOURCES[name])))),
    kept.length ? paginated(html("div.grid"), kept, (entity) => withVideo(entity.video, () => objectCard(entity)), 24) : html("p.empty", "No object fits these filters."),
  ];
}

const objectsView = {
  items: () => objects,
  words: (entity) => [entity.name, entity.category, entity.id, entity.video.name, entity.kind,
    ...affordancesOf(entity).map((claim) => claim.name),
    ...entity.words ?? [entity.convexity, entity.iri,
      ...entity.video.steps.filter((step) => step.thing === entity || step.target === entity).map((step) => step.verb),
      ...affordancesOf(entity).flatMap((claim) => claim.evidence.map((index) => entity.video.episodes[index].words)),
      ...entity.attributes.filter(([name]) => HEADLINE.includes(name)).map(([, value]) => value)]],
  list: filteredObjects,
  one: (entity) => withVideo(entity.video, () => html("div.beside", objectCard(entity, true), videoCard(entity.video, { whole: true }))),
};
