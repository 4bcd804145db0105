// Shows the way of one event, with a card for each vertex.

import { el, fold } from "./dom.js";
import { messageIn, payload, place, plural, shortened } from "./format.js";
import { patternButtons } from "./node.js";
import { describeWork } from "./steps.js";

// More than these come only of a cycle or a split, and nobody would read them.
const maxCards = 100;

export class TraceCards {
  /** @type {HTMLElement[]} */
  cards = [];
  /** @type {Set<string>} the boxes and edges that the event has passed */
  path = new Set();
  #omitted = 0;
  #pipeline;
  #buttonsOf;

  /**
   * @param {Trace} trace
   * @param {Pipeline} pipeline
   * @param {OpenWorkbench} openWorkbench
   */
  constructor(trace, pipeline, openWorkbench) {
    const line = messageIn(trace.payload);
    this.#buttonsOf = (/** @type {PipelineNode} */ node) => patternButtons(node, openWorkbench, line);
    this.#pipeline = pipeline;
    this.#visit("", trace.visit);
    if (trace.visit.work.steps || trace.visit.isWindowed) this.cards[0]?.firstElementChild?.after(payload(trace.payload));
    if (this.#omitted > 0) this.cards.push(el("p", "muted", `It makes ${plural(this.#omitted, "more visit")} to vertices, which are not shown.`));
  }

  /**
   * @param {string} from
   * @param {string} name
   * @param {() => import("./dom.js").Child[]} content
   */
  #addCard(from, name, content) {
    this.path.add(place("box", name)).add(place("edge", from, name));
    if (this.cards.length >= maxCards) {
      this.#omitted++;
      return;
    }
    const box = this.#pipeline.boxes.find((one) => one.name === name);
    const heading = el("header", "", el("span", "dot"), el("h3", "", name), el("span", "muted grow", box?.does), from && el("span", "muted", `from ${from}`));
    const card = el("section", `card ${box?.kind}`, heading, ...content());
    for (const node of box?.nodes ?? []) {
      const buttons = this.#buttonsOf(node);
      if (buttons) card.querySelector(`.failed[data-step="${CSS.escape(node.id)}"]`)?.append(buttons);
    }
    this.cards.push(card);
  }

  /**
   * @param {string} from
   * @param {Visit} visit
   */
  #visit(from, { vertex, work, outputs = [], isCut, isWindowed, depth }) {
    // A chain needs no heading of its own.
    const steps = work.steps?.flatMap((step) => (step.steps ? describeWork(step) : describeWork({ id: "", steps: [step] }))) ?? [];
    this.#addCard(from, vertex, () => [
      ...steps,
      ...describeWork({ ...work, steps: [] }),
      isCut && el("p", "callout error", `It has passed ${depth} vertices, so the trace ends here.`),
      isWindowed && el("p", "muted", "It goes into a window. The windows' results are at the end of the list."),
      ...outputs
        .slice(0, 20)
        .flatMap((output, index) => [
          !from && !work.steps
            ? payload(output.payload)
            : fold("", [outputs.length > 1 ? `Output ${index + 1} of ${outputs.length}` : "The event as it leaves"], () => [payload(output.payload)]),
          ...this.#describeRoutes(vertex, output),
        ]),
    ]);
    for (const { next, delivery } of outputs.flatMap(({ routes = [] }) => routes)) {
      if (next) this.#visit(vertex, next);
      if (delivery) this.#deliver(vertex, delivery);
    }
  }

  /**
   * @param {string} from
   * @param {Output} output
   */
  #describeRoutes(from, { tags = [], routes = [] }) {
    const describe = (/** @type {Route} */ { to, isTaken }) => {
      const label = this.#pipeline.edges.find((edge) => edge.from === from && edge.to === to)?.label;
      return el(
        "div",
        isTaken ? "route taken" : "route",
        el("span", "sign", isTaken ? "→" : "✕"),
        el("span", "", isTaken ? to : `not to ${to}`),
        label && el("code", "muted", label),
      );
    };
    const [taken, passed] = [routes.filter(({ isTaken }) => isTaken), routes.filter(({ isTaken }) => !isTaken)];
    return [
      tags.length > 0 && el("div", "tags", el("span", "muted", "Tags"), ...tags.map((tag) => el("span", "badge", tag))),
      ...taken.map(describe),
      ...(passed.length > 3 ? [fold("", [`${passed.length} edges do not take it`], () => passed.map(describe))] : passed.map(describe)),
      taken.length === 0 && el("p", "callout warning", "No edge takes it, so it is discarded."),
    ];
  }

  /**
   * @param {string} from
   * @param {Delivery} delivery
   */
  #deliver(from, { sink, payload: given, writes, rejection, next }) {
    const written = Object.entries(writes).filter(([, value]) => value !== given);
    this.#addCard(from, sink, () => [
      rejection && el("p", "callout error", `${next ? "It would be rejected" : "It would be rejected, which blocks the sink"}: ${rejection}`),
      written.length > 0 && el("dl", "settings", ...written.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", shortened(value))])),
      payload(given),
    ]);
    if (next) this.#deliver(sink, next);
  }
}
