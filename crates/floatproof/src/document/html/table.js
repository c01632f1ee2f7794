// The table of results: its filters, its order, its pages, and the keys and links that move in it.

const PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });
const state = { order: rows, matches: rows, page: 0, open: new Set(), sort: "index", direction: 1 };
const filters = ["filter", "verdict", "file"].map(byId);

function searchable(row) {
  row.words ??= [
    row.word,
    row.name,
    row.check,
    placeOf(row),
    row.text,
    row.facts.map((fact) => fact[1]),
  ]
    .flat(2)
    .join("\n")
    .toLowerCase();
  return row.words;
}

function applyFilters() {
  const [text, word, file] = filters.map((filter) => filter.value);
  const terms = text.toLowerCase().split(/\s+/).filter(Boolean);
  state.matches = state.order.filter(
    (row) =>
      (!word || row.word === word) &&
      (!file || row.file === file) &&
      terms.every((term) => searchable(row).includes(term)),
  );
  showPage(0);
}

function sortBy(heading) {
  const key = heading.dataset.sort;
  state.direction = key === state.sort ? -state.direction : 1;
  state.sort = key;
  const compare = (a, b) =>
    key === "index"
      ? a.index - b.index
      : collator.compare(a[key], b[key]) || (key === "file" && a.line - b.line);
  state.order = [...rows].sort((a, b) => state.direction * compare(a, b));
  byId("results").querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.parentElement.setAttribute("aria-sort", state.direction > 0 ? "ascending" : "descending");
  applyFilters();
}

function showPage(page) {
  const { length } = state.matches;
  const [start, end] = [page * PAGE, Math.min(length, (page + 1) * PAGE)];
  if (page < 0 || (page > 0 && start >= length)) return;
  state.page = page;
  byId("rows").replaceChildren(...state.matches.slice(start, end).flatMap(tableRows));
  const part = length > PAGE ? `${number(start + 1)}–${number(end)} of ` : "";
  const whole = length < rows.length ? `, out of ${number(rows.length)}` : "";
  byId("count").textContent = `${part}${number(length)} ${length === 1 ? "row" : "rows"}${whole}`;
  // A button that is really disabled would drop the focus.
  for (const [id, isLast] of [
    ["previous", start === 0],
    ["next", end === length],
  ]) {
    fill(byId(id), { "aria-disabled": isLast }, []).hidden = length <= PAGE;
  }
}

function turn(pages) {
  showPage(state.page + pages);
  byId("rows").previousElementSibling.scrollIntoView({ block: "nearest" });
}

function tableRows(row) {
  const isOpen = state.open.has(row);
  const opener = button(row.name, () => toggle(row), {
    id: `open-${row.index}`,
    class: "opener",
    "aria-expanded": isOpen,
  });
  const click = (event) => {
    if (!event.target.closest("a, button") && getSelection().isCollapsed) toggle(row);
  };
  const summary = html(
    "tr",
    { class: `result ${row.tone}`, click },
    html("td", {}, badge(row.tone, row.word)),
    html("td", {}, opener, html("small", {}, row.check)),
    html("td", {}, placeLink(row)),
    html("td", {}, html("div", { class: "message" }, prose(row.text))),
  );
  return isOpen ? [summary, details(row)] : [summary];
}

function toggle(row) {
  const opener = byId(`open-${row.index}`);
  if (state.open.delete(row)) {
    byId(`details-${row.index}`).remove();
  } else {
    state.open.add(row);
    opener.closest("tr").after(details(row));
  }
  opener.setAttribute("aria-expanded", state.open.has(row));
}

/** Turns to the page of a row, clears filters that hide it, and returns its button. */
function showRow(row) {
  if (!state.matches.includes(row)) {
    filters.forEach((filter) => (filter.value = ""));
    applyFilters();
  }
  const page = Math.floor(state.matches.indexOf(row) / PAGE);
  if (page !== state.page) showPage(page);
  return byId(`open-${row.index}`);
}

function follow() {
  const [kind, first, line] = location.hash
    .slice(1)
    .split("-")
    .map((part, at) => (at ? Number(part) : part));
  if (kind === "result" && rows[first]) {
    const opener = showRow(rows[first]);
    if (!state.open.has(rows[first])) toggle(rows[first]);
    reveal(opener, "start");
  } else if (kind === "source" && sources[first]?.lines[line - 1] != null) {
    reveal(showSource(first, line), "center");
  }
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || (target === byId("filter") && key !== "ArrowDown")) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "/") {
    byId("filter").focus();
    byId("filter").select();
  } else if (target === byId("filter")) {
    byId("rows").querySelector(".opener")?.focus();
  } else if (step && target.matches(".opener")) {
    const next = state.matches[state.matches.indexOf(rows[target.id.slice("open-".length)]) + step];
    if (next) reveal(showRow(next), "nearest");
  } else {
    return;
  }
  event.preventDefault();
}

function startTable() {
  const options = (values) =>
    values.filter(Boolean).map((value) => html("option", { value }, value));
  const distinct = (key) => [...new Set(rows.map((row) => row[key]))];
  fill(byId("verdict"), {}, options(distinct("word")));
  fill(byId("file"), {}, options(distinct("file").sort(collator.compare)));
  filters.forEach((filter) => filter.addEventListener("input", applyFilters));
  for (const heading of document.querySelectorAll("[data-sort]")) {
    heading.addEventListener("click", () => sortBy(heading));
  }
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  const first = rows
    .slice(0, PAGE)
    .find((row) => row.tone === "bad" || row.plot || row.table || row.code.length > 0);
  if (first) state.open.add(first);
  applyFilters();
  byId("plain").remove();
  byId("results").hidden = rows.length === 0;
}

startTable();
startSource();
follow();
addEventListener("keydown", onKey);
addEventListener("hashchange", follow);
// A link to where the address points already changes nothing, but must still lead there.
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && follow());
