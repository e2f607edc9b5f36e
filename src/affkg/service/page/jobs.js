// Long work: following a job, and showing its progress.

const JOB_POLL_S = 0.4;
const isOver = (job) => job.state !== "queued" && job.state !== "running";
const activeJobs = new Map();
const jobsBadge = html("a.chip.busy", { href: address("add"), hidden: "" });
document.querySelector("nav").after(jobsBadge);

// Resolves to the job once it is over. The event `job` tells of each change on the way.
function follow(job) {
  async function poll(latest) {
    try {
      while (!isOver(latest)) {
        latest = await api("GET", withQuery(`jobs/${job.id}`, { wait_s: JOB_POLL_S }));
        if (isOver(latest)) library.stale = true;
        dispatchEvent(new CustomEvent("job", { detail: latest }));
      }
      return latest;
    } finally {
      activeJobs.delete(job.id);
      countJobs();
    }
  }
  if (!activeJobs.has(job.id)) activeJobs.set(job.id, poll(job));
  countJobs();
  return activeJobs.get(job.id);
}

function countJobs() {
  jobsBadge.hidden = !activeJobs.size;
  jobsBadge.textContent = `${plural(activeJobs.size, "job")} under way`;
}

addEventListener("job", ({ detail: job }) => {
  for (const card of document.querySelectorAll(`[data-job="${job.id}"]`)) drawJob(card, job);
});

// A card that keeps up with its job.
function jobCard(job) {
  const cancel = button("Cancel", () => api("DELETE", `jobs/${job.id}`));
  const card = html("div.job", { "data-job": job.id },
    html("div.heading", html("b", job.title), html("span.state.quiet"), cancel), html("div.details"));
  drawJob(card, job);
  if (!isOver(job)) follow(job).catch((error) => drawJob(card, { ...job, state: "failed", error: error.message }));
  return card;
}

function drawJob(card, job) {
  const bar = ({ task, done, total }) => html("div", html("span.quiet", task, total > 0 && `: ${done} of ${total}`),
    html("progress", total > 0 && { value: done, max: total }));
  const fetchFile = async () => save(await (await request("GET", `/api/jobs/${job.id}/file`)).blob(), job.file);
  card.querySelector(".state").textContent = job.state;
  card.querySelector("button").hidden = isOver(job);
  fill(card.querySelector(".details"),
    job.state === "running" && (job.progress.length ? job.progress : [{ task: "Starting" }]).map(bar),
    job.error && html("p.error", job.error),
    job.kind === "ingest" && job.result && paginated(html("div"), job.result, outcomeLine, 10),
    paginated(html("div"), job.notes, (note) => html("p.quiet", note), 3),
    job.file && button(`Save ${job.file}`, fetchFile));
}

function outcomeLine({ path, verdict, stored, error }) {
  if (!stored) return html(error ? "p.error" : "p.quiet", error ?? `${path}: ${verdict}`);
  const unfit = (stored.corrections ?? []).filter((correction) => correction.state === "unfit");
  return html("p", html("a", { href: address("videos", { id: stored.video }) }, stored.name), `: ${verdict}`,
    unfit.length > 0 && html("span.error", `. Corrections that no longer fit: ${unfit.length}`));
}

// Start a job with its card in `place`, and resolve to its result. It throws unless the job is done.
async function runJob(place, method, path, body) {
  const started = await api(method, path, body), card = jobCard(started);
  place.append(card);
  const job = await follow(started).finally(() => card.remove());
  if (job.state !== "done") throw new Error(job.error ?? "Cancelled.");
  return job.result;
}
