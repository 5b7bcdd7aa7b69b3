// Shows the page that the address names, and keeps the metrics coming.
/* global h, update, duration, askJson, poll, monitor, showOverview, showTables, showTypes, showConnections, showPeers */
"use strict";

const PAGES = new Map([
  ["overview", ["Overview", showOverview]],
  ["tables", ["Tables", showTables]],
  ["types", ["Data types", showTypes]],
  ["connections", ["Connections", showConnections]],
  ["peers", ["Peers", showPeers]],
]);

// One visit to one address. Closing it ends its requests, and with them any scan on the server.
class Page {
  #controller = new AbortController();
  #content = h("div", { class: "page" });
  #alert = h("p", { role: "alert" });

  constructor() {
    document.querySelector("main").replaceChildren(this.#content, this.#alert);
  }

  close = () => this.#controller.abort();
  ask = (path, parameters) => askJson(path, parameters, this.#controller.signal);
  show = (...content) => this.#content.replaceChildren(...content.filter(Boolean));
  refresh = (...content) => update(this.#content, content);
  fail = (failure) =>
    (this.#alert.textContent = failure.status ? failure.message : `No answer from the server: ${failure.message}`);

  poll(refresh) {
    poll(this.#controller.signal, () => refresh().then(() => this.#alert.replaceChildren()), this.fail);
  }

  onScrape(draw) {
    monitor.addEventListener("scrape", draw, { signal: this.#controller.signal });
    if (monitor.now) draw();
  }
}

let currentPage;

async function navigate() {
  const [, asked, query] = location.hash.match(/^#?([^?]*)(.*)/);
  const name = PAGES.has(asked) ? asked : "overview";
  const [title, show] = PAGES.get(name);
  document.title = `${title} · Cellar`;
  const tabs = [...PAGES].map(([each, [label]]) =>
    h("a", { href: `#${each}`, "aria-current": each === name && "page" }, label),
  );
  update(document.querySelector("nav"), tabs);
  currentPage?.close();
  const page = (currentPage = new Page());
  try {
    await show(page, Object.fromEntries(new URLSearchParams(query)));
  } catch (failure) {
    page.fail(failure);
  }
}

function showStatus(tone, text) {
  update(document.querySelector("#status"), h("i", { class: tone }), text);
}

async function refreshMetrics() {
  await monitor.refresh();
  const [{ labels }] = monitor.now.all("cellar_info");
  const age = Math.max(0, Date.now() / 1000 - monitor.now.total("process_start_time_seconds"));
  const engine = labels.engine === "hbase" ? "on HBase" : "embedded";
  showStatus("good", `${labels.version} · ${engine} · up ${duration(Math.round(age))}`);
}

addEventListener("hashchange", navigate);
navigate();
poll(undefined, refreshMetrics, (failure) =>
  showStatus("bad", failure.status ? failure.message : "No answer from the server"),
);
