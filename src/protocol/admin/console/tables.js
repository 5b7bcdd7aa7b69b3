/* global h, link, card, grid, note, badge, heading, searchForm, duration, moment, textOf, bytesOf, excerpt, VIEWS */
/* exported showTables */
"use strict";

const stateBadge = (enabled) => (enabled ? badge("enabled", "good") : badge("disabled", "warn"));

async function showTableList(page) {
  const tables = await page.ask("api/tables");
  const rows = tables.map(({ name, enabled, families }) => [
    link("tables", { table: name }, name),
    families.map((family) => textOf(atob(family))).join(", "),
    stateBadge(enabled),
  ]);
  page.show(
    card(
      "Tables",
      String(rows.length),
      grid([["Name", "data"], ["Families", "data"], "State"], rows, "There are no tables yet."),
    ),
  );
}

function schemaCard({ enabled, durability, settings, families }) {
  const listed = (pairs) =>
    pairs.map(([name, value]) => h("span", { class: "setting" }, excerpt(name), "=", excerpt(value)));
  const rows = families.map((family) => [
    textOf(atob(family.name)),
    `${family.min_versions ? `${family.min_versions} to ` : ""}${family.versions ?? "all"}`,
    family.ttl_seconds === null ? "for ever" : duration(family.ttl_seconds),
    listed(family.settings),
  ]);
  const columns = [["Family", "data"], "Versions", "Kept", ["Settings", "wide"]];
  const aside = [durability !== "USE_DEFAULT" && badge(durability), stateBadge(enabled)];
  return card("Schema", aside, grid(columns, rows), settings.length > 0 && note(listed(settings)));
}

// A line for each version, with the key and the column only where they change.
function cellLines({ key, cells, has_more_cells: hasMore }, view) {
  const lines = cells.map(({ column, timestamp, value }, index) => {
    const isOlder = column.bytes === cells[index - 1]?.column.bytes;
    const shown = h("span", { class: isOlder && "older" }, excerpt(value, view));
    return [index === 0 ? h("b", {}, textOf(atob(key))) : "", isOlder ? "" : excerpt(column), shown, moment(timestamp)];
  });
  return hasMore
    ? [...lines, ["", "…", h("small", {}, "This row has more cells. Name columns, or give a filter."), ""]]
    : lines;
}

async function showTable(page, parameters) {
  const { table, prefix, start, columns = "", filter = "", versions = "1", view = "auto" } = parameters;
  const title = heading(link("tables", {}, "Tables"), table);
  page.show(title);
  const schema = await page.ask("api/schema", { table: bytesOf(table) });
  const form = searchForm("tables", parameters, { table }, [
    { name: "prefix", label: "Key prefix" },
    { name: "start", label: "From key" },
    { name: "columns", label: "Columns", hint: "f, g:name" },
    { name: "filter", label: "Filter", hint: "ValueFilter(=, 'substring:tea')" },
    { name: "versions", label: "Versions", choices: ["1", "3", "10", "100"] },
    { name: "view", label: "Values as", choices: VIEWS },
  ]);
  const results = h("div", { class: "cells" }, note("Reading…"));
  page.show(title, schemaCard(schema), card("Rows", "", form, results));
  const query = {
    table: bytesOf(table),
    prefix: bytesOf(prefix),
    start: bytesOf(start),
    column: columns
      .split(",")
      .map((column) => bytesOf(column.trim()))
      .filter(Boolean),
    filter: bytesOf(filter),
    versions: bytesOf(versions),
  };
  const { rows, next } = await page.ask("api/rows", query).finally(() => results.replaceChildren());
  const lines = rows.flatMap((row) => cellLines(row, view));
  results.append(
    grid(
      [
        ["Row", "data"],
        ["Column", "data"],
        ["Value", "data wide"],
        ["Timestamp", "time"],
      ],
      lines,
      "No rows match.",
    ),
  );
  if (next) results.append(note(link("tables", { ...parameters, start: textOf(atob(next)) }, "Next page")));
}

const showTables = (page, parameters) => (parameters.table ? showTable(page, parameters) : showTableList(page));
