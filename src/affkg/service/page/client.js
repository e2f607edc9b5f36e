// Asking the server. The token is kept for this origin alone: a cookie would also go to other ports.

const TOKEN_KEY = "affkg.token", TOAST_MS = 7000;
const toasts = document.body.appendChild(html("div.toasts", { role: "status" }));

// Resolves to the response. A failure is an Error with the server's words and its `status`.
async function request(method, path, body, signal) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY) ?? ""}`, ...isJson && { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, headers, signal, body: isJson ? JSON.stringify(body) : body }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is affkg serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) askForToken();
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

const api = async (method, path, body, signal) => (await request(method, `/api/${path}`, body, signal)).json();
const withQuery = (path, values) => `${path}?${new URLSearchParams(values)}`;

function askForToken() {
  if (document.querySelector("dialog.login")) return;
  const refused = localStorage.getItem(TOKEN_KEY) !== null;
  const login = form(({ token }) => {
    localStorage.setItem(TOKEN_KEY, token.trim());
    location.reload();
  }, html("input", { name: "token", type: "password", required: "", pattern: "\\s*[!-~]+\\s*", "aria-label": "Token" }), submit("Log in"));
  dialog("dialog.login", html("h2", "This server needs its token"), refused && html("p.error", "The last one was not accepted."),
    html("p", "When it starts, ", html("code", "affkg serve"), " says which file holds the token. Paste what is in that file."), login);
}

function dialog(selector, ...content) {
  const element = document.body.appendChild(html(selector, { close: () => element.remove() }, html("div.stack", content)));
  element.showModal();
  return element;
}

function toast(selector, ...content) {
  const element = html(selector, content, html("button.more", { click: () => element.remove(), "aria-label": "Dismiss" }, "✕"));
  toasts.replaceChildren(element);
  if (!element.matches(".error")) setTimeout(() => element.remove(), TOAST_MS);
}

// Run what a control does. It takes no second click meanwhile, and a failure is shown.
async function acting(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    toast("div.toast.error", html("span", error.message));
  } finally {
    control.ariaBusy = null;
  }
}

function button(text, action, selector = "button") {
  return html(selector, { type: "button", click: (event) => acting(event.currentTarget, action) }, text);
}

const submit = (text) => html("button.primary", { type: "submit" }, text);
const field = (text, ...control) => html("label.field", html("span.quiet", text), control);
const choice = (name, options, chosen, ...parts) => html("select", { name, "aria-label": name }, parts,
  options.map(([value, text]) => html("option", { value, selected: value === chosen && "" }, text)));

// `action` gets the values of the named controls.
function form(action, ...content) {
  return html("form.inline", content, { submit(event) {
    event.preventDefault();
    acting(event.target, () => action(Object.fromEntries(new FormData(event.target))));
  } });
}

// An element that is filled with what `render` resolves to.
function later(selector, render) {
  const element = html(selector, html("p.quiet", "Loading…"));
  render().catch((error) => html("p.error", error.message)).then((content) => fill(element, content));
  return element;
}

const fill = (element, ...content) => element.replaceChildren(...html("div", content).childNodes);

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
