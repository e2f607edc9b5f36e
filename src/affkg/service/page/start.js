// The report's views, fed by the server, and the served page's own.

const library = { stale: true, relations: [] };

async function fetchIndex() {
  const index = await api("GET", "page/index"), verbs = new Map(index.relations.map(({ relation, words }) => [relation, words]));
  const wordsOf = (relations) => relations.map((relation) => verbs.get(relation));
  byId.clear();
  visited.clear();
  learned = null;
  addClusters(index.clusters);
  listVideos(index.videos.map(({ entities, verbs: steps, ...facts }) => addVideo({
    ...facts,
    words: [...steps, ...wordsOf(entities.flatMap((entity) => entity.at(-1)))],
    entities: entities.map(([id, name, kind, category, traits, claims, same, relations]) => (
      { id, name, kind, category, same, words: [...traits, ...wordsOf(relations)], affordances: claims.map(([claim, source]) => ({ name: claim, source })) })),
  })));
  Object.assign(library, { stale: false, relations: index.relations });
}

async function fetchClusters() {
  const data = await api("GET", "page/clusters");
  addLearned(data);
  for (const cluster of clusters) {
    cluster.members = data.members[cluster.id].filter(([about, partner]) => byId.has(about) && byId.has(partner)).map(([about, partner, start, end]) => (
      { video: byId.get(about).video, about: byId.get(about), partner: byId.get(partner), start, end }));
  }
}

const fetchVideo = async (video) => addVideo(await api("GET", `page/videos/${video.id}`));

// Draw the present view anew, where it was scrolled to.
async function refresh() {
  const scrolled = scrollY;
  visited.delete(history.state);
  await show();
  scrollTo(0, scrolled);
}

function renameForm(item, value, text) {
  return form(async ({ name }) => {
    await rename(item, name);
    Object.assign(item, { name: name.trim() });
    library.stale = true;
    await refresh();
  }, html("input.grows", { name: "name", value, placeholder: text, "aria-label": text }), html("button", "Rename"));
}

Object.assign(host, {
  name: "affkg",
  prepare(view) {
    const load = library.stale ? fetchIndex : view === "clusters" && !learned && fetchClusters;
    if (load) library.loading ??= load().finally(() => { library.loading = null; });
    return load && library.loading;
  },
  loadVideo: (video) => !video.episodes && (video.loading ??= fetchVideo(video).finally(() => { video.loading = null; })),
  moment: playingMoment,
  videoTools: (video) => html("a.watch", { href: address("videos", { id: video.id }) }, "▶ Play and correct"),
  objectTools(entity, whole) {
    const { video } = entity, [claim] = affordancesOf(entity).filter(({ evidence }) => evidence.length);
    const step = video.steps.findLast(({ thing, target }) => thing === entity || target === entity);
    const shown = step ?? (claim && video.episodes[claim.evidence[0]]);
    const others = ["thing", "target", "subject", "object"].map((role) => shown?.[role]).filter(Boolean);
    const moment = shown && entity.kind === "object" && playingMoment(video, shown, [entity, ...others]);
    return [moment && html("a.its-moment", { href: periodAddress(video, shown), title: shown.words }, moment), whole && renameForm(entity, entity.name, "Its name")];
  },
  clusterTools: (cluster) => renameForm(cluster, cluster.labelled ? cluster.name : "", "Name this cluster"),
  noVideos: () => ["The graph holds no video yet. ", html("a", { href: address("add") }, "Add a recording.")],
  noClusters() {
    const place = html("span.stack.learning", "These videos have no clusters yet.",
      button("Learn clusters", () => runJob(place, "POST", "learn", {}).then(refresh), "button.primary"));
    return place;
  },
});
videosView.one = (video, values) => withVideo(video, () => new Editor(video, askedFor(video, values)).element);
views.set("search", { page: searchPage }).set("catalogue", { page: cataloguePage }).set("add", { page: addPage }).set("api", { title: "API", page: manualPage });
searchBox.placeholder = "Filter, or press Enter to search  ( / )";
searchBox.addEventListener("keydown", (event) => {
  if (event.key === "Enter") location.hash = address("search", { q: searchBox.value });
});

async function start() {
  const code = /^#login=(.+)/.exec(location.hash)?.[1];
  if (code) {
    history.replaceState(null, "", "/");
    const response = await fetch("/login", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ code }) });
    if (response.ok) localStorage.setItem(TOKEN_KEY, (await response.json()).token);
  }
  if (localStorage.getItem(TOKEN_KEY) === null) return askForToken();
  await show();
  return (await api("GET", "jobs")).filter((job) => !isOver(job)).forEach(follow);
}
addEventListener("hashchange", () => location.hash.startsWith("#login=") && location.reload());
start().catch((error) => error.status === 401 || toast("div.toast.error", html("span", error.message)));
