// The view Live: a running pipeline's rates on the graph, its charts, its failures and the tap.

import { call, Latest, pause } from "./api.js";
import { el, emptyState, errorCallout, fill, part } from "./dom.js";
import { brief, count, textOf, whereOf } from "./format.js";
import { History } from "./history.js";
import { backlogOf, meterTable } from "./meters.js";
import { Tap } from "./tap.js";

/** @implements {View} */
export class LiveView {
  #tap = new Tap();
  #watching = new Latest();
  #table = el("div", "scroll");
  #graph;

  /** @param {import("./graph.js").Graph} graph */
  constructor(graph) {
    this.#graph = graph;
  }

  /** @param {Pipeline} pipeline */
  show({ boxes }) {
    const history = new History();
    const state = el("span", "badge");
    fill(part("meters"), el("div", "bar", el("h2", "", "Vertices"), el("span", "muted", "The charts cover up to two minutes."), state), this.#table);
    this.#tap.open(this.#graph.choice?.edge);
    this.#watching.run(
      async (signal) => {
        for (;;) {
          /** @type {{readings: Reading[], reasons: Reason[], hasEnded: boolean}} */
          const { readings, reasons, hasEnded } = await call(`live?from=${history.next}`, { signal });
          history.add(readings);
          Object.assign(state, { className: hasEnded ? "badge note" : "badge good", textContent: hasEnded ? "The run has ended" : "Running" });
          this.#graph.annotate((choice) => (hasEnded ? totalsOf : ratesOf)(history, choice));
          fill(this.#table, meterTable(boxes, history, this.#graph.choice?.place));
          listReasons(reasons);
          if (hasEnded) return;
          await pause(1000, signal);
        }
      },
      (error) => fill(this.#table, errorCallout(error)),
    );
  }

  hide() {
    this.#watching.stop();
    this.#tap.open(undefined);
  }

  /** @param {Choice | undefined} choice */
  choose(choice) {
    this.#tap.open(choice?.edge);
    this.#table.querySelector(`tr[data-box="${CSS.escape(choice?.box?.name ?? "")}"]`)?.scrollIntoView({ block: "center" });
  }
}

/**
 * @param {History} history
 * @param {Choice} choice
 * @returns {Annotation}
 */
function ratesOf(history, { place, box }) {
  const gauges = history.latest(place);
  const [rate, failures] = [history.rate(place, "in"), history.rate(place, "failed")];
  const backlog = gauges.backlog || gauges.backlogBytes ? `${backlogOf(gauges)} waiting` : "";
  const trouble = failures > 0 ? `${brief(failures)}/s fail` : "";
  return { text: `${brief(rate)}/s`, trouble, backlog, isIdle: !box && rate === 0 };
}

/**
 * @param {History} history
 * @param {Choice} choice
 * @returns {Annotation}
 */
function totalsOf(history, { place, box }) {
  const { in: entered, failed } = history.latest(place);
  return { text: box ? `${brief(entered)} in` : brief(entered), trouble: failed ? `${brief(failed)} failed` : "", isIdle: entered === 0 };
}

/** @param {Reason[]} reasons */
function listReasons(reasons) {
  const list = part("live-reasons");
  if (list.contains(getSelection()?.anchorNode ?? null) && !getSelection()?.isCollapsed) return; // the user is copying one
  const rows = reasons.map((reason) =>
    el("div", "reason", el("b", "", count(reason.count)), el("div", "", el("strong", "", whereOf(reason)), el("p", "", textOf(reason)))),
  );
  fill(list, ...rows, rows.length === 0 && emptyState("Nothing has failed", "Reasons are counted from the start of the run."));
}
