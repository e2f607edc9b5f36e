// The panels beside the player. Each is a function of the editor.

const entityChoices = (entities) => entities.map((entity) => [entity.id, entity.title]);
const rename = (item, name) => api("POST", "labels", { target: item.id, ...name.trim() ? { name: name.trim() } : { forget: ["name"] } });

// A line that opens to show `details` while its item is selected.
function listItem(editor, item, summary, details) {
  const isOpen = item === editor.selected;
  return html(isOpen ? "div.item.open" : "div.item",
    html("button.summary", { click: () => editor.select(item), "aria-expanded": String(isOpen) }, summary), isOpen && details());
}

// The controls for an episode's subject, relation, object and ends. `action` gets the terms for the API.
function episodeForm(editor, episode, action, ...buttons) {
  const { video, player } = editor, calculi = new Set(video.episodes.map(({ calculus }) => calculus));
  const relations = library.relations.filter(({ calculus }) => calculus !== "RCC5" || calculi.has(calculus));
  const words = new Map([[episode.relation, episode.relation], ...relations.map(({ relation, words: text }) => [relation, text])]);
  const hasObject = (name) => (relations.find(({ relation }) => relation === name)?.calculus ?? "motion") !== "motion";
  const object = choice("object", entityChoices(video.entities), episode.object?.id, { hidden: !hasObject(episode.relation) && "" });
  const end = (side, text) => {
    const input = html("input.frame", { name: side, type: "number", required: "", min: 0, value: episode[side], "aria-label": `${side} frame` });
    return [html("span.quiet", text), input, html("button.more", { type: "button", title: "The frame that is shown", click: () => { input.value = player.frame; } }, "here")];
  };
  return form((values) => action({ subject: values.subject, relation: values.relation, object: hasObject(values.relation) ? values.object : null,
    start_frame: +values.start, end_frame: +values.end }),
  html("div.terms", choice("subject", entityChoices(video.entities), episode.subject?.id),
    choice("relation", [...words], episode.relation, { change: ({ target }) => { object.hidden = !hasObject(target.value); } }), object),
  html("div.inline.wide", end("start", "frames"), end("end", "to")), buttons);
}

PANELS.set("Review", (editor) => {
  const { video, player } = editor;
  const isStill = ({ start, end }) => start === video.span[0] && end === video.span[1];
  const doubtful = video.episodes.filter((episode) => episode.doubtful).sort((a, b) => a.confidence - b.confidence);
  const sure = video.episodes.filter((episode) => !episode.doubtful).sort((a, b) => isStill(a) - isStill(b));
  // After a doubtful one is settled, the next plays.
  const settle = (episode, correct) => async (terms) => {
    await correct(terms);
    const [next] = video.episodes.filter((other) => other.doubtful).sort((a, b) => a.confidence - b.confidence);
    if (episode.doubtful && next) editor.select(next);
  };
  const summary = (each) => [html("span.words", each.words.replace(/ \(doubtful\)$/, "")),
    html("span.quiet.time", period(video, each), each.confidence < 1 && ` · ${percent(each.confidence)}`)];
  const item = (episode) => listItem(editor, episode,
    [html(`i.key.${tone(episode.calculus, episode.relation)}`), summary(episode)],
    () => episodeForm(editor, episode, settle(episode, (terms) => editor.changeEpisode(episode, terms)),
      submit(episode.doubtful ? "Confirm" : "Save"), button("Delete", settle(episode, () => editor.correct("DELETE", editor.episodeRoute(episode))))));
  const steps = video.steps.filter((each) => each.doubtful);
  const step = (each) => listItem(editor, each, summary(each), () => html("p.quiet", "A step follows from the episodes at its time. Confirm or correct those."));
  const list = (title, episodes) => episodes.length > 0 && html("section", html("h3", title),
    paginated(html("div"), episodes, item, Math.max(100, episodes.indexOf(editor.selected) + 1)));
  const [subject, object] = thingsOf(video);
  const adding = html("details", html("summary", "Add an episode"), { toggle: () => {
    adding.querySelector("form")?.remove();
    adding.append(episodeForm(editor, { subject, object, relation: "Cont", start: player.frame, end: video.span[1] },
      (terms) => editor.correct("POST", "episodes", terms), submit("Add episode")));
  } });
  return [adding, list("Doubtful: confirm or delete", doubtful), steps.length > 0 && html("section", html("h3", "Doubtful steps"), steps.map(step)),
    doubtsOf(video, 3), list(doubtful.length ? "The others" : "Episodes: none is doubtful", sure)];
});

