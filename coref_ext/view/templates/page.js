"use strict";
const TARGETS = ".mention, aside button";
const statusLine = document.getElementById("status");
const hint = statusLine.textContent;

// The mentions and list entries that belong with a mention, an entity's button or an error's.
function groupOf(target) {
  const { entity, mistake, mistakes, span } = target.dataset;
  const number = mistake ?? mistakes?.split(" ")[0];
  let selector = `[data-span="${span}"]`;
  if (entity) selector = `[data-entity="${entity}"]`;
  else if (number) selector = `[data-mistakes~="${number}"], [data-mistake="${number}"]`;
  return [...target.closest("section").querySelectorAll(selector)];
}

const stopsOf = (target) => groupOf(target).filter((each) => each.matches(".mention[tabindex]"));

// An entity's button, which a search may have taken out of the list.
const entryOf = (target) => entriesOf(target.closest("section"))[target.dataset.entity - 1];

let lit = { target: null, group: [] };
function light(target) {
  if (target === lit.target) return;
  for (const each of lit.group) each.classList.remove("lit");
  lit = { target, group: target ? groupOf(target) : [] };
  for (const each of lit.group) each.classList.add("lit");
  if (!target) statusLine.textContent = hint;
  else if (!target.dataset.entity) statusLine.textContent = target.dataset.notes ?? target.textContent;
  else statusLine.textContent = [entryOf(target).textContent, target.dataset.notes].filter(Boolean).join(". ");
}

// Parts out of sight have only a guessed height, so a far jump is made again once its surroundings are laid out.
function reveal(mention) {
  const { top, bottom } = mention.getBoundingClientRect();
  if (top > 80 && bottom < innerHeight - 80) return;
  const centre = () => mention.scrollIntoView({ block: "center" });
  centre();
  requestAnimationFrame(() => requestAnimationFrame(centre));
}

function goTo(mention) {
  mention.focus({ preventScroll: true });
  reveal(mention);
}

// The mention nearest to the place clicked on an entity's chart.
function nearest(stops, chart, event) {
  const { left, width } = chart.getBoundingClientRect();
  const word = ((event.clientX - left) / width) * chart.closest("section").dataset.words;
  const distance = (stop) => Math.abs(parseInt(stop.dataset.span) - word);
  return stops.reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
}

// What has the focus stays lit while the pointer is over nothing else.
const focused = () => document.activeElement.closest(TARGETS);
document.addEventListener("mouseover", (event) => light(event.target.closest(TARGETS) ?? focused()));
document.addEventListener("focusin", () => light(focused()));
document.addEventListener("focusout", () => light(null));

document.addEventListener("click", (event) => {
  const target = event.target.closest(TARGETS);
  if (!target) return;
  const stops = stopsOf(target);
  const chart = event.target.closest("svg");
  if (chart) {
    goTo(nearest(stops, chart, event));
  } else if (target.matches("button")) {
    target.focus();
    reveal(stops.find((each) => each.matches(".wrong") && target.dataset.mistake) ?? stops[0]);
  } else if (!target.matches("[tabindex]")) {
    stops.find((each) => each.dataset.span === target.dataset.span).focus({ preventScroll: true });
  }
});

document.addEventListener("keydown", (event) => {
  const target = focused();
  if (!target || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") target.blur();
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = stopsOf(target);
  const place = stops.indexOf(target);
  goTo(stops[place < 0 ? 0 : (place + step + stops.length) % stops.length]);
});

// One document shows at a time. The address ends in its number, so it can be linked to.
const picker = document.getElementById("picker");
if (picker) {
  const [filter, previous, next, place] = ["filter", "previous", "next", "place"].map((id) => document.getElementById(id));
  const sections = [...document.querySelectorAll("section")];
  const options = sections.map((section, index) => new Option(section.dataset.name, index + 1));
  const texts = sections.map((each) => `${each.dataset.name}\n${each.querySelector(".text").textContent}`.toLowerCase());

  const show = (number) => {
    picker.value = number;
    if (picker.selectedIndex < 0) picker.selectedIndex = 0;
    sections.forEach((section, index) => (section.hidden = String(index + 1) !== picker.value));
    place.textContent = picker.length ? `${picker.selectedIndex + 1} / ${picker.length}` : "no match";
    previous.disabled = picker.selectedIndex <= 0;
    next.disabled = picker.selectedIndex >= picker.length - 1;
    if (picker.value) history.replaceState(null, "", `#${picker.value}`);
    light(null);
    scrollTo(0, 0);
  };
  const narrow = () => {
    const wanted = filter.value.toLowerCase();
    picker.length = 0;
    options.forEach((option, index) => texts[index].includes(wanted) && picker.add(option));
    show(location.hash.slice(1));
  };
  filter.addEventListener("input", narrow);
  picker.addEventListener("change", () => show(picker.value));
  previous.addEventListener("click", () => show(picker.options[picker.selectedIndex - 1].value));
  next.addEventListener("click", () => show(picker.options[picker.selectedIndex + 1].value));
  addEventListener("hashchange", narrow);
  narrow();
}
