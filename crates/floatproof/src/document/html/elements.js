// The data, and the ways to make elements. Text only ever enters the page as text nodes.
// This file and those beside it are joined into one module, in the order that html.rs gives.

const byId = (id) => document.getElementById(id);
const { rows, sources } = JSON.parse(byId("data").textContent);
rows.forEach((row, index) => (row.index = index));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const button = (text, click, attributes) =>
  html("button", { type: "button", click, ...attributes }, text);

const badge = (tone, word) => html("span", { class: `badge ${tone}` }, word);

const number = (count) => count.toLocaleString("en");

/** Messages put names in backquotes. */
const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", { class: "quoted" }, part) : part));

/** A link to a line of the source, or just the text if the page does not hold that file. */
function sourceLink({ source, line }, text) {
  return source == null ? text : html("a", { href: `#source-${source}-${line}` }, text);
}

const placeOf = ({ file, line }) => (line == null ? file : `${file}:${line}`);

/** The same as a link, which may break after each folder. */
const placeLink = (place) =>
  sourceLink(
    place,
    placeOf(place)
      .split(/(?<=\/)/)
      .map((part) => [part, html("wbr")]),
  );

function reveal(element, block) {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
}