function missedObjectTool(editor) {
  const { video, player } = editor, tool = html("div.tool");
  const begin = () => fill(tool, button("Track a missed object", choose));
  const track = (where) => async ({ name }) => {
    player.pick(null);
    begin();
    await editor.corrected(await runJob(editor.heading, "POST", `videos/${video.id}/entities`, { ...where, name: name.trim() || null, as_played: true }));
  };
  const cancel = () => button("Cancel", () => begin(player.pick(null)));
  function choose() {
    if (!player.shown) throw new Error("An object is tracked in the recording, which is not open.");
    fill(tool, html("p", "Click the object in the video, or drag a box around it."), cancel());
    player.pick((where) => {
      fill(tool, form(track(where), html("input", { name: "name", placeholder: "Name (optional)", "aria-label": "Name" }), submit("Track"), cancel()));
      tool.querySelector("input").focus();
    });
  }
  begin();
  return tool;
}

PANELS.set("Objects", (editor) => {
  const { video } = editor;
  function details(entity) {
    const others = video.entities.filter((other) => other !== entity && isThing(other) === isThing(entity));
    return [
      form(async ({ name }) => {
        await rename(entity, name);
        await editor.reload(false, () => entity);
      }, html("input.grows", { name: "name", value: entity.name, "aria-label": "Name" }), submit("Rename")),
      others.length > 0 && form(({ keep }) => editor.correct("POST", "merges", { keep, others: [entity.id] }),
        html("span.quiet", "The same as"), choice("keep", [["", "…"], ...entityChoices(others)], "", { required: "" }), html("button", "Merge")),
      html("div.inline", button("Delete", () => editor.correct("DELETE", `entities/${encodeURIComponent(entity.id)}`))),
    ];
  }
  const item = (entity) => listItem(editor, entity, [isThing(entity) && entity.picture !== null && thumbnail(entity), html("span.words", entity.title),
    html("span.quiet", entity.title === entity.name ? entity.category ?? entity.kind : entity.name)], () => details(entity));
  return [missedObjectTool(editor), html("div", [...thingsOf(video), ...video.entities.filter((entity) => !isThing(entity))].map(item))];
});

PANELS.set("Corrections", (editor) => later("div", async () => {
  const corrections = await api("GET", withQuery("corrections", { video: editor.video.id }));
  return corrections.length ? corrections.reverse().map(({ id, summary, made, state, note }) => html("div.item.correction",
    html("div.words", summary, html("p.quiet", new Date(made).toLocaleString()), note && html(state === "unfit" ? "p.error" : "p.quiet", note)),
    button("Undo", () => editor.correct("DELETE", `corrections/${id}`))))
    : html("p.quiet", "None yet. Corrections are kept apart from what was seen, and applied again after each new analysis.");
}));

PANELS.set("Why not?", ({ video, selected }) => {
  const answer = html("div.conditions");
  async function explain({ name, entity }) {
    const { summary, conditions } = await api("GET", withQuery(`videos/${video.id}/explanation`, { name, ...entity && { entity } }));
    fill(answer, html("b", summary), conditions.map(({ text, met }) => (
      html(met === null ? "p.quiet" : met ? "p" : "p.error", met === null ? "– " : met ? "✓ " : "✗ ", text))));
  }
  return later("div.stack", async () => {
    const { affordances, verbs } = await api("GET", "queries");
    const group = (label, names) => html("optgroup", { label }, names.map((name) => html("option", name)));
    return [html("p.quiet", "For a step or an affordance that you expected, see which condition failed."),
      form(explain, choice("name", [], null, group("Steps", verbs), group("Affordances", affordances)),
        choice("entity", [["", "any object"], ...entityChoices(thingsOf(video))], selected?.id), submit("Explain")), answer];
  });
});
