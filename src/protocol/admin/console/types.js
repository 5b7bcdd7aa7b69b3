/* global h, link, card, grid, note, badge, heading, searchForm, moment, textOf, bytesOf, excerpt */
/* exported showTypes */
"use strict";

async function typesCard(page) {
  const types = Object.entries(await page.ask("../bucket-types"));
  const rows = types.map(([type, { datatype, allow_mult: keepsSiblings }]) => [
    link("types", { type }, type),
    badge(datatype ?? (keepsSiblings ? "object with siblings" : "object")),
  ]);
  return card(
    "Bucket types",
    String(rows.length),
    grid(
      [
        ["Name", "data"],
        ["Holds", "wide"],
      ],
      rows,
    ),
  );
}

async function bucketsCard(page, { type }) {
  const { names, next } = await page.ask("api/buckets", { type: bytesOf(type) });
  const rows = names.map((name) => textOf(atob(name))).map((bucket) => [link("types", { type, bucket }, bucket)]);
  const others = next && [
    note("There are more. Any can be opened by its name."),
    searchForm("types", {}, { type }, [{ name: "bucket", label: "Bucket" }]),
  ];
  return card("Buckets", "", grid([["Name", "data"]], rows, "No bucket of this type holds a key."), others);
}

async function keysCard(page, parameters) {
  const { type, bucket, prefix, start } = parameters;
  const query = { type: bytesOf(type), bucket: bytesOf(bucket), prefix: bytesOf(prefix), start: bytesOf(start) };
  const { names, next } = await page.ask("api/keys", query);
  const rows = names.map((name) => textOf(atob(name))).map((key) => [link("types", { type, bucket, key }, key)]);
  return card(
    "Keys",
    "",
    searchForm("types", parameters, { type, bucket }, [{ name: "prefix", label: "Key prefix" }]),
    grid([["Key", "data"]], rows, "No keys match."),
    next && note(link("types", { ...parameters, start: textOf(atob(next)) }, "Next page")),
  );
}

function siblingsGrid(siblings) {
  const rows = siblings.map((sibling) => [
    sibling.is_tombstone ? badge("deleted", "warn") : excerpt(sibling.value),
    excerpt(sibling.content_type),
    moment(sibling.timestamp),
  ]);
  return grid(
    [
      ["Value", "data wide"],
      ["Content type", "data"],
      ["Modified", "time"],
    ],
    rows,
  );
}

function outlineGrid(kind, lines) {
  if (kind !== "map")
    return grid(
      [["Value", "data"]],
      lines.map(({ value }) => [excerpt(value)]),
      "It is empty.",
    );
  const rows = lines.map(({ depth, field, kind: fieldKind, value }) => [
    field
      ? [Array.from({ length: depth }, () => h("span", { class: "indent" })), excerpt(field), badge(fieldKind)]
      : "",
    value ? excerpt(value) : "",
  ]);
  return grid(
    [
      ["Field", "data"],
      ["Value", "data wide"],
    ],
    rows,
    "It is empty.",
  );
}

async function valueCard(page, { type, bucket, key }) {
  const query = { type: bytesOf(type), bucket: bytesOf(bucket), key: bytesOf(key) };
  const { kind, siblings, lines, is_cut: isCut } = await page.ask("api/value", query);
  const content = siblings ? siblingsGrid(siblings) : outlineGrid(kind, lines);
  return card("Value", badge(kind), content, isCut && note(`Only the first ${lines.length} lines are shown.`));
}

async function showTypes(page, parameters) {
  const { type, bucket, key } = parameters;
  const path = [
    link("types", {}, "Data types"),
    type && link("types", { type }, type),
    bucket && link("types", { type, bucket }, bucket),
    key,
  ].filter(Boolean);
  const title = path.length > 1 && heading(...path);
  page.show(title);
  page.show(title, await [typesCard, bucketsCard, keysCard, valueCard][path.length - 1](page, parameters));
}
