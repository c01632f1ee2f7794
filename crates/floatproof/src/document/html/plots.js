// Draws the data of plot.rs. Positions along an axis run from 0 to 1.

const WIDTH = 400;
const AREA = { left: 66, right: 380, top: 10 };

const across = (position) => AREA.left + position * (AREA.right - AREA.left);

function plots(plot) {
  if (plot.is_over_limit)
    return html("p", { class: "note" }, "No plot: earlier results took up the limit.");
  if (plot.note) return html("p", { class: "note" }, `No plot: ${plot.note}.`);
  const [title, figure] =
    plot.kind === "failure" ? ["Where it fails", failureFigure] : ["Round-off error", errorFigure];
  const figures = plot.views.map((view) => figure(view, plot));
  return [html("h3", {}, title), html("div", { class: "plots" }, figures)];
}

/** The frame and the ticks around a drawing, whose lower edge is at `bottom`. */
function chart(description, bottom, [x, y], drawing) {
  const up = (position) => bottom - position * (bottom - AREA.top);
  const xTick = ([position, text]) => [
    svg("path", { class: "rule", d: `M${across(position)} ${bottom}v5` }),
    svg("text", { x: across(position), y: bottom + 18, "text-anchor": "middle" }, text),
  ];
  const yTick = ([position, text]) => [
    svg("path", { class: "rule", d: `M${AREA.left} ${up(position)}h-5` }),
    svg("text", { x: AREA.left - 7, y: up(position) + 4, "text-anchor": "end" }, text),
  ];
  const title = (axis, attributes) =>
    svg(
      "text",
      { class: "title", "text-anchor": "middle", ...attributes },
      axis.label,
      axis.is_logarithmic && " (log scale)",
    );
  const [width, height] = [AREA.right - AREA.left, bottom - AREA.top];
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${bottom + 44}`, role: "img", "aria-label": description },
    drawing(up),
    svg("rect", { class: "rule", x: AREA.left, y: AREA.top, width, height }),
    x.ticks.map(xTick),
    title(x, { x: across(0.5), y: bottom + 37 }),
    y && [y.ticks.map(yTick), title(y, { transform: `translate(12 ${up(0.5)}) rotate(-90)` })],
  );
}

function ring(cx, cy) {
  return ["halo", "ring"].map((name) => svg("circle", { class: name, cx, cy, r: 7 }));
}

function legend(entries) {
  const entry = ([shape, text]) =>
    html("li", {}, svg("svg", { "aria-hidden": "true" }, shape), text);
  return html("ul", { class: "legend" }, entries.map(entry));
}

const stretch = (axis) =>
  `${axis.name} from ${axis.low} to ${axis.high}${axis.is_cut ? " (of a wider domain)" : ""}`;
