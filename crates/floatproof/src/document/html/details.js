// All that is known of one result, shown under its row.

function details(row) {
  const fact = ([label, lines, isCode]) => [
    html("dt", {}, label),
    html(
      "dd",
      {},
      lines.map((line) => html("div", {}, isCode ? html("code", {}, line) : prose(line))),
    ),
  ];
  const facts = [row.facts.map(fact), row.code.map(pasteable)].flat();
  // The mark of the function itself has no text, and adds little to the others.
  const marks = row.marks.filter((mark) => mark.text != null || row.marks.length === 1);
  const parts = [
    marks.map((mark) => excerpt({ ...mark, row })),
    row.table && dataTable(row.table),
    facts.length > 0 && html("dl", {}, facts),
    row.plot && plots(row.plot),
  ];
  const cell = html("td", { colspan: 4 }, parts);
  if (!cell.hasChildNodes()) cell.append("No further details.");
  return html("tr", { class: `details ${row.tone}`, id: `details-${row.index}` }, cell);
}

/** A marked line between its neighbours, or the bare expression if the page lacks the file. */
function excerpt(mark) {
  const { source, line, expression } = mark;
  const note = annotation({ ...mark, text: mark.text ?? "" }, placeLink(mark));
  if (source == null) {
    const quoted = html(
      "div",
      { class: "line" },
      html("span", { class: "number" }, line),
      html("code", {}, expression),
    );
    return html("div", { class: "listing excerpt" }, expression ? quoted : null, note);
  }
  const neighbour = (other) =>
    sources[source].lines[other - 1]?.trim() ? codeLine(source, other, []) : null;
  return html(
    "div",
    { class: "listing excerpt" },
    neighbour(line - 1),
    codeLine(source, line, [mark]),
    note,
    neighbour(line + 1),
  );
}

function pasteable([label, lines]) {
  const text = html("pre", {}, lines.join("\n"));
  const copy = button(
    "Copy",
    async () => {
      getSelection().selectAllChildren(text);
      try {
        await navigator.clipboard.writeText(text.textContent);
        copy.textContent = "Copied";
      } catch {
        copy.textContent = "Selected";
      }
    },
    { "aria-live": "polite" },
  );
  return [html("dt", {}, label), html("dd", { class: "pasteable" }, text, copy)];
}

function dataTable({ caption, head, rows: lines }) {
  const cell = (value) =>
    html("td", {}, typeof value === "string" ? value : sourceLink(value, String(value.line)));
  return html(
    "div",
    { class: "data", role: "region", "aria-label": caption, tabindex: 0 },
    html(
      "table",
      {},
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          head.map((text) => html("th", { scope: "col" }, text)),
        ),
      ),
      html(
        "tbody",
        {},
        lines.map((line) => html("tr", {}, line.map(cell))),
      ),
    ),
  );
}
