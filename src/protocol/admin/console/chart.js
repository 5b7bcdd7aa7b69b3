/* global h, svg, update, card */
/* exported Chart */
"use strict";

// Lines over time. The legend has their latest values, or those under the pointer.
class Chart {
  static HEIGHT = 168;
  static MARGIN = { top: 10, right: 14, bottom: 22, left: 58 };
  static SPANS_SECONDS = [30, 60, 120, 300];

  #legend = h("span", { class: "legend" });
  #plot = svg("svg", { class: "plot", height: Chart.HEIGHT, "aria-hidden": true });
  #points = [];
  #pointer;

  // `series` has the label for each of a point's fields.
  constructor(title, series, format) {
    this.series = Object.entries(series);
    this.format = format;
    this.element = card(title, this.#legend, this.#plot);
    const point = (x) => {
      this.#pointer = x;
      this.draw(this.#points);
    };
    this.#plot.addEventListener("pointermove", (event) => point(event.clientX - this.#plot.getBoundingClientRect().x));
    this.#plot.addEventListener("pointerleave", () => point(undefined));
  }

  // A round number that four steps divide well.
  static #ceiling(highest) {
    const power = 10 ** Math.floor(Math.log10(highest));
    return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((factor) => power * factor >= highest);
  }

  draw(allPoints) {
    const { top, right, bottom, left } = Chart.MARGIN;
    const [end, floor] = [this.#plot.clientWidth - right, Chart.HEIGHT - bottom];
    const now = allPoints.at(-1)?.time;
    const span =
      Chart.SPANS_SECONDS.find((seconds) => !(now - allPoints[0]?.time > seconds)) ?? Chart.SPANS_SECONDS.at(-1);
    const points = (this.#points = allPoints.filter(({ time }) => now - time <= span));
    const highest = Math.max(0, ...points.flatMap((point) => this.series.map(([field]) => point[field] || 0)));
    const ceiling = Chart.#ceiling(highest || 1);
    const x = (age) => end - ((end - left) * age) / span;
    const y = (value) => floor - ((floor - top) * value) / ceiling;

    const levels = [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg("line", { x1: left, x2: end, y1: y(share * ceiling), y2: y(share * ceiling) }),
      highest > 0 &&
        svg("text", { x: left - 8, y: y(share * ceiling) + 4, "text-anchor": "end" }, this.format(share * ceiling)),
    ]);
    const ages = [span, span / 2, 0].map((age, index) =>
      svg(
        "text",
        { x: x(age), y: floor + 17, "text-anchor": ["start", "middle", "end"][index] },
        age ? `${age} s ago` : "now",
      ),
    );
    const lines = this.series.map(([field], index) => {
      if (!points.some((point) => point[field] > 0)) return undefined;
      // A second without a value is a gap.
      const runs = points.map((point) =>
        Number.isNaN(point[field]) ? "|" : `${x(now - point.time)},${y(point[field])} `,
      );
      const steps = runs
        .join("")
        .split("|")
        .filter(Boolean)
        .map((run) => `M${run}h0`);
      return svg("path", { class: `series${index}`, d: steps.join("") });
    });

    const distance = (point) => Math.abs(x(now - point.time) - (this.#pointer ?? end));
    const chosen = [...points].sort((one, other) => distance(one) - distance(other))[0];
    const at = chosen && this.#pointer !== undefined && x(now - chosen.time);
    update(this.#plot, levels, ages, lines, at && svg("line", { class: "cursor", x1: at, x2: at, y1: top, y2: floor }));
    const entries = this.series.map(
      ([field, label], index) =>
        lines[index] &&
        h("span", {}, h("i", { class: `series${index}` }), label, h("b", {}, this.format(chosen[field]))),
    );
    update(this.#legend, entries);
  }
}
