// The named queries, and Cypher that reads.

const SUGGESTIONS = 500;

function suggestionsFor({ type, choices }, affordances) {
  const names = { video: () => videos.map(({ name }) => name), cluster: () => ranked.map(({ id }) => id), affordance: () => affordances,
    object: () => objects.flatMap(({ name, category }) => [category ?? name, name]), boolean: () => ["true", "false"] };
  return [...new Set(names[type]?.() ?? choices)].slice(0, SUGGESTIONS);
}

// A value of an answer. What has a page of its own leads there.
function cell(value, column) {
  const item = byId.get(value) ?? (column === "video" && videos.filter(({ name }) => name === value).reduce((one, two) => one === null && two, null));
  const view = item && (item.entities ? "videos" : item.kind ? isThing(item) && "objects" : "clusters");
  const text = (each) => {
    if (Array.isArray(each)) return each.map(text).join(", ");
    return typeof each === "number" ? String(+each.toFixed(3)) : each?.constructor === Object ? JSON.stringify(each) : String(each ?? "");
  };
  return html("td", view ? html("a", { href: address(view, { id: item.id }) }, value) : text(value));
}

function answerTable({ rows, notes }, name) {
  const columns = Object.keys(rows[0] ?? {}), body = html("tbody");
  const [, more] = paginated(body, rows, (row) => html("tr", columns.map((column) => cell(row[column], column))), 100);
  const saveRows = () => save(new Blob([JSON.stringify(rows, null, 1)]), `${name}.json`);
  return [notes.map((note) => html("p.quiet", note)),
    html("div.heading", html("b", plural(rows.length, "row")), rows.length > 0 && button("Save as JSON", saveRows, "button.more")),
    html("div.scrolls", html("table.answer", html("thead", html("tr", columns.map((column) => html("th", column)))), body)), more];
}

// The values are in the address, each as `.NAME`, so that an answer can be bookmarked.
function queryCard(query, values, affordances) {
  const given = Object.fromEntries(query.parameters.map(({ name }) => [name, values.get(`.${name}`)]).filter(([, value]) => value));
  const control = (parameter) => {
    const { name, required, help } = parameter, list = `values-${name}`;
    return field(`${name}${required ? " *" : ""}`,
      html("input", { name, list, value: given[name] ?? "", required: required && "", placeholder: String(parameter.default ?? ""), autocomplete: "off" }),
      html("datalist", { id: list }, suggestionsFor(parameter, affordances).map((value) => html("option", { value }))), html("small.quiet", help));
  };
  function run(chosen) {
    const target = address("catalogue", { name: query.name, ...Object.fromEntries(Object.entries(chosen).map(([name, value]) => [`.${name}`, value])) });
    if (target === location.hash) refresh();
    else location.hash = target;
  }
  return [html("h2", query.name), html("p", query.title), form(run, html("div.fields.wide", query.parameters.map(control)), submit("Run")),
    query.parameters.every(({ name, required }) => !required || name in given) && (
      later("div.stack.result", async () => answerTable(await api("GET", withQuery(`queries/${query.name}`, given)), query.name))),
    html("details", html("summary", "Its Cypher"), html("pre", query.cypher))];
}

function cypherCard() {
  const result = html("div.stack.result");
  const run = async ({ statement }) => fill(result, later("div.stack", async () => answerTable(await api("POST", "cypher", { statement }), "cypher")));
  return [html("h2", "Cypher"), html("p", "Any statement that only reads the graph."),
    form(run, html("textarea.wide", { name: "statement", rows: 6, spellcheck: "false", "aria-label": "Statement" },
      "MATCH (entity:Entity)-[:AFFORDS]->(affordance)\nRETURN affordance.name AS affordance, count(entity) AS objects\nORDER BY objects DESC"), submit("Run")), result];
}

function cataloguePage(values) {
  return later("div.with-menu", async () => {
    const { queries, affordances, problems } = await api("GET", "queries");
    const chosen = values.has("cypher") ? null : queries.find(({ name }) => name === values.get("name")) ?? queries.find(({ name }) => name === "videos");
    const link = (target, isChosen, name, title) => html("a", { href: address("catalogue", target), "aria-current": isChosen && "true", title }, name);
    return [html("div.card.menu", queries.map((query) => link({ name: query.name }, query === chosen, query.name, query.title)), link({ cypher: "1" }, !chosen, "Cypher…")),
      html("article.card", problems.map((problem) => html("p.error", problem)), chosen ? queryCard(chosen, values, affordances) : cypherCard())];
  });
}
