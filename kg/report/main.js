// The address says what is shown, so that the back button works and a view can be bookmarked.

// A view lists and searches its `items`, or else is a `page` of its own.
const views = new Map([["videos", videosView], ["objects", objectsView], ["clusters", clustersView]]);
const searchBox = document.querySelector("input[type=search]");
const REMEMBERED_VIEWS = 20;
const visited = new Map();
let shown;
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function matching(view, search) {
  const terms = folded(search).split(/\s+/).filter(Boolean);
  return view.items().filter((item) => terms.every((term) => (item.text ??= folded(view.words(item).join("\n"))).includes(term)));
}

function current() {
  const [name, query] = location.hash.slice(1).split("?");
  return [views.has(name) ? name : "videos", new URLSearchParams(query)];
}

function content(name, values, matches) {
  const view = views.get(name), id = values.get("id"), search = values.get("q");
  if (view.page) return view.page(values);
  if (!videos.length) return html("p.empty", host.noVideos());
  if (view.items().includes(byId.get(id))) return view.one(byId.get(id), values);
  if (id) return html("p.empty", `There is no ${name.slice(0, -1)} with the id “${id}”. `, html("a", { href: address(name) }, `See all ${name}.`));
  if (matches.get(name).length) return view.list(matches.get(name), values);
  if (!view.items().length) return html("p.empty", view.none?.() ?? `No ${name} were seen.`);
  const elsewhere = [...matches].filter(([, items]) => items.length).map(([other, items]) => (
    html("a.chip", { href: address(other, { q: search }) }, plural(items.length, other.slice(0, -1)))));
  return html("p.empty", `No ${name} match “${search}”. `, elsewhere.length > 0 && ["There are matches in ", elsewhere],
    views.has("search") && html("a.chip", { href: address("search", { q: search }) }, "Search by meaning"));
}

// Each entry of the history keeps its element, so that Back returns to a list as long and as far scrolled as it was.
function show() {
  const [name, values] = current(), pending = host.prepare(name);
  if (pending) return pending.then(show, (error) => document.querySelector("main").replaceWith(html("main", html("p.empty", error.message))));
  const search = values.get("q") ?? "", item = byId.get(values.get("id"));
  const matches = new Map([...views].filter(([, view]) => view.items).map(([key, view]) => [key, matching(view, search)]));
  if (searchBox.value !== search) searchBox.value = search;
  const title = (key) => views.get(key).title ?? capitalised(key);
  document.title = [item?.title ?? item?.name, title(name), host.name].filter(Boolean).join(" · ");
  document.querySelector("nav").replaceChildren(...[...views.keys()].map((key) => (
    html("a", { href: address(key, { q: search }), "aria-current": key === name && "page" },
      title(key), matches.has(key) && html("small", matches.get(key).length.toLocaleString("en"))))));
  if (shown) shown.scroll = scrollY;
  const earlier = visited.get(history.state);
  shown = earlier ?? { main: html("main", content(name, values, matches)), scroll: 0 };
  if (!earlier) {
    history.replaceState(Math.random(), "");
    visited.set(history.state, shown);
    if (visited.size > REMEMBERED_VIEWS) visited.delete(visited.keys().next().value);
  }
  document.querySelector("main").replaceWith(shown.main);
  scrollTo(0, shown.scroll);
  if (!earlier) for (const selector of [".episode", ".asked"]) document.querySelector(selector)?.scrollIntoView({ block: "nearest" });
}

// Typing refines a list in place, but leaves the page of one item in the history.
searchBox.addEventListener("input", () => {
  const [name, values] = current();
  if (views.get(name).page) return;
  const target = address(name, { ...Object.fromEntries(values), id: "", at: "", episode: "", q: searchBox.value });
  if (values.has("id")) history.pushState(null, "", target);
  else {
    visited.delete(history.state);
    history.replaceState(null, "", target);
  }
  show();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    searchBox.focus();
  }
});
history.scrollRestoration = "manual";
addEventListener("hashchange", show);
