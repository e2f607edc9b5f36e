// Adding a recording, and the jobs that are under way.

const COMMON_OPTIONS = [
  ["fps", "Frames a second", "number"], ["intrinsics", "Intrinsics: fx,fy,cx,cy", "text"], ["depth_scale", "Depth scale", "number"],
  ["start", "From second", "number"], ["end", "To second", "number"], ["camera", "Camera", "text"],
];

function addPage() {
  const jobs = html("div.stack.jobs"), chooser = pathChooser(), [path] = chooser;
  const start = async (route, body) => jobs.prepend(jobCard(await api("POST", route, body)));
  function ingest(values) {
    const given = COMMON_OPTIONS.filter(([name]) => values[name]);
    const read = Object.fromEntries(given.map(([name, , type]) => [name, type === "number" ? Number(values[name]) : values[name]]));
    return start("ingest", { paths: [values.path], options: { read }, again: "again" in values });
  }
  const picker = (text, attributes) => html("label.button", text, html("input", { type: "file", hidden: "", ...attributes,
    change: ({ target }) => acting(target.parentElement, async () => {
      const files = [...target.files];
      target.value = "";
      if (!files.length) return;
      path.value = await upload(files, jobs);
      await ingest(Object.fromEntries(new FormData(path.form)));
    }) }));
  api("GET", "jobs").then(async (all) => {
    const recent = await Promise.all(all.slice(0, 20).map(({ id }) => api("GET", `jobs/${id}`)));
    jobs.append(...recent.filter(({ id }) => !jobs.querySelector(`[data-job="${id}"]`)).map(jobCard));
  });
  return html("div.pair.tops",
    html("article.card", html("h2", "Add a recording"),
      html("p.quiet", "A bag, a folder of colour and depth images, an episode file or an activity file."),
      form(ingest, chooser,
        html("details.wide", html("summary", "Options, for what the recording does not say"), html("div.fields",
          COMMON_OPTIONS.map(([name, text, type]) => field(text, html("input", { name, type, step: "any" }))),
          html("label", html("input", { type: "checkbox", name: "again" }), " Analyse again if it is stored"))),
        submit("Add"), html("span.quiet", "or send from this computer"),
        picker("Files…", { multiple: "" }), picker("A folder…", { webkitdirectory: "" }))),
    html("article.card", html("h2", "Jobs"),
      html("div.inline", button("Learn clusters", () => start("learn", {})), button("Write a report", () => start("report", {})),
        button("Back up", () => start("backup"))), jobs));
}
