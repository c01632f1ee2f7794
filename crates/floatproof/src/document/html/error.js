// Round-off error against one input, with a point for each run.

/** The most powers of ten on an axis of errors, so that a few tiny ones do not flatten the rest. */
const MOST_DECADES = 40;

function errorFigure(view, plot) {
  const errors = view.errors.map((text) => (text === "inf" ? Infinity : Number(text)));
  const bound = view.bound == null ? null : Number(view.bound);
  const y = errorAxis(view.measure, errors, bound, errors[view.mark]);
  const worst = view.errors[errors.indexOf(Math.max(...errors))];
  const summary = [
    `${number(errors.length)} inputs against exact arithmetic${view.fixed ? `, with ${view.fixed}` : ""}.`,
    `The greatest ${view.measure} among them is ${worst}.`,
    "bound" in view &&
      (bound == null ? "No finite bound is certified." : `The certified bound is ${view.bound}.`),
  ]
    .filter(Boolean)
    .join(" ");
  const [holder, range] = [html("div"), html("span")];
  const draw = (x) => {
    range.textContent = ` The plot has ${stretch(x)}.`;
    holder.replaceChildren(
      chart(`${view.title}, for ${stretch(x)}. ${summary}`, 250, [x, y], (up) => {
        const points = errors.map((error, at) => [across(x.positions[at]), up(y.position(error))]);
        const line = (name, position) =>
          svg("path", { class: name, d: `M${AREA.left} ${up(position)}H${AREA.right}` });
        return [
          y.ticks.map(([position]) => line("grid", position)),
          svg("path", { class: "points", d: points.map(([px, py]) => `M${px} ${py}h0`).join("") }),
          bound != null && line("bound", y.position(bound)),
          ring(...points[view.mark]),
        ];
      }),
    );
  };
  const first = mostTelling(view.axes, errors.map(y.position));
  draw(first);
  const change = (event) => draw(view.axes[event.target.selectedIndex]);
  const chooser =
    view.axes.length > 1 &&
    html(
      "label",
      {},
      "against ",
      html(
        "select",
        { change },
        view.axes.map((axis) =>
          html("option", { selected: axis === first ? "" : null }, axis.name),
        ),
      ),
    );
  const keys = [
    [svg("path", { class: "points", d: "M8 8h0" }), "one input"],
    [ring(8, 8), plot.mark],
  ];
  if (bound != null) keys.push([svg("path", { class: "bound", d: "M0 8H16" }), "certified bound"]);
  return html(
    "figure",
    {},
    html("div", { class: "heading" }, html("h4", {}, view.title), chooser),
    holder,
    legend(keys),
    html("figcaption", {}, summary, range),
  );
}

/** The axis along which the heights differ most, between tenths of it. */
function mostTelling(axes, heights) {
  const spread = ({ positions }) => {
    const tenths = Array.from({ length: 10 }, () => ({ sum: 0, count: 0 }));
    positions.forEach((position, at) => {
      const tenth = tenths[Math.max(0, Math.min(9, Math.floor(10 * position)))];
      [tenth.sum, tenth.count] = [tenth.sum + heights[at], tenth.count + 1];
    });
    return tenths.reduce((total, { sum, count }) => total + (count && sum ** 2 / count), 0);
  };
  return axes.reduce((best, axis) => (spread(axis) > spread(best) ? axis : best));
}

/** A log scale, with a line of its own below for no error, and above for an infinite one. */
function errorAxis(label, errors, bound, marked) {
  const all = [...errors, bound];
  const powers = all.filter((error) => error > 0 && error < Infinity).map(Math.log10);
  const high = powers.length ? Math.floor(Math.max(...powers)) + 1 : 0;
  const kept = marked > 0 ? Math.floor(Math.log10(marked)) : Infinity;
  const least = Math.floor(Math.min(high - 1, ...powers));
  const low = Math.max(least, Math.min(high - MOST_DECADES, kept));
  const [hasZero, hasInfinity] = [0, Infinity].map((error) => all.includes(error));
  const [from, to] = [hasZero ? 0.13 : 0.03, hasInfinity ? 0.87 : 0.97];
  const ofPower = (power) => from + ((to - from) * (Math.max(power, low) - low)) / (high - low);
  const ticks = [hasZero && [0.04, "0"], hasInfinity && [0.96, "∞"]].filter(Boolean);
  const step = Math.ceil((high - low) / 6);
  for (let power = low; powers.length && power <= high; power += step) {
    ticks.push([ofPower(power), `${power === low && low > least ? "≤" : ""}1e${power}`]);
  }
  const position = (error) =>
    error === 0 ? 0.04 : error === Infinity ? 0.96 : ofPower(Math.log10(error));
  return { label, ticks, position };
}
