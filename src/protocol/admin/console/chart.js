/* global h, svg, update, card */
/* exported Chart, linearAxis, logarithmicAxis */
"use strict";

// An axis for some positive values has round levels to mark, and says how far up a value lies.
function linearAxis(values) {
  const highest = Math.max(...values, 2);
  const power = 10 ** Math.floor(Math.log10(highest));
  const top = power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((factor) => power * factor >= highest);
  return { levels: [0, 1, 2, 3, 4].map((step) => (top * step) / 4), share: (value) => value / top };
}

function logarithmicAxis(values) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const decades = Math.floor(Math.log10(Math.max(...values))) + 1 - low;
  return {
    levels: Array.from({ length: decades + 1 }, (_, step) => Number(`1e${low + step}`)),
    share: (value) => (Math.log10(value) - low) / decades,
  };
}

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
  constructor(title, series, format, axisOf) {
    this.series = Object.entries(series);
    this.format = format;
    this.axisOf = axisOf;
    this.element = card(title, this.#legend, this.#plot);
    const point = (x) => {
      this.#pointer = x;
      this.draw(this.#points);
    };
    this.#plot.addEventListener("pointermove", (event) => point(event.clientX - this.#plot.getBoundingClientRect().x));
    this.#plot.addEventListener("pointerleave", () => point(undefined));
  }

  draw(allPoints) {
    const { top, right, bottom, left } = Chart.MARGIN;
    const [end, floor] = [this.#plot.clientWidth - right, Chart.HEIGHT - bottom];
    const now = allPoints.at(-1)?.time;
    const span =
      Chart.SPANS_SECONDS.find((seconds) => !(now - allPoints[0]?.time > seconds)) ?? Chart.SPANS_SECONDS.at(-1);
    const points = (this.#points = allPoints.filter(({ time }) => now - time <= span));
    const values = points.flatMap((point) => this.series.map(([field]) => point[field])).filter((value) => value > 0);
    const axis = this.axisOf(values.length ? values : [1]);
    const x = (age) => end - ((end - left) * age) / span;
    const y = (value) => floor - (floor - top) * axis.share(value);

    const levels = axis.levels.map((level) => [
      svg("line", { x1: left, x2: end, y1: y(level), y2: y(level) }),
      values.length > 0 && svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, this.format(level)),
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
