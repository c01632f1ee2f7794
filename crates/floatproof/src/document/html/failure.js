// A map of the inputs on which something fails.

const CELLS = { f: "fails", p: "passes", u: "not covered", x: "not decided" };

function failureFigure(view, plot) {
  const counts = Object.entries(CELLS)
    .map(([letter, word]) => ({
      letter,
      word,
      count: view.cells.split(letter).length - 1,
    }))
    .filter(({ count }) => count > 0);
  const summary = `${view.axes.map(stretch).join(", and ")}${plot.fixed && `, with ${plot.fixed}`}.`;
  const tally = counts.map(({ word, count }) => `${word}: ${number(count)}`).join(", ");
  // A value stands at the middle of its cell.
  const axes = view.axes.map((axis) => {
    const centred = (position) => (position * (axis.values.length - 1) + 0.5) / axis.values.length;
    return { ...axis, ticks: axis.ticks.map(([position, text]) => [centred(position), text]) };
  });
  const bottom = axes.length > 1 ? 280 : 64;
  const description = `${view.title}: ${summary} Of ${number(view.cells.length)} inputs, ${tally}.`;
  const drawing = chart(description, bottom, axes, (up) => {
    const [x, y = 0.5] = axes.map((axis) => (axis.mark + 0.5) / axis.values.length);
    return [counts.map(({ letter }) => cellsOf(view, letter, up)), ring(across(x), up(y))];
  });
  const swatch = (letter) =>
    svg("rect", { class: `cell-${letter}`, width: "100%", height: "100%" });
  const keys = counts.map(({ letter, word, count }) => [
    swatch(letter),
    `${word} (${number(count)})`,
  ]);
  return html(
    "figure",
    {},
    html("h4", {}, view.title),
    drawing,
    legend([...keys, [ring(8, 8), "counterexample"]]),
    html("figcaption", {}, summary),
    readout(view, drawing, bottom),
  );
}

/** One shape for all the cells that have a letter. */
function cellsOf({ axes, cells }, letter, up) {
  const [columns, lines = 1] = axes.map((axis) => axis.values.length);
  let d = "";
  for (let line = 0; line < lines; line++) {
    const runs = cells.slice(line * columns, (line + 1) * columns).matchAll(`${letter}+`);
    for (const { index, 0: run } of runs) {
      const [left, right] = [index, index + run.length].map((at) => across(at / columns));
      d += `M${left} ${up(line / lines)}H${right}V${up((line + 1) / lines)}H${left}z`;
    }
  }
  return svg("path", { class: `cell-${letter}`, "shape-rendering": "crispEdges", d });
}

/** Names the input under the pointer, or the one to which the arrow keys have moved. */
function readout({ axes, cells }, drawing, bottom) {
  const text = html("p", { class: "readout", "aria-live": "polite" });
  const sizes = [0, 1].map((at) => axes[at]?.values.length ?? 1);
  const [width, height] = [(AREA.right - AREA.left) / sizes[0], (bottom - AREA.top) / sizes[1]];
  const cursor = svg("rect", { class: "cursor", width, height });
  let cell = [0, 1].map((at) => axes[at]?.mark ?? 0);
  const move = (to) => {
    cell = to.map((index, at) => Math.max(0, Math.min(sizes[at] - 1, Math.floor(index))));
    const values = axes.map((axis, at) => `${axis.name} = ${axis.values[cell[at]]}`);
    text.textContent = `${values.join(", ")}: ${CELLS[cells[cell[1] * sizes[0] + cell[0]]]}`;
    fill(cursor, { x: AREA.left + cell[0] * width, y: bottom - (cell[1] + 1) * height }, []);
  };
  const pointermove = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = point.matrixTransform(drawing.getScreenCTM().inverse());
    move([(x - AREA.left) / width, (bottom - y) / height]);
  };
  const keydown = (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[
      event.key
    ];
    if (!step || event.altKey) return;
    event.preventDefault();
    move(cell.map((index, at) => index + step[at]));
  };
  fill(drawing, { tabindex: 0, pointermove, keydown }, [cursor]);
  move(cell);
  return text;
}
