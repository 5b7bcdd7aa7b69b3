// The server's metrics over the last minutes, from the same text that Prometheus reads.
/* global ask */
/* exported monitor, PROTOCOLS */
"use strict";

// The admin port is left out, or the console would mostly chart itself.
const PROTOCOLS = { thrift: "Thrift", rest: "REST", "riak-http": "Riak HTTP", "riak-pb": "Riak PB" };
const isClients = ({ protocol }) => protocol !== "admin";

class Scrape {
  time = performance.now() / 1000;
  #samples = new Map();

  constructor(text) {
    for (const [, name, labels = "", value] of text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)) {
      const pairs = [...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map((pair) => pair.slice(1));
      if (!this.#samples.has(name)) this.#samples.set(name, []);
      this.#samples.get(name).push({ labels: Object.fromEntries(pairs), value: Number(value) });
    }
  }

  all(name, fits = () => true) {
    return (this.#samples.get(name) ?? []).filter(({ labels }) => fits(labels));
  }

  total(name, fits) {
    return this.all(name, fits).reduce((sum, { value }) => sum + value, 0);
  }
}

// What happened between two scrapes.
class Period {
  constructor(first, last) {
    this.first = first;
    this.last = last;
  }

  rate(name, fits) {
    const seconds = this.last.time - this.first.time;
    return seconds && (this.last.total(name, fits) - this.first.total(name, fits)) / seconds;
  }

  requests = (fits = isClients) => this.rate("cellar_requests_total", fits);
  errors = (fits = isClients) => this.rate("cellar_request_errors_total", fits);

  // Interpolates within a bucket, as Prometheus does. NaN if there were no events.
  quantile(share, fits = isClients, histogram = "cellar_request_duration_seconds") {
    const counts = new Map();
    for (const [scrape, sign] of [
      [this.last, 1],
      [this.first, -1],
    ]) {
      for (const { labels, value } of scrape.all(`${histogram}_bucket`, fits)) {
        counts.set(labels.le, (counts.get(labels.le) ?? 0) + sign * value);
      }
    }
    const rank = share * counts.get("+Inf");
    if (!rank) return NaN;
    let [low, below] = [0, 0];
    for (const [bound, within] of counts) {
      if (bound === "+Inf") break;
      if (within >= rank) return low + ((bound - low) * (rank - below)) / (within - below);
      [low, below] = [Number(bound), within];
    }
    return low;
  }
}

class Monitor extends EventTarget {
  static SCRAPES_MAX = 6;
  static POINTS_MAX = 300;
  #scrapes = [];
  // One for each scrape: its time, the rate of each protocol, and the latencies.
  points = [];

  get now() {
    return this.#scrapes.at(-1);
  }

  // The last few seconds.
  get recent() {
    return new Period(this.#scrapes[0], this.now);
  }

  async refresh() {
    const scrape = new Scrape(await (await ask("../metrics")).text());
    const started = (one) => one?.total("process_start_time_seconds");
    if (started(scrape) !== started(this.now)) this.#scrapes = [];
    if (this.now) {
      const step = new Period(this.now, scrape);
      const rates = Object.keys(PROTOCOLS).map((name) => [
        name,
        step.requests(({ protocol }) => protocol.startsWith(name)),
      ]);
      const point = {
        time: scrape.time,
        ...Object.fromEntries(rates),
        p50: step.quantile(0.5),
        p99: step.quantile(0.99),
      };
      this.points = [...this.points, point].slice(-Monitor.POINTS_MAX);
    }
    this.#scrapes = [...this.#scrapes, scrape].slice(-Monitor.SCRAPES_MAX);
    this.dispatchEvent(new Event("scrape"));
  }
}

const monitor = new Monitor();
