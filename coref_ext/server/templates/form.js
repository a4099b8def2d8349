"use strict";
// The form: sending a text or a file, and saying when the result no longer answers what the form holds.
const form = document.querySelector("form");
const byId = (id) => document.getElementById(id);
const [failure, result] = ["failure", "result"].map(byId);
const { text, column, format } = form.elements;
let file = null;
let pending = null; // the request that is under way
let answered = null; // the request that the result is for

class Refusal extends Error {}

// What the form asks for now.
function asked() {
  const query = new URLSearchParams();
  for (const field of form.querySelectorAll(".option input")) {
    query.set(field.name, field.type === "checkbox" ? field.checked : field.value);
  }
  if (!file) return { path: "view", query, body: JSON.stringify({ text: text.value, format: format.value }) };
  query.set("name", file.name);
  for (const field of [format, column]) if (field.value) query.set(field.name, field.value);
  return { path: "view/file", query, body: file };
}

const isSame = (one, other) => one.body === other?.body && String(one.query) === String(other.query);

async function send({ path, query, body, controller }) {
  const token = byId("token")?.value.trim();
  const headers = token ? { Authorization: `Bearer ${token.replace(/[^ -~]/g, "?")}` } : {}; // a header must be ASCII
  const response = await fetch(`${path}?${query}`, { method: "POST", headers, body, signal: controller?.signal });
  if (response.ok) return response;
  const { error, columns } = await response.json();
  if (columns) offerColumns(columns);
  throw new Refusal(error);
}

function report(error) {
  const unreached = "The service did not answer. Check your connection, and try again.";
  failure.textContent = error instanceof Refusal ? error.message : unreached;
  failure.scrollIntoView({ block: "nearest" });
}

function refresh() {
  for (const range of form.querySelectorAll('[type="range"]')) {
    range.nextElementSibling.textContent = range.ariaValueText = `${Math.round(100 * range.value)}%`;
  }
  byId("resolve").textContent = pending ? "Resolving…" : "Resolve";
  const isOld = answered !== null && !isSame(asked(), answered);
  if (isOld !== result.classList.contains("old")) {
    byId("outdated").textContent = isOld ? "This result is old: the text or an option has changed. Press Resolve again." : "";
    result.classList.toggle("old", isOld);
  }
  for (const button of result.querySelectorAll("#copy, #download")) button.disabled = isOld;
}

function clear() {
  pending?.controller.abort();
  pending = answered = null;
  follow(null);
  failure.textContent = result.textContent = "";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const request = { ...asked(), controller: new AbortController() };
  if (isSame(request, pending)) return;
  clear();
  pending = request;
  refresh();
  try {
    if (new Blob([request.body]).size > form.dataset.maxBytes) throw new Refusal(form.dataset.tooLarge);
    result.innerHTML = await (await send(request)).text(); // the server has escaped the user's text
    answered = request;
    setTabStops();
    if (isSame(request, asked())) result.querySelector("h2").focus(); // unless the user is typing again
  } catch (error) {
    if (pending !== request) return;
    report(error);
  }
  pending = null;
  refresh();
});

form.addEventListener("input", refresh);
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

function offerColumns(names) {
  column.replaceChildren(new Option("", ""), ...names.map((name) => new Option(name, name)));
  column.disabled = column.parentElement.hidden = !names.length;
  column.focus();
}

// A file takes the place of the text, which is kept for when the file is removed.
async function take(chosen) {
  clear();
  try {
    // It is read now, so that it is still as it was when the result is downloaded.
    const isTaken = chosen && chosen.size <= form.dataset.maxBytes;
    file = isTaken ? new File([await chosen.arrayBuffer()], chosen.name) : chosen;
  } catch {
    file = null;
    failure.textContent = `${chosen.name} could not be read. If it is a folder, choose one file from it.`;
  }
  byId("file").value = format.value = "";
  byId("file-name").textContent = file?.name ?? "";
  byId("chosen").hidden = !file;
  byId("pasting").hidden = text.disabled = file !== null;
  offerColumns([]);
  refresh();
  if (file) form.requestSubmit();
  else text.focus();
}

byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => target.files[0] && take(target.files[0]));
byId("remove").addEventListener("click", () => take(null));

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    if (event.dataTransfer.files.length === 1) take(event.dataTransfer.files[0]);
    else report(new Refusal("Drop one file at a time."));
  });
}
addEventListener("pageshow", refresh); // a browser may have put back the form's earlier values
