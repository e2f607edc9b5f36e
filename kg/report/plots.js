// The dendrogram and the embedding plot, after Figure 11 of Toumpa and Cohn.

const [LABEL_WIDTH, LABEL_HEIGHT, POINTER_REACH] = [160, 13, 12]; // in the embedding plot's pixels
const clusterAddress = (cluster) => address("clusters", { id: cluster.id });

// The clusters come first in `learned.tree`. Each is a wedge, from the distance at which it formed down to 0.
function dendrogram(highlighted) {
  const nodes = learned.tree.map(([distance], index) => ({ distance, cluster: clusters[index], parts: [], size: 0 }));
  const pending = [], order = [], leaves = [];
  learned.tree.forEach(([, whole], index) => (nodes[whole]?.parts ?? pending).push(nodes[index]));
  clusters.forEach((cluster, leaf) => {
    for (let index = leaf; index !== null; index = learned.tree[index][1]) nodes[index].size += cluster.members.length;
  });
  while (pending.length) {
    const node = pending.pop();
    order.push(node);
    pending.push(...node.parts.sort((a, b) => a.size - b.size));
    if (node.cluster) leaves.push(node);
  }
  const [width, right, pitch] = [560, 370, clamp(360 / leaves.length, 20, 64)], height = pitch * leaves.length + 26;
  const top = Math.max(order[0].distance, learned.cut ?? 0, 0.001), x = (distance) => right - (right - 16) * distance / top;
  leaves.forEach((node, index) => { node.y = 26 + pitch * (index + 0.5); });
  const lines = [], ticks = [], tick = tickStep(top, 5);
  for (const node of order.reverse().filter(({ parts }) => parts.length)) {
    node.y = node.parts.reduce((sum, part) => sum + part.y, 0) / node.parts.length;
    lines.push(...node.parts.map((part) => `M${x(node.distance)} ${node.y}V${part.y}H${x(part.distance)}`));
  }
  for (let n = 0; n * tick <= top; n++) {
    ticks.push(svg("text.tick", { x: x(n * tick), y: 12 }, +(n * tick).toFixed(4)),
      svg("path.rule", { d: `M${x(n * tick)} 18V${height}` }));
  }
  return svg("svg.dendrogram", { viewBox: `0 0 ${width} ${height}` }, ticks, svg("path.branch", { d: lines.join("") }),
    learned.cut !== null && svg("path.cut", { d: `M${x(learned.cut)} 18V${height}` }),
    leaves.map(({ cluster, distance, y }) => svg(`a.leaf${highlighted.has(cluster) ? "" : ".dim"}`, { href: clusterAddress(cluster) },
      svg("title", cluster.summary),
      svg("path", { d: `M${Math.min(x(distance), right - 6)} ${y}L${right} ${y - 8}v16z`, fill: cluster.colour }),
      svg("text", { x: right + 8, y: y + 4 }, `${cluster.number}. ${cluster.title} `, svg("tspan.quiet", cluster.members.length)))));
}

// A point is [x, y, z, the cluster's index, the number of graphlets].
function embeddingPlot(highlighted) {
  const [width, height, ratio] = [560, 380, 2], points = learned.points;
  const reach = points.reduce((most, [x, y, z]) => Math.max(most, Math.hypot(x, y, z)), 0.001);
  const largest = points.reduce((most, point) => Math.max(most, point[4]), 4);
  const commonest = [...points].sort((a, b) => b[4] - a[4]);
  const anchors = [...highlighted].slice(0, 20).map((cluster) => [cluster, commonest.find((shape) => clusters[shape[3]] === cluster)])
    .filter(([, shape]) => shape);
  const hint = "Drag to turn. Point at a dot to name its cluster, and click to open it.";
  const caption = html("p.quiet.hint", hint);
  let [yaw, tilt] = [0.5, 0.35], drawn = [], labels = [], dragged = 0, pointed;
  const canvas = html("canvas.plot", { width: ratio * width, height: ratio * height, role: "img",
    "aria-label": "The embeddings along their first three principal components",
    pointerdown: (event) => { dragged = 0; point(event); },
    pointermove(event) {
      if (!event.buttons) return point(event);
      dragged += Math.hypot(event.movementX, event.movementY);
      yaw += event.movementX / 120;
      tilt += event.movementY / 120;
      return draw();
    },
    click() { if (pointed && dragged < 4) location.hash = clusterAddress(pointed); } });
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);

  function project([x, y, z]) {
    const [across, away] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
    const scale = 0.45 * height / reach, up = y * Math.cos(tilt) - away * Math.sin(tilt);
    return { x: width / 2 + 1.3 * scale * across, y: height / 2 - scale * up, near: y * Math.sin(tilt) + away * Math.cos(tilt) };
  }

  function draw() {
    context.clearRect(0, 0, width, height);
    Object.assign(context, { globalAlpha: 0.6, strokeStyle: "#8a93a0", fillStyle: "#8a93a0", font: "11px system-ui", textAlign: "center" });
    for (const axis of [0, 1, 2]) {
      const [from, to, name] = [-0.95, 0.95, 1.05].map((share) => project([0, 1, 2].map((other) => (other === axis) * share * reach)));
      context.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
      context.fillText(`PC${axis + 1}`, name.x, name.y + 4);
    }
    drawn = points.map((shape) => ({ ...project(shape), cluster: clusters[shape[3]], count: shape[4] })).sort((a, b) => a.near - b.near);
    for (const { x, y, cluster, count } of drawn) {
      Object.assign(context, { fillStyle: cluster?.colour ?? "#8a93a0", globalAlpha: !cluster || highlighted.has(cluster) ? 0.75 : 0.07 });
      context.beginPath();
      context.arc(x, y, (points.length > 300 ? 2 : 3) + 9 * Math.sqrt(count / largest), 0, 2 * Math.PI);
      context.fill();
    }
    Object.assign(context, { globalAlpha: 1, fillStyle: getComputedStyle(document.body).color });
    labels = [];
    for (const [cluster, shape] of anchors) {
      const dot = project(shape), text = `${cluster.number}. ${cluster.title}`;
      const label = { cluster, x: dot.x, y: dot.y - 20, half: Math.min(context.measureText(text).width, LABEL_WIDTH) / 2 };
      if (labels.some((other) => Math.abs(other.x - label.x) < other.half + label.half && Math.abs(other.y - label.y) < LABEL_HEIGHT)) continue;
      context.fillText(text, label.x, label.y + 4, LABEL_WIDTH);
      labels.push(label);
    }
  }

  function point(event) {
    const [x, y] = [event.offsetX, event.offsetY].map((offset) => offset * width / canvas.clientWidth);
    const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
    const label = labels.find((box) => Math.abs(box.x - x) < box.half && Math.abs(box.y - y) < LABEL_HEIGHT / 2);
    const dot = !label && drawn.filter((near) => distance(near) < POINTER_REACH).sort((a, b) => distance(a) - distance(b))[0];
    pointed = (label ?? dot)?.cluster;
    canvas.style.cursor = pointed ? "pointer" : "";
    caption.replaceChildren(...(dot ? [pointed ? clusterChip(pointed) : "In no cluster:", ` ${plural(dot.count, "graphlet")} of one shape`]
      : [label ? clusterChip(pointed) : hint]));
  }

  draw();
  return [canvas, caption];
}
