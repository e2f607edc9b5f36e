// The address says what is shown, so that the back button works and a view can be bookmarked.

const views = new Map([["videos", videosView], ["objects", objectsView], ["clusters", clustersView]]);
const searchBox = document.querySelector("input[type=search]");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function matching(view, search) {
  const terms = folded(search).split(/\s+/).filter(Boolean);
  return view.items.filter((item) => terms.every((term) => (item.text ??= folded(view.words(item).join("\n"))).includes(term)));
}

function current() {
  const [name, query] = location.hash.slice(1).split("?");
  return [views.has(name) ? name : "videos", new URLSearchParams(query)];
}

function content(name, values, found) {
  const view = views.get(name), item = byId.get(values.get("id")), search = values.get("q");
  if (!videos.length) return html("p.empty", "The graph holds no video yet. Add one with ", html("code", "affkg ingest RECORDING"), ".");
  if (view.items.includes(item)) return view.one(item, values);
  if (found.get(name).length) return view.list(found.get(name), values);
  if (!view.items.length) return html("p.empty", view.none ?? `No ${name} were seen.`);
  const elsewhere = [...found].filter(([, own]) => own.length).map(([other, own]) => (
    html("a.chip", { href: address(other, { q: search }) }, counted(own.length, other.slice(0, -1)))));
  return html("p.empty", `No ${name} match “${search}”. `, elsewhere.length > 0 && ["There are matches in ", elsewhere]);
}

function show() {
  const [name, values] = current(), search = values.get("q") ?? "";
  const found = new Map([...views].map(([key, view]) => [key, matching(view, search)]));
  searchBox.value = search;
  document.querySelector("nav").replaceChildren(...[...found].map(([key, own]) => (
    html("a", { href: address(key, { q: search }), "aria-current": key === name && "page" },
      key[0].toUpperCase() + key.slice(1), html("small", own.length.toLocaleString("en"))))));
  document.querySelector("main").replaceWith(html("main", content(name, values, found)));
  scrollTo(0, 0);
  document.querySelector(".asked")?.scrollIntoView({ block: "nearest" });
}

searchBox.addEventListener("input", () => {
  const [name, values] = current();
  history.replaceState(null, "", address(name, { ...Object.fromEntries(values), id: "", at: "", q: searchBox.value }));
  show();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  }
});
addEventListener("hashchange", show);
show();
