"use strict";
const RESULTS = 100, DOCUMENTS = 10, PASSAGES = 3, MORE_PASSAGES = 50;  // shown at a time
const REACH = 300;  // characters, on either side of a mention in a very long sentence

const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent);
const counted = (number, one, many = one + "s") => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f.]/g, "").replaceAll("’", "'").toLowerCase();

// The most mentioned first. `documents` has their numbers, with spaces between.
const entities = dataOf("entities").map(([id, name, aliases, type, mentions, formerIds, documents]) => (
  {id, name, aliases, type, mentions, formerIds, documents}
));
const parts = dataOf("parts");  // [first document, file or null]
const linkTo = (entity) => "#" + encodeURIComponent(entity.id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function facts(entity) {
  const documents = entity.documents.split(" ").length;
  return [entity.type, counted(documents, "document"), counted(entity.mentions, "mention")].filter(Boolean);
}

// Searching

let matches = [], current = null;

function search() {
  const query = folded(byId("search").value).trim(), type = byId("type").value;
  const words = query.split(/\s+/).filter(Boolean), exact = [], others = [];
  const id = byId("search").value.trim();
  for (const entity of entities) {
    if (type && entity.type !== type) continue;
    if (query) entity.names ??= folded(["", entity.name, ...entity.aliases, ""].join("\n"));
    if (entity.id === id || entity.formerIds.includes(id)) exact.unshift(entity);
    else if (words.every((word) => entity.names.includes(word))) {
      (query && entity.names.includes(`\n${query}\n`) ? exact : others).push(entity);
    }
  }
  matches = exact.concat(others);
  byId("found").textContent = matches.length ? counted(matches.length, "entity", "entities") : "No entity matches.";
  byId("results").replaceChildren();
  byId("scroller").scrollTop = 0;
  listMore();
}

function listMore() {
  const list = byId("results"), shown = list.children.length;
  for (const entity of matches.slice(shown, shown + RESULTS)) {
    const details = [facts(entity).join(" · "), entity.aliases.slice(0, 8).join(", ")].filter(Boolean);
    const lines = details.map((text) => element("small", {}, text));
    list.append(element("li", {}, element("a", {href: linkTo(entity)}, element("bdi", {}, entity.name), ...lines)));
  }
  byId("more-results").hidden = list.children.length >= matches.length;
  markCurrent();
}

function markCurrent() {
  for (const link of byId("results").querySelectorAll("a")) {
    link.ariaCurrent = current && link.getAttribute("href") === linkTo(current) ? "true" : null;
  }
}

// Loading texts

const loading = new Map(), waiting = new Map();

function receive(part, documents) {  // called by each file of index_files/
  waiting.get(part)?.(documents);
}

function load(part) {
  const file = parts[part][1];
  if (!loading.has(part)) {
    loading.set(part, new Promise((resolve, reject) => {
      if (!file) return resolve(dataOf(`part-${part}`));
      waiting.set(part, resolve);
      const onerror = () => {
        loading.delete(part);
        reject(new Error(`${file} is missing. Keep that folder beside this page, and reload.`));
      };
      document.head.append(element("script", {src: file, onerror}));
    }));
  }
  return loading.get(part);
}

async function documentAt(number) {
  const part = parts.findLastIndex(([first]) => first <= number);
  const [id, text, sentences, marks] = (await load(part))[number - parts[part][0]];
  return {id, letters: Array.from(text), sentences, marks};  // offsets count code points
}

// Showing an entity

function passagesOf({letters, sentences, marks}, entity) {
  const passages = [];
  let sentence = 0;
  for (const [start, end, index] of marks) {
    if (entities[index] !== entity || end <= passages.at(-1)?.[1]) continue;
    while (sentences[sentence + 1] <= start) sentence++;
    let after = sentence + 1;
    while (sentences[after] < end) after++;
    const from = Math.max(sentences[sentence], start - REACH), to = Math.min(sentences[after] ?? letters.length, end + REACH);
    if (from < passages.at(-1)?.[1]) passages.at(-1)[1] = to;
    else passages.push([from, to]);
  }
  return passages;
}

// The entity's own mentions are marked. Any other that does not overlap one is a link.
function paragraph({letters, marks}, entity, [from, to]) {
  const inside = marks.filter(([start, end]) => from <= start && end <= to);
  const own = inside.filter(([, , index]) => entities[index] === entity);
  const made = element("p", {dir: "auto"}), text = (start, end) => letters.slice(start, end).join("");
  for (const [start, end, index] of inside) {
    const isOwn = entities[index] === entity;
    if (start < from || (!isOwn && own.some(([left, right]) => left < end && start < right))) continue;
    const link = {href: linkTo(entities[index]), title: entities[index].name};
    made.append(text(from, start), element(isOwn ? "mark" : "a", isOwn ? {} : link, text(start, end)));
    from = end;
  }
  made.append(text(from, to));
  return made;
}

function article(text, entity) {
  const passages = passagesOf(text, entity), more = element("button", {});
  const made = element("article", {}, element("h3", {}, text.id), more);
  const show = (count) => {
    more.before(...passages.splice(0, count).map((passage) => paragraph(text, entity, passage)));
    more.textContent = counted(passages.length, "more passage");
    if (!passages.length) more.remove();
  };
  more.onclick = () => show(MORE_PASSAGES);
  show(PASSAGES);
  return made;
}

let unread = [];  // the current entity's documents that are not shown yet

async function readMore() {
  const entity = current, numbers = unread, button = byId("more-documents");
  button.disabled = true;
  const shown = await Promise.all(numbers.slice(0, DOCUMENTS).map(documentAt)).then(
    (texts) => texts.map((text) => article(text, entity)),
    (error) => [element("p", {role: "alert"}, error.message)],
  );
  if (numbers !== unread) return;  // another entity was chosen meanwhile
  unread.splice(0, DOCUMENTS);
  byId("passages").append(...shown);
  Object.assign(button, {disabled: false, hidden: !unread.length, textContent: counted(unread.length, "more document")});
}

function showEntity() {
  const id = new URLSearchParams("id=" + location.hash.slice(1)).get("id");
  current = id ? entities.find((one) => one.id === id || one.formerIds.includes(id)) : entities[0];
  unread = current ? current.documents.split(" ").map(Number) : [];
  byId("name").textContent = current?.name ?? (id ? `No entity has the id ${id}.` : "No document names an entity.");
  byId("facts").textContent = current ? [current.id, ...facts(current)].join(" · ") : "";
  byId("aliases").textContent = current?.aliases.length ? "Also: " + current.aliases.join(", ") : "";
  byId("passages").replaceChildren();
  byId("more-documents").hidden = true;
  markCurrent();
  readMore();
}

byId("search").oninput = byId("type").onchange = search;
byId("more-results").onclick = listMore;
byId("more-documents").onclick = readMore;
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  if (matches.length) location.hash = linkTo(matches[0]);
};
addEventListener("hashchange", () => {
  showEntity();
  byId("name").scrollIntoView({block: "nearest"});
});
search();
showEntity();
