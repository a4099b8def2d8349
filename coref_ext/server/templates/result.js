"use strict";
// The result: taking a replacement back, and copying or downloading the text as it then stands.
const editsIn = (parent, selector = "") => [...parent.querySelectorAll(`.edit${selector}`)];
const documents = () => [...result.querySelectorAll(".document")];
const resultText = () => documents().map((each) => each.textContent).join("\n\n");

// A name goes together with the verbs that were made to agree with it.
function toggle(edit) {
  const isMade = edit.ariaPressed === "false";
  for (const each of editsIn(result, `[data-group="${edit.dataset.group}"]`)) {
    each.ariaPressed = isMade;
    each.textContent = isMade ? each.dataset.new : each.dataset.old;
  }
  byId("done").textContent = "";
  describe(edit);
}

function describe(edit) {
  statusLine.textContent = edit.ariaPressed === "true" ? edit.title : `Taken back: ${edit.title}`;
}

async function copy() {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(resultText());
  } else {
    // A browser has no `navigator.clipboard` for plain HTTP from another machine.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", resultText());
      event.preventDefault();
    };
    getSelection().selectAllChildren(byId("rewritten"));
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
    getSelection().empty();
  }
  byId("done").textContent = "Copied.";
}

// The server keeps nothing, so it gets the file again, after a line with the edits that still stand.
async function editedFile() {
  const kept = (each) => editsIn(each, '[aria-pressed="true"]').map(({ dataset }) => [+dataset.start, +dataset.end, dataset.new]);
  const query = new URLSearchParams(answered.query);
  query.set("track_changes", byId("track")?.checked ?? false);
  const body = new Blob([JSON.stringify(documents().map(kept)), "\n", answered.body]);
  return (await send({ path: "view/save", query, body })).blob();
}

async function download() {
  const { name } = byId("download").dataset;
  const content = answered.body instanceof File ? await editedFile() : new Blob([resultText()]);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  failure.textContent = "";
}

const NOT_COPIED = "The browser did not allow copying. Press Download instead.";
result.addEventListener("click", ({ target }) => {
  if (target.matches(".edit")) toggle(target);
  else if (target.id === "copy") copy().catch(() => report(new Refusal(NOT_COPIED)));
  else if (target.id === "download") download().catch(report);
});
result.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".edit")) return;
  follow(null);
  describe(target);
});
result.addEventListener("focusout", ({ target }) => target.matches(".edit") && statusLine.replaceChildren(...hint));

result.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (hasModifier(event) || event.shiftKey || !target.closest("#rewritten")) return;
  if (step) {
    const edits = editsIn(result);
    const { top } = byId("rewritten").getBoundingClientRect();
    const inSight = () => edits.find((each) => each.getBoundingClientRect().top >= top) ?? edits[0];
    (target.matches(".edit") ? edits.at((edits.indexOf(target) + step) % edits.length) : inSight())?.focus();
  } else if (target.matches(".edit") && (key === "Enter" || key === " ")) {
    toggle(target);
  } else {
    return;
  }
  event.preventDefault();
});
