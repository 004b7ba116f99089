// Four small charts of a lane's last five minutes.

import { byId, element, setText } from "./dom.js";
import { duration, whole } from "./format.js";

const SVG = "http://www.w3.org/2000/svg";
const [LEAST_SAMPLES, MOST_SAMPLES] = [30, 300];
const NONE = "–";

const sum = (samples, name) => samples.reduce((total, sample) => total + sample[name], 0);
const rate = (value) => (value > 0 && value < 10 ? value.toFixed(1) : whole(value));

const CHARTS = [
  {
    title: "Throughput",
    value: (sample) => sample.records_per_second,
    caption: (samples, peak) => [`${rate(samples.at(-1).records_per_second)}/s`, `peak ${rate(peak)}/s`],
  },
  {
    title: "Latency",
    value: (sample) => sample.latency_median_ms,
    caption(samples) {
      const last = samples.findLast((sample) => sample.latency_median_ms !== null);
      return last ? [duration(last.latency_median_ms), `p99 ${duration(last.latency_p99_ms)}`] : [NONE, "no stories"];
    },
  },
  {
    title: "Lag",
    value: (sample) => sample.lag,
    caption: (samples, peak) => [samples.at(-1).lag === null ? NONE : whole(samples.at(-1).lag), `peak ${whole(peak)}`],
  },
  {
    title: "Cache hits",
    value: (sample) => (sample.cache_lookups ? sample.cache_hits / sample.cache_lookups : null),
    top: 1,
    caption(samples) {
      const [hits, lookups] = [sum(samples, "cache_hits"), sum(samples, "cache_lookups")];
      return lookups
        ? [`${whole((100 * hits) / lookups)}%`, `${whole(hits)} of ${whole(lookups)}`]
        : [NONE, "no lookups"];
    },
  },
];

export class Charts {
  #samples = [];
  #tiles = CHARTS.map(tile);

  show(samples) {
    this.#samples = samples.slice(-MOST_SAMPLES);
    CHARTS.forEach((chart, index) => draw(chart, this.#tiles[index], this.#samples));
  }

  add(sample) {
    if (sample.time !== this.#samples.at(-1)?.time) this.show([...this.#samples, sample]);
  }
}

function tile({ title }) {
  const [value, note] = [element("b", "", NONE), element("span", "note")];
  const [svg, area, line] = ["svg", "path", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  area.classList.add("area");
  svg.append(area, line);
  byId("charts").append(
    element("figure", "", element("figcaption", "", element("span", "title", title), value, note), svg),
  );
  return { value, note, area, line };
}

function draw(chart, { value, note, area, line }, samples) {
  const values = samples.map(chart.value);
  const peak = Math.max(0, ...values);
  const [now, remark] = samples.length ? chart.caption(samples, peak) : [NONE, ""];
  setText(value, now);
  setText(note, remark);
  const step = 100 / Math.max(LEAST_SAMPLES, values.length - 1);
  const top = chart.top ?? (peak || 1);
  const points = values.flatMap((one, index) =>
    one === null ? [] : [[100 - (values.length - 1 - index) * step, 100 - (100 * one) / top]],
  );
  line.setAttribute("d", points.length ? `M${points.join("L")}h0` : "");
  area.setAttribute("d", points.length ? `M${points[0][0]},100L${points.join("L")}V100` : "");
}
