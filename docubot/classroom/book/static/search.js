// The search page. MiniSearch finds and ranks the passages of PAGES; this file says what a word
// is, and draws the hits. The language comes from the template: `stemmer` and the messages.

const WORD = /[\p{L}\p{M}\p{N}_]+(?:·[\p{L}\p{M}]+)*/gu; // an apostrophe separates two words
const SHOWN_PER_PAGE = 3;
const BEFORE = 70, AFTER = 150; // characters of excerpt around the word

const fold = (word) => word.toLowerCase().normalize("NFKD").replace(/[\p{M}·]/gu, "");
const words = (text) => text.match(WORD) ?? [];
// A lone letter is what an apostrophe leaves behind, as in «l'esquema».
const meaningful = (word) => word.length > 1;
// Marked, so that a stem matches only a stem and never the start of a longer word.
const stem = (word) => `~${fold(stemmer.stemWord(word))}`;

const known = new Map();
function terms(word) {
  if (!known.has(word)) {
    const forms = [word, ...word.split("_")].filter(meaningful);
    const all = forms.flatMap((form) => [fold(form), stem(fold(form)), stem(form.toLowerCase())]);
    known.set(word, [...new Set(all)]);
  }
  return known.get(word);
}

// The stemmer needs the accents, so a typed word borrows them from the book's own spelling.
function stems(typed) {
  const spellings = [...known.keys()].filter((word) => fold(word) === typed);
  return new Set([typed, ...spellings].map((word) => stem(word.toLowerCase())));
}

function search(query, combineWith) {
  const queries = query.map((word) => ({ combineWith: "OR", queries: [word, ...stems(word)] }));
  return index.search({ combineWith, queries }, {
    tokenize: (term) => [term],
    processTerm: (term) => term,
    prefix: (term) => term.length > 3 && !term.startsWith("~"),
    boostTerm: (term) => (term.startsWith("~") ? 0.3 : 1),
  });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawHit(hit) {
  const { page, anchor, heading, text } = passages[hit.id];
  const score = (word) => terms(word).filter((term) => hit.terms.includes(term)).length;
  const found = [...text.matchAll(WORD)].filter(([word]) => score(word));
  const best = found.reduce((a, b) => (score(b[0]) > score(a[0]) ? b : a));
  const start = text.lastIndexOf(" ", best.index - BEFORE) + 1;
  const end = `${text} `.indexOf(" ", Math.min(best.index + AFTER, text.length));
  const excerpt = [start ? "… " : ""];
  let position = start;
  for (const { 0: word, index } of found.filter(({ index }) => index >= start && index < end)) {
    excerpt.push(text.slice(position, index), element("mark", {}, word));
    position = index + word.length;
  }
  excerpt.push(text.slice(position, end), end < text.length ? " …" : "");
  const href = `${page.url}?${new URLSearchParams({ word: best[0] })}#${anchor}`;
  const link = element("a", { href }, heading);
  return element("div", { className: "hit" }, link, element("p", {}, ...excerpt));
}

function drawPage(page, hits) {
  const title = element("h2", {}, page.passages[0].heading);
  const section = element("section", {}, title, ...hits.slice(0, SHOWN_PER_PAGE).map(drawHit));
  const rest = hits.slice(SHOWN_PER_PAGE);
  if (rest.length) {
    const summary = element("summary", {}, `${report.dataset.more} (${rest.length})`);
    section.append(element("details", {}, summary, ...rest.map(drawHit)));
  }
  return section;
}

const passages = PAGES.flatMap((page) => page.passages.map((passage) => ({ ...passage, page })));
const index = new MiniSearch({ fields: ["text"], tokenize: words, processTerm: terms });
index.addAll(passages.map(({ text }, id) => ({ id, text })));

const report = document.getElementById("search-status");
const typed = new URLSearchParams(location.search).get("q") ?? "";
document.getElementById("query").value = typed;
const query = [...new Set(words(typed).map(fold))].filter(meaningful);
const withAll = search(query, "AND");
const hits = withAll.length ? withAll : search(query, "OR");

// A page ranks by its best few passages, so the lesson on a subject comes before a mention.
const weight = (hits) => hits.slice(0, SHOWN_PER_PAGE).reduce((sum, hit) => sum + hit.score, 0);
const pages = PAGES.map((page) => [page, hits.filter((hit) => passages[hit.id].page === page)])
  .filter(([, hits]) => hits.length)
  .sort(([, a], [, b]) => weight(b) - weight(a));
document.getElementById("search-results").append(...pages.map((page) => drawPage(...page)));
report.textContent = pages.length
  ? `${report.dataset[withAll.length ? "all" : "some"]} ${pages.length}`
  : report.dataset[query.length ? "none" : "empty"];
