// The annotated source. A long file is shown a stretch at a time.

const STRETCH = 400;
const FIRST_NOTES = 3;
const MORE_NOTES = 50;

/** For each file, the marks on each line. Rows come gravest first, and so do these. */
const marksByLine = sources.map(() => new Map());
for (const row of rows) {
  for (const mark of row.marks.filter(({ source }) => source != null)) {
    const lines = marksByLine[mark.source];
    if (!lines.has(mark.line)) lines.set(mark.line, []);
    lines.get(mark.line).push({ ...mark, row });
    sources[mark.source].isStale ||= mark.expression !== "" && mark.span == null;
  }
}

/** One line, with the spans of the gravest of its marks picked out. */
function codeLine(source, line, marks) {
  const [text, tone] = [sources[source].lines[line - 1], marks[0]?.row.tone];
  const spans = marks
    .filter((mark) => mark.span && mark.row.tone === tone)
    .map((mark) => mark.span);
  const code = html("code");
  let done = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    code.append(text.slice(done, start), html("mark", {}, text.slice(Math.max(start, done), end)));
    done = end;
  }
  code.append(text.slice(done));
  return html(
    "div",
    { class: tone ? `line marked ${tone}` : "line" },
    html("span", { class: "number" }, line),
    code,
  );
}

function annotation(mark, link) {
  const { row, role, text } = mark;
  return html(
    "div",
    { class: `annotation ${row.tone}` },
    badge(row.tone, role),
    " ",
    link,
    " ",
    prose(text ?? (row.tone === "bad" && row.marks.length > 1 ? "" : row.text)),
  );
}

/** The annotations of one line, a few at a time. */
function annotations(marks, count) {
  const linked = (mark) =>
    annotation(mark, html("a", { href: `#result-${mark.row.index}` }, mark.row.name));
  const shown = marks.slice(0, count).map(linked);
  if (marks.length <= count) return shown;
  const more = html(
    "div",
    { class: "annotation" },
    button(`${number(marks.length - count)} more on this line`, () => {
      const next = annotations(marks.slice(count), MORE_NOTES);
      more.replaceWith(...next);
      next[0].querySelector("a").focus();
    }),
  );
  return [...shown, more];
}

/** Shows the stretch of a file that holds a line, and returns that line. */
function showSource(source, wanted) {
  const { lines, isStale } = sources[source];
  const first = Math.max(1, Math.min(wanted - STRETCH / 2, lines.length - STRETCH + 1));
  const last = Math.min(lines.length, first + STRETCH - 1);
  const parts = [];
  for (let line = first; line <= last; line++) {
    const marks = marksByLine[source].get(line) ?? [];
    parts.push(fill(codeLine(source, line, marks), { id: `line-${line}`, tabindex: -1 }, []));
    parts.push(annotations(marks, FIRST_NOTES));
  }
  const beyond = (line, count, where) =>
    count > 0 && html("p", {}, sourceLink({ source, line }, `${number(count)} more ${where}`));
  byId("listing").replaceChildren(
    html(
      "div",
      {},
      beyond(first - 1, first - 1, "above"),
      parts,
      beyond(last + 1, lines.length - last, "below"),
    ),
  );
  byId("shown").value = source;
  byId("stale").hidden = !isStale;
  return byId(`line-${wanted}`);
}

/** Shows a file at its gravest mark. */
function chooseSource(source) {
  const [line = 1] = marksByLine[source].keys();
  const [element, listing] = [showSource(source, line), byId("listing")];
  listing.scrollTop = (element?.offsetTop ?? 0) - listing.clientHeight / 3;
}

function startSource() {
  byId("source").hidden = byId("skip").hidden = sources.length === 0;
  const options = sources.map(({ name }, value) => html("option", { value }, name));
  options.sort((a, b) => (a.textContent < b.textContent ? -1 : 1));
  fill(byId("shown"), { change: (event) => chooseSource(Number(event.target.value)) }, options);
  if (sources.length > 0) chooseSource(0);
}
