"use strict";
// Searching and sorting a document's list of entities. It is kept in groups, of which only those in sight are laid out.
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

document.addEventListener("input", (event) => {
  const tools = event.target.closest(".tools");
  if (!tools) return;
  const wanted = folded(tools.querySelector("input").value).split(/\s+/);
  const matches = (names) => wanted.every((word) => names.includes(word));
  const shown = entriesOf(tools.closest("section")).filter((entry) => matches(folded(namesOf(entry))));
  shown.sort(ORDERS[tools.querySelector("select").value]);
  const list = tools.nextElementSibling;
  list.replaceChildren();
  for (let start = 0; start < shown.length; start += GROUP) {
    list.appendChild(document.createElement("div")).append(...shown.slice(start, start + GROUP));
  }
  const aside = tools.closest("aside");
  aside.scrollTop = Math.min(aside.scrollTop, tools.parentElement.offsetTop);
});
