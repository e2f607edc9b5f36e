// A cluster: examples of it, and its typical graphlet in three layers.

const clusterChip = (cluster) => html("a.chip", { href: clusterAddress(cluster), title: cluster.summary },
  html("i.key", { style: { background: cluster.colour } }), `${cluster.number}. ${cluster.title}`);

function clusterCard(cluster, whole = false) {
  const members = [...cluster.members].sort((a, b) => (b.about.picture !== null) - (a.about.picture !== null));
  const eachObject = [...new Map(members.map((member) => [member.about, member])).values()];
  const pictured = eachObject.filter((member) => member.about.picture !== null), pool = pictured.length ? pictured : eachObject;
  const few = pool.length <= 5 ? eachObject.slice(0, 5) : [0, 1, 2, 3, 4].map((n) => pool[Math.floor(n * pool.length / 5)]);
  const example = ({ video, about, partner, ...frames }) => withVideo(video, () => (
    html("a.example", { href: periodAddress(video, frames), title: `${about.title} with ${partner.title} in ${video.name}, ${period(video, frames)}` },
      host.moment(video, frames, [about, partner], thumbnail(about)) ?? (pictured.length > 0 && thumbnail(about)),
      html("b", about.title), html("span", `with ${partner.title}`), html("span.quiet", video.name))), "div.example.loading");
  const facts = [plural(members.length, "graphlet"), plural(cluster.shapes, "shape"),
    plural(new Set(members.map((member) => member.video)).size, "video"), cluster.labelled && "named by you"];
  return html("article.card.cluster", { style: { "border-top-color": cluster.colour } },
    html("div.heading", html("h2", html("a", { href: clusterAddress(cluster) }, `${cluster.number}. ${cluster.title}`)),
      html("span.quiet", facts.filter(Boolean).join(" · "))),
    whole ? paginated(html("div.examples"), members, example, 24) : html("div.examples", few.map(example)),
    html("section", html("h3", "Typical graphlet"), html("p", cluster.summary), html("div.scrolls", graphlet(cluster))),
    host.clusterTools(cluster, whole));
}

const WORDS = new Map([["Sup", "supports"], ["Cont", "contains"], ["C", "touches"], ["Adj", "next to"], ["PO", "overlaps"], ["PP", "within"]]);

function graphlet({ roles, spatial, temporal, summary }) {
  const margin = 56, pitch = 72, width = Math.max(520, margin + pitch * Math.max(spatial.length, roles.length));
  const spread = (index, count) => margin + (width - margin) * (index + 0.5) / count;
  const middles = spatial.map((_, index) => ({ x: spread(index, spatial.length), y: 76 }));
  const centre = (role) => {
    const linked = middles.filter((_, index) => spatial[index].slice(4).includes(role));
    return linked.reduce((sum, middle) => sum + middle.x, 0) / linked.length;
  };
  const shown = roles.map((_, role) => role).filter((role) => centre(role) > 0).sort((a, b) => centre(a) - centre(b));
  const ends = roles.map((_, role) => ({ x: spread(shown.indexOf(role), shown.length), y: 146 }));
  const tops = temporal.map(([subject, , object]) => ({ x: (middles[subject].x + middles[object].x) / 2, y: 14 }));
  function arrow(from, to) {
    const [aside, gap] = [clamp((to.x - from.x) / 6, -22, 22), 12 * Math.sign(to.y - from.y)];
    const [x0, y0, x1, y1] = [from.x + aside, from.y + gap, to.x - aside, to.y - gap];
    const angle = Math.atan2(y1 - y0, x1 - x0) * 180 / Math.PI;
    return [svg("path.edge", { d: `M${x0} ${y0}L${x1} ${y1}` }),
      svg("path.tip", { d: "M0 0l-8 -3v6z", transform: `translate(${x1} ${y1}) rotate(${angle})` })];
  }
  const node = (classes, { x, y }, text, round) => svg(`g.node.${classes}`,
    svg("rect", { x: x - 32, y: y - 11, width: 64, height: 22, rx: round }), svg("text", { x, y: y + 4 }, text));
  const top = temporal.length ? 0 : 60;
  return svg("svg.graphlet", { viewBox: `0 ${top} ${width} ${160 - top}`, role: "img", "aria-label": summary,
    style: { "min-width": `${0.7 * width}px`, "max-width": `${1.15 * width}px` } },
    [["temporal", 18], ["spatial", 80], ["entities", 150]].map(([name, y]) => svg("text.layer", { x: 0, y }, name)),
    spatial.map(([, , , , subject, object], index) => [arrow(ends[subject], middles[index]), object >= 0 && arrow(middles[index], ends[object])]),
    temporal.map(([subject, , object], index) => [arrow(middles[subject], tops[index]), arrow(tops[index], middles[object])]),
    shown.map((role) => node(role ? "role" : "role.it", ends[role], roles[role], 11)),
    spatial.map(([, , calculus, relation], index) => node(`relation.${tone(calculus, relation)}`, middles[index], WORDS.get(relation) ?? relation, 4)),
    temporal.map(([, name], index) => node("allen", tops[index], name, 4)));
}

function figures(highlighted) {
  const cut = learned.cut === null ? "" : ` The dashed line is the cut, at ${+learned.cut.toFixed(3)}.`;
  const unplaced = learned.unplaced ? ` ${plural(learned.unplaced, "graphlet")} in no cluster: grey.` : "";
  return html("div.pair",
    html("article.card", html("h2", "Hierarchy"),
      html("p.quiet", `Cosine distance between clusters, and the graphlets in each.${cut}`), html("div.scrolls.tall", dendrogram(highlighted))),
    html("article.card", html("h2", "Embeddings"),
      html("p.quiet", `A dot for each shape, sized by its graphlets. The axes hold ${percent(learned.variance)} of the variance.${unplaced}`),
      embeddingPlot(highlighted)));
}

const clustersView = {
  items: () => ranked,
  none: () => host.noClusters(),
  words: (cluster) => [cluster.title, cluster.id, cluster.summary, ...new Set(cluster.members.flatMap(({ about, partner, video }) => [about.name, about.title, partner.name, partner.title, video.name]))],
  list: (found) => [figures(new Set(found)), paginated(html("div.pair"), found, (cluster) => clusterCard(cluster), 12)],
  one: (cluster) => [clusterCard(cluster, true), figures(new Set([cluster]))],
};
