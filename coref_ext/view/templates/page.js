"use strict";
// Following an entity through the text, by pointer, keys and the footer's buttons.
const TARGETS = ".mention, aside button";
const MARGIN = 80; // pixels at the window's top and bottom, which the header and the footer may cover
const [statusLine, progress, back, forward] = ["status", "progress", "back", "forward"].map((id) => document.getElementById(id));
const hint = [...statusLine.childNodes];

// A selector for the mentions and list entries that belong with a mention, an entity's button or an error's.
function selectorOf(target) {
  const { entity, mistake, mistakes, span } = target.dataset;
  const number = mistake ?? mistakes?.split(" ")[0];
  if (entity) return `[data-entity="${entity}"]`;
  return number ? `[data-mistakes~="${number}"], [data-mistake="${number}"]` : `[data-span="${span}"]`;
}

const within = (target, selector) => [...target.closest("section").querySelectorAll(selector)];
const stopsOf = (target) => within(target, `.mention[tabindex]:is(${selectorOf(target)})`);

// An entity's button, which a search may have taken out of the list.
const entryOf = (target) => entriesOf(target.closest("section"))[target.dataset.entity - 1];

let lit = { target: null, group: [] };
function light(target) {
  if (target === lit.target) return;
  if (!lit.group.includes(target) || selectorOf(target) !== selectorOf(lit.target)) {
    for (const each of lit.group) each.classList.remove("lit");
    lit.group = target ? within(target, selectorOf(target)) : [];
    for (const each of lit.group) each.classList.add("lit");
  }
  lit.target = target;
  if (!target) statusLine.replaceChildren(...hint);
  else if (!target.dataset.entity) statusLine.textContent = target.dataset.notes ?? target.textContent;
  else statusLine.textContent = [entryOf(target).textContent, target.dataset.notes].filter(Boolean).join(". ");
}

// The mention or list entry last chosen. It stays lit while the pointer is over no other, and steps start from it.
let followed = null;
function follow(target) {
  followed?.classList.remove("current");
  followed = target;
  followed?.classList.add("current");
  light(target);
  const stops = target ? stopsOf(target) : [];
  const place = stops.indexOf(target) + 1;
  progress.textContent = place ? `${place.toLocaleString()} / ${stops.length.toLocaleString()}` : "";
  back.disabled = forward.disabled = !target;
}

function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// The first of these mentions that the reader has not scrolled past, or else the very first.
function firstAhead(stops) {
  const isAhead = (element) => element.getBoundingClientRect().bottom > Math.min(MARGIN, scrollY);
  // A part is measured before its mentions: measuring those lays it out, which for a whole book takes seconds.
  return stops.find((stop) => isAhead(stop.closest(".text > div")) && isAhead(stop)) ?? stops[0];
}

// Parts out of sight have only a guessed height, so a far jump is made again while its surroundings are laid out.
let revealing;
function reveal(mention, frames = 6) {
  cancelAnimationFrame(revealing);
  const { top, bottom } = mention.getBoundingClientRect();
  if (top < MARGIN || bottom > innerHeight - MARGIN) mention.scrollIntoView({ block: "center" });
  if (frames) revealing = requestAnimationFrame(() => reveal(mention, frames - 1));
}

function goTo(mention, takesFocus = true) {
  if (!mention) return;
  follow(mention);
  if (takesFocus) mention.focus({ preventScroll: true });
  reveal(mention);
}

// The stop before or after the one that is followed. A reader who has scrolled away goes on from there.
function stepped(stops, step) {
  const isHere = stops.includes(followed) && isInSight(followed);
  const place = isHere ? stops.indexOf(followed) + step : stops.indexOf(firstAhead(stops)) + Math.min(step, 0);
  return stops.at(place % stops.length);
}

// The mention nearest to the place clicked on an entity's chart.
function nearest(stops, chart, event) {
  const { left, width } = chart.getBoundingClientRect();
  const word = ((event.clientX - left) / width) * chart.closest("section").dataset.words;
  const distance = (stop) => Math.abs(parseInt(stop.dataset.span) - word);
  return stops.reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
}

document.addEventListener("mouseover", (event) => light(event.target.closest(TARGETS) ?? followed));
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(TARGETS) && target !== followed) follow(target);
  else if (target.matches(".text")) follow(null);
});

// A group such as the text is one stop for Tab. While the focus is inside it, Shift+Tab leaves it in one press too.
for (const [type, tabIndex] of [["focusin", -1], ["focusout", 0]]) {
  document.addEventListener(type, ({ target }) => {
    const group = target.parentElement?.closest('[role="group"][tabindex]');
    if (group) group.tabIndex = tabIndex;
  });
}

back.addEventListener("click", () => goTo(stepped(stopsOf(followed), -1), false));
forward.addEventListener("click", () => goTo(stepped(stopsOf(followed), 1), false));

document.addEventListener("click", (event) => {
  const target = event.target.closest(TARGETS);
  if (!target) return;
  const stops = stopsOf(target);
  const chart = event.target.closest("svg");
  if (target.matches(".mention")) {
    stops.find((each) => each.dataset.span === target.dataset.span).focus({ preventScroll: true });
  } else if (target.dataset.mistake) {
    goTo(stops.find((each) => each.matches(".wrong")) ?? stops[0]);
  } else {
    goTo(chart ? nearest(stops, chart, event) : firstAhead(stops));
  }
});

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (hasModifier(event) || event.shiftKey || !target.matches(`${TARGETS}, .text, footer button`)) return;
  const along = { ArrowRight: 1, ArrowLeft: -1 }[key];
  const across = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "Escape") {
    target.closest(".text")?.focus({ preventScroll: true });
    follow(null);
  } else if (along && followed) {
    goTo(stepped(stopsOf(followed), along));
  } else if ((along && target.matches(".text")) || (across && target.matches(".mention"))) {
    goTo(stepped(within(target, ".mention[tabindex]:not(.muted)"), along ?? across));
  } else {
    return;
  }
  event.preventDefault();
});
