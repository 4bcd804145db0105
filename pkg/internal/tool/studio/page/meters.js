// The table of a run's vertices, with small charts.

import { el, svg } from "./dom.js";
import { brief, bytes, count, duration, place } from "./format.js";

/** @param {Gauges} gauges */
export const backlogOf = ({ backlog = 0, backlogBytes }) => (backlogBytes ? bytes(backlogBytes) : brief(backlog));

/**
 * Draws values from zero up to their greatest, with the latest at the right.
 * @param {number[]} values
 */
function chart(values) {
  const [width, height] = [72, 22];
  const greatest = Math.max(...values, Number.MIN_VALUE);
  const step = width / Math.max(values.length - 1, 20);
  const left = width - step * Math.max(0, values.length - 1);
  const points = values.map((value, index) => `${left + index * step},${height - 1 - ((height - 3) * value) / greatest}`).join(" ");
  const area = svg("polygon", { points: `${left},${height} ${points} ${width},${height}` });
  return svg("svg", { class: values.some(Boolean) ? "chart" : "chart flat", width, height, "aria-hidden": "true" }, area, svg("polyline", { points }));
}

/**
 * @param {Box[]} boxes
 * @param {import("./history.js").History} history
 * @param {string | undefined} chosenPlace
 */
export function meterTable(boxes, history, chosenPlace) {
  const titles = ["Vertex", "In", "Out", "Failed", "Dropped", "Retries", "Out per second", "Failed per second", "Backlog", "Lag"];
  const rows = boxes.map(({ name, kind }) => {
    const key = place("box", name);
    const gauges = history.latest(key);
    const totals = [gauges.in, gauges.out, gauges.failed, gauges.dropped, gauges.retries].map((total) => el("td", total ? "" : "muted", count(total ?? 0)));
    /** @type {(classes: string, text: string, values: number[]) => HTMLElement} */
    const meter = (classes, text, values) => el("td", classes, el("div", "meter", chart(values), el("span", "", text)));
    const row = el(
      "tr",
      key === chosenPlace ? "chosen" : "",
      el("th", kind, el("span", "dot"), name),
      ...totals,
      meter("flow", brief(history.rate(key, "out")), history.rates(key, "out")),
      meter("failed", brief(history.rate(key, "failed")), history.rates(key, "failed")),
      meter("dropped", backlogOf(gauges), history.backlogs(key)),
      el("td", "", kind === "source" ? duration(gauges.lagSeconds ?? 0) : ""),
    );
    row.dataset.box = name;
    return row;
  });
  return el("table", "", el("thead", "", el("tr", "", ...titles.map((title) => el("th", "", title)))), el("tbody", "", ...rows));
}
