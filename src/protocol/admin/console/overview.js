/* global h, update, link, card, grid, bar, count, size, duration, textOf, askJson, monitor, PROTOCOLS */
/* global Chart, linearAxis, logarithmicAxis */
/* exported showOverview */
"use strict";

function tiles({ now, recent }) {
  const tile = (title, value, detail, isBad) =>
    h(
      "section",
      { class: "card tile", "aria-label": title },
      h("h2", {}, title),
      h("b", { class: isBad && "bad" }, value),
      h("span", {}, detail),
    );
  const connections = now.total("cellar_connections", ({ port }) => port !== "admin");
  const perSecond = (name) => `${count(recent.rate(name))}/s`;
  return [
    tile("Requests", `${count(recent.requests())}/s`, `${perSecond("cellar_token_replays_total")} replayed`),
    tile("Latency, p99", duration(recent.quantile(0.99)), `median ${duration(recent.quantile(0.5))}`),
    tile(
      "Errors",
      `${count(recent.errors())}/s`,
      `${perSecond("cellar_failed_conditions_total")} failed conditions`,
      recent.errors() > 0,
    ),
    tile("Connections", count(connections), `${count(now.total("cellar_scanners"))} scanners`),
    tile(
      "Memory",
      size(now.total("process_resident_memory_bytes")),
      `of ${size(now.total("cellar_memory_budget_bytes"))}`,
    ),
  ];
}

function operations({ now, recent }) {
  const used = now
    .all("cellar_request_duration_seconds_count", ({ protocol }) => protocol !== "admin")
    .map(({ labels, value }) => {
      const fits = ({ protocol, operation }) => protocol === labels.protocol && operation === labels.operation;
      return {
        ...labels,
        total: value,
        rate: recent.requests(fits),
        errors: recent.errors(fits),
        p99: recent.quantile(0.99, fits),
      };
    });
  used.sort((one, other) => other.rate - one.rate || other.total - one.total);
  const rows = used
    .slice(0, 12)
    .map(({ protocol, operation, rate, errors, p99 }) => [
      [operation, h("small", {}, protocol)],
      count(rate),
      h("span", { class: errors > 0 && "bad" }, count(errors)),
      duration(p99),
    ]);
  return grid(
    ["Operation", ...["Per second", "Errors", "p99"].map((title) => [title, "number"])],
    rows,
    "No requests yet.",
  );
}

function hotRow({ table, type, bucket, key: base64, is_cut: isCut, reads, writes }) {
  const key = textOf(atob(base64));
  const rates = [count(reads), count(writes)];
  const label = isCut ? `${key}…` : key;
  if (table) return [[link("tables", { table, prefix: key }, label), h("small", {}, table)], ...rates];
  if (!type) return [label, ...rates];
  const place = { type, bucket: textOf(atob(bucket)) };
  return [
    [link("types", { ...place, [isCut ? "prefix" : "key"]: key }, label), h("small", {}, `${type}/${place.bucket}`)],
    ...rates,
  ];
}

function memory({ now }) {
  const rows = now.all("cellar_memory_limit_bytes").map(({ labels: { part }, value: limit }) => {
    const used = now.total("cellar_memory_used_bytes", (labels) => labels.part === part);
    return [part.replace("_", " "), bar(used / limit), size(used), size(limit)];
  });
  return grid(["Share", ["", "wide"], ["Used", "number"], ["Limit", "number"]], rows);
}

function storage({ now, recent }) {
  const gauge = (title, name, format) => now.all(name).map(({ value }) => [title, format(value)]);
  const rate = (title, name) => now.all(name).map(() => [title, `${count(recent.rate(name))}/s`]);
  const syncTime = () => duration(recent.quantile(0.99, undefined, "cellar_sync_duration_seconds"));
  const rows = [
    gauge("Table files", "cellar_store_bytes", size),
    gauge("Free on disk", "cellar_disk_free_bytes", size),
    rate("Syncs", "cellar_sync_duration_seconds_count"),
    gauge("Sync time, p99", "cellar_sync_duration_seconds_count", syncTime),
    gauge("Compactions running", "cellar_compactions_running", count),
    gauge("Left to compact", "cellar_compaction_pending_bytes", size),
    gauge("Writes", "cellar_writes_stalled", (stalled) =>
      stalled ? h("span", { class: "bad" }, "held back") : "flowing",
    ),
    rate("Setbacks on HBase", "cellar_hbase_setbacks_total"),
    gauge("Spooled to disk", "cellar_spooled_bytes", size),
  ];
  return grid(["Measure", ["Now", "number"]], rows.flat());
}

function showOverview(page) {
  const charts = [
    new Chart("Requests per second", PROTOCOLS, count, linearAxis),
    new Chart("Latency", { p50: "median", p99: "p99" }, duration, logarithmicAxis),
  ];
  const [top, busiest, hottest, shares, store] = [h("div", { class: "tiles" }), h("div"), h("div"), h("div"), h("div")];
  page.show(
    top,
    h(
      "div",
      { class: "pairs" },
      charts.map((chart) => chart.element),
      card("Busiest operations", "last 5 seconds", busiest),
      card("Hottest rows", "estimated from samples", hottest),
      card("Memory budget", "", shares),
      card("Storage", "", store),
    ),
  );
  page.onScrape(() => {
    update(top, tiles(monitor));
    update(busiest, operations(monitor));
    update(shares, memory(monitor));
    update(store, storage(monitor));
    for (const chart of charts) chart.draw(monitor.points);
  });
  page.poll(async () => {
    const rows = (await askJson("api/hot-rows")).slice(0, 12).map(hotRow);
    update(
      hottest,
      grid(
        [
          ["Row", "data"],
          ["Reads/s", "number"],
          ["Writes/s", "number"],
        ],
        rows,
        "No row stands out.",
      ),
    );
  });
}
