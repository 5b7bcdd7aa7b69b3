/* global card, grid, badge, count, duration, monitor */
/* exported showConnections, showPeers */
"use strict";

const PEER_TONES = { streaming: "good", "catching up": "warn", unreachable: "bad", refused: "bad" };

function portLine({ name, address }) {
  const fits = ({ port }) => port === name;
  const closes = monitor.now?.all("cellar_connections_closed_total", fits).filter(({ value }) => value > 0) ?? [];
  return [
    name,
    address,
    ...["cellar_connections", "cellar_connections_accepted_total"].map((metric) =>
      count(monitor.now?.total(metric, fits) ?? 0),
    ),
    closes.map(({ labels, value }) => badge(`${count(value)} ${labels.reason.replace("_", " ")}`, "warn")),
  ];
}

function showConnections(page) {
  page.poll(async () => {
    const { ports, clients } = await page.ask("api/connections");
    clients.sort((one, other) => other.age_seconds - one.age_seconds);
    const seconds = (time) => duration(Math.floor(time));
    const lines = clients.map((client) => [
      client.address,
      client.port,
      client.last_operation,
      count(client.requests),
      seconds(client.age_seconds),
      seconds(client.idle_seconds),
    ]);
    const numbers = (...titles) => titles.map((title) => [title, "number"]);
    page.refresh(
      card(
        "Ports",
        "",
        grid(["Port", ["Address", "data"], ...numbers("Open", "Accepted", "Ended early")], ports.map(portLine)),
      ),
      card(
        "Connections",
        "up to 100 for each port, of those active last",
        grid([["Client", "data"], "Port", "Last operation", ...numbers("Requests", "Age", "Idle")], lines),
      ),
    );
  });
}

function showPeers(page) {
  page.poll(async () => {
    const { site, peers } = await page.ask("../sites").catch((failure) => {
      if (failure.status === 404) return { peers: [] };
      throw failure;
    });
    const lines = peers.map(({ name, address, state, lag_seconds: lag, problem }) => [
      name,
      address ?? "–",
      badge(state, PEER_TONES[state]),
      duration(lag),
      problem ?? "",
    ]);
    const columns = [["Site", "data"], ["Address", "data"], "State", ["Lag", "number"], ["Problem", "wide"]];
    page.refresh(
      card(
        "Peers",
        site ? `of the site ${site}` : "",
        grid(columns, lines, "This server replicates with no other site."),
      ),
    );
  });
}
