// Building pages. Text only ever enters one as text nodes.
/* exported h, svg, update, link, card, grid, note, badge, heading, searchForm, bar */
"use strict";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== undefined && child !== false));
  return element;
}

const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Gives an element new children, keeping the nodes that it can, so that a selection or a click survives a refresh.
function update(element, ...children) {
  const wanted = [...h("div", {}, children).childNodes];
  while (element.childNodes.length > wanted.length) element.lastChild.remove();
  wanted.forEach((node, index) => {
    const present = element.childNodes[index];
    if (!present) element.append(node);
    else if (present.isEqualNode(node)) return;
    else if (node instanceof Element && present.cloneNode().isEqualNode(node.cloneNode()))
      update(present, ...node.childNodes);
    else present.replaceWith(node);
  });
}

function addressOf(page, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return query ? `#${page}?${query}` : `#${page}`;
}

const link = (page, parameters, ...content) => h("a", { href: addressOf(page, parameters) }, content);
const note = (text) => h("p", { class: "note" }, text);
const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
const heading = (...parts) =>
  h(
    "h1",
    {},
    parts.map((part, index) => [index > 0 && h("span", { class: "slash" }, "/"), part]),
  );

const card = (title, aside, ...content) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("div", { class: "title" }, h("h2", {}, title), h("span", {}, aside)),
    content,
  );

const bar = (share) =>
  svg(
    "svg",
    { class: "bar", "aria-hidden": true },
    svg("rect", { width: `${Math.min(100, 100 * share).toFixed(1)}%`, height: "100%" }),
  );

// A table. A column is a title, or a title and the class of its cells.
function grid(columns, rows, whenEmpty) {
  if (rows.length === 0) return note(whenEmpty);
  const specs = columns.map((column) => [column].flat());
  const line = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h("td", { class: specs[index][1] }, cell)),
    );
  const head = h(
    "tr",
    {},
    specs.map(([title, style]) => h("th", { class: style }, title)),
  );
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(line))));
}

// A form that goes to the page with its fields, and those in `kept`, as parameters.
function searchForm(page, parameters, kept, fields) {
  const control = ({ name, choices, hint }) => {
    const value = parameters[name] ?? "";
    if (!choices) return h("input", { name, value, placeholder: hint, spellcheck: "false", autocomplete: "off" });
    return h(
      "select",
      { name },
      choices.map((choice) => h("option", { selected: choice === value }, choice)),
    );
  };
  const labels = fields.map((field) => h("label", { class: field.name }, field.label, control(field)));
  const form = h("form", {}, labels, h("button", {}, "Show"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const before = location.hash;
    location.hash = addressOf(page, { ...kept, ...Object.fromEntries(new FormData(form)) });
    if (location.hash === before) dispatchEvent(new Event("hashchange"));
  });
  return form;
}
