// The videos, objects and clusters that the page knows. A served page learns their details as it needs them.

let videos = [], objects = [], clusters = [], ranked = [], learned = null;
const byId = new Map();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const isThing = (entity) => entity.kind === "object" || entity.kind === "surface";
const thingsOf = (video) => video.entities.filter(isThing).sort((a, b) => (
  byName(a.kind, b.kind) || b.affordances.length - a.affordances.length || byName(a.title, b.title)));

// Where the report and the served page differ. `prepare` and `loadVideo` return a promise if they must wait.
const host = {
  name: "affkg report",
  prepare() {},
  loadVideo() {},
  moment() {},
  videoTools() {},
  objectTools() {},
  clusterTools: (cluster, whole) => (
    (whole || !cluster.name) && html("p.quiet", "To name it: ", html("code", `affkg label ${cluster.id} NAME`))),
  noVideos: () => ["The graph holds no video yet. Add one with ", html("code", "affkg ingest RECORDING"), "."],
  noClusters: () => ["These videos have no clusters yet. Run ", html("code", "affkg learn"), ", and then ",
    html("code", "affkg report"), " again."],
};

// Add to what is known of the item with this id. It stays the same object, which others refer to.
function remember(data) {
  if (!byId.has(data.id)) byId.set(data.id, {});
  return Object.assign(byId.get(data.id), data, { text: undefined });
}

function addClusters(list) {
  ranked = list.map(remember).sort((a, b) => b.size - a.size || byName(a.id, b.id));
  ranked.forEach((cluster, rank) => Object.assign(cluster, {
    number: rank + 1, title: cluster.name ?? "unnamed", members: [],
    colour: `hsl(${(210 + rank * 137.5) % 360} 58% ${[50, 54, 40][rank % 3]}%)`,
  }));
}

function addLearned(data) {
  learned = data;
  addClusters(data.clusters);
  clusters = data.clusters.map(({ id }) => byId.get(id));
}

// An object that nobody has named goes by its category, with its number if the video has two of those.
function giveTitles(entities) {
  const number = (entity) => entity.category && /^object-(\d+)$/.exec(entity.name)?.[1];
  const word = (entity) => (number(entity) ? entity.category : entity.name), groups = Map.groupBy(entities, word);
  for (const entity of entities) {
    entity.title = word(entity) + (number(entity) && groups.get(word(entity)).length > 1 ? ` ${number(entity)}` : "");
  }
}

function addVideo({ entities: listed, episodes, steps, graphlets, ...facts }) {
  const video = remember(facts);
  for (const entity of video.entities ?? []) if (!listed.some(({ id }) => id === entity.id)) byId.delete(entity.id);
  const entities = listed.map((entity) => remember({ ...entity, video, clusters: new Set() }));
  giveTitles(video.entities = entities);
  if (!episodes) return video;
  const sentence = (doubtful, ...words) => [...words, doubtful && "(doubtful)"].filter(Boolean).join(" ");
  video.episodes = episodes.map(([start, end, calculus, relation, from, to, confidence, doubtful, verb], index) => {
    const [subject, object] = [entities[from], entities[to]], words = sentence(doubtful, subject.title, verb, object?.title);
    return { start, end, calculus, relation, subject, object, confidence, doubtful, words, index };
  });
  video.steps = steps.map(([start, end, verb, ...rest], index) => {
    const [thing, target, hand] = rest.slice(0, 3).map((at) => entities[at]), [confidence, doubtful] = rest.slice(3);
    const words = sentence(doubtful, verb, thing.title, target && `→ ${target.title}`);
    return { start, end, verb, thing, target, hand, confidence, doubtful, words, index };
  });
  video.graphlets = graphlets.map(([about, partner, cluster, start, end]) => (
    { video, about: entities[about], partner: entities[partner], cluster: byId.get(cluster), start, end }));
  for (const { about, cluster } of video.graphlets) if (cluster) about.clusters.add(cluster);
  video.doubtful = video.episodes.filter((episode) => episode.doubtful).length;
  return video;
}

function listVideos(list) {
  videos = list.sort((a, b) => byName(a.name, b.name) || byName(a.started ?? "", b.started ?? "") || a.start_s - b.start_s);
  objects = videos.flatMap(thingsOf);
  for (const entity of objects) entity.sightings = new Set();
  for (const entity of objects) {
    for (const other of entity.same.map((id) => byId.get(id)).filter((found) => found?.sightings)) {
      entity.sightings.add(other);
      other.sightings.add(entity);
    }
  }
}

// What `render` gives, or until the video's details have come an element that stands in for it.
function withVideo(video, render, placeholder = "div.card.loading") {
  const pending = host.loadVideo(video);
  if (!pending) return render();
  const holder = html(placeholder);
  pending.then(() => holder.replaceWith(...html("div", render()).childNodes), (error) => holder.append(error.message));
  return holder;
}

// Seconds from the video's first frame to this one.
function timeOf(video, frame) {
  return video.times ? video.times[frame] : frame / video.fps;
}

// When a frame ends: one frame period later or at the next frame, so that nothing is drawn through a pause.
function endOf(video, frame) {
  return Math.min(timeOf(video, frame) + 1 / video.fps, timeOf(video, frame + 1) ?? Infinity);
}

function pictureOf(video, index) {
  if (index === null) return null;
  video.pictures ??= JSON.parse(video.block.textContent);
  return video.pictures[index];
}
