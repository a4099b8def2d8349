"use strict";
// A document's list of entities: searching, sorting and walking it, and opening it on a phone.
// It is kept in groups, of which only those in sight are laid out.
const GROUP = 50;
const entries = new WeakMap();

// All of a section's entity buttons, by number.
function entriesOf(section) {
  if (!entries.has(section)) entries.set(section, [...section.querySelectorAll(".entities button")]);
  return entries.get(section);
}

// "zoe" finds "Zoë", and a straight apostrophe a curly one.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
const namesOf = (entry) => [...entry.querySelectorAll(".name, .aliases")].map((each) => each.textContent).join("\n");
const collator = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  count: () => 0,
  first: (one, other) => one.dataset.first - other.dataset.first,
  name: (one, other) => collator.compare(one.firstChild.textContent, other.firstChild.textContent),
};

// Each list is one stop for Tab, and the arrows move within it.
const LISTS = ".entities, .errors";
function setTabStop(list, entry = list.querySelector("button")) {
  for (const each of list.querySelectorAll('[tabindex="0"]')) each.tabIndex = -1;
  if (entry) entry.tabIndex = 0;
}

const setTabStops = () => document.querySelectorAll(LISTS).forEach((list) => setTabStop(list));
setTabStops();
document.addEventListener("focusin", ({ target }) => target.closest(LISTS) && setTabStop(target.closest(LISTS), target));

document.addEventListener("input", ({ target }) => {
  const tools = target.closest(".tools");
  if (!tools) return;
  const all = entriesOf(tools.closest("section"));
  const wanted = folded(tools.querySelector("input").value).split(/\s+/);
  const type = tools.querySelector(".type")?.value;
  const hasType = (entry) => !type || entry.dataset.type === type;
  const matches = (names) => wanted.every((word) => names.includes(word));
  const shown = all.filter((entry) => hasType(entry) && matches(folded(namesOf(entry))));
  shown.sort(ORDERS[tools.querySelector(".order").value]);
  const list = tools.nextElementSibling;
  list.replaceChildren();
  for (let start = 0; start < shown.length; start += GROUP) {
    list.appendChild(document.createElement("div")).append(...shown.slice(start, start + GROUP));
  }
  setTabStop(list);
  for (const entry of all) entry.classList.toggle("lit", lit.group.includes(entry));
  if (target.matches(".type")) {
    for (const mention of within(tools, ".mention[data-entity]")) mention.classList.toggle("muted", !hasType(entryOf(mention)));
  }
  const aside = tools.closest("aside");
  aside.scrollTop = Math.min(aside.scrollTop, tools.parentElement.offsetTop);
});

// On a phone, a button opens the list over the text.
const listButton = document.getElementById("list");
const shownList = () => document.querySelector("section:not([hidden]) aside");
const showList = (isOpen) => listButton.setAttribute("aria-expanded", isOpen);
const isListOpen = () => listButton.getAttribute("aria-expanded") === "true";

listButton.addEventListener("click", () => {
  showList(!isListOpen());
  if (isListOpen()) shownList()?.querySelector("summary").focus({ preventScroll: true }); // a search box would raise the keyboard
});
document.addEventListener("focusin", ({ target }) => target.closest("aside, #list") || showList(false));
document.addEventListener("click", ({ target }) => target.closest("aside, #list") || showList(false));

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const list = target.closest(LISTS) ?? (target.matches(".tools input") && target.closest(".tools").nextElementSibling);
  if (hasModifier(event) || event.isComposing) return;
  if (key === "/" && shownList() && !target.matches('textarea, input:not([type="checkbox"], [type="range"])')) {
    const search = shownList().querySelector(".tools input");
    showList(true);
    search.closest("details").open = true;
    search.focus({ preventScroll: isInSight(search) });
    search.select();
  } else if (key === "Escape" && target.closest("aside") && !(target.matches("input") && target.value)) {
    target.closest("section").querySelector(".text").focus({ preventScroll: true });
  } else if (list && key === "Enter" && target.matches("input")) {
    list.querySelector("button")?.click();
  } else if (list && (key === "ArrowDown" || key === "ArrowUp")) {
    const buttons = [...list.querySelectorAll("button")];
    const next = buttons[buttons.indexOf(target) + (key === "ArrowDown" ? 1 : -1)];
    (next ?? (key === "ArrowUp" ? list.parentElement.querySelector("input") : null))?.focus();
  } else {
    return;
  }
  event.preventDefault();
});
