// The HTTP API's documentation, drawn from its schema.

function manualPage() {
  const prose = (text = "") => text.split("\n\n").map((paragraph) => (
    html("p", paragraph.split("`").map((part, at) => (at % 2 ? html("code", part) : part)))));
  return later("div.stack", async () => {
    const schema = await api("GET", "openapi.json");
    const resolved = (type) => (type?.$ref ? schema.components.schemas[type.$ref.split("/").at(-1)] : type);
    function typeName(type) {
      if (type.$ref) return type.$ref.split("/").at(-1);
      if (type.anyOf) return type.anyOf.map(typeName).join(" or ");
      if (type.enum) return type.enum.join(" | ");
      return type.type === "array" ? `list of ${typeName(type.items ?? type.prefixItems?.[0] ?? {})}` : type.type ?? "any";
    }
    const row = (name, type, required, description) => html("tr", html("td", html("code", name), required && " *"), html("td.quiet", typeName(type)), html("td", prose(description)));
    const rows = (type, prefix = "") => Object.entries(resolved(type.items ?? type)?.properties ?? {}).map(([name, inner]) => [
      row(prefix + name, inner, resolved(type.items ?? type).required?.includes(name), inner.description), inner.$ref && rows(inner, `${prefix}${name}.`)]);
    const part = (title, content) => content?.flat(Infinity).some(Boolean) && html("section", html("h3", title), html("table.keys", content));
    const json = (body) => body?.content?.["application/json"]?.schema && rows(body.content["application/json"].schema);
    const operation = ({ method, path, description, parameters, requestBody, responses, "x-python": python }) => html("details.route",
      html("summary", html("b.method", method.toUpperCase()), html("code", path), html("span", description.split("\n")[0].replaceAll("`", ""))),
      html("div.stack", description.includes("\n") && prose(description).slice(1), python && html("p.quiet", `In Python: ${python.join(", ")}`),
        part("Parameters", parameters?.map((each) => row(each.name, each.schema, each.required, each.description))),
        part("Body", json(requestBody) || null), part("Reply", json(Object.values(responses)[0]) || null)));
    const operations = Object.entries(schema.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, rest]) => ({ description: "", path, method, ...rest })));
    return [html("article.card", html("h2", "HTTP API"), prose(schema.info.description), prose(operations[0].responses["4XX"].description),
      html("pre", `curl -H "Authorization: Bearer $TOKEN" '${location.origin}/api/queries/objects?affordance=can-contain'`),
      html("div.inline", button("Save the OpenAPI schema", () => save(new Blob([JSON.stringify(schema, null, 1)]), "openapi.json")))),
    [...Map.groupBy(operations, ({ tags }) => tags[0])].map(([tag, group]) => html("article.card", html("h2", capitalised(tag)), html("div", group.map(operation))))];
  });
}
