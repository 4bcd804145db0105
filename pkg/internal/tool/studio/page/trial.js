// The view Try events: a sample's counts on the graph, its events, and the trace of one.

import { call, Latest } from "./api.js";
import { button, el, emptyState, errorCallout, fill, part } from "./dom.js";
import { EventList } from "./events.js";
import { brief, count, plural } from "./format.js";
import { SampleForm } from "./sample.js";
import { saveForm } from "./save.js";
import { TraceCards } from "./trace.js";

/** @implements {View} */
export class TrialView {
  sample = new SampleForm(
    () => this.#try(),
    (error) => this.#fail(error),
  );
  #events = new EventList(
    (index) => this.#showTrace(index),
    (place) => this.#isShown && this.#graph.markChosen(place),
  );
  #note = part("events-note");
  #panel = part("trace");
  #trying = new Latest();
  #tracing = new Latest();
  /** @type {Pipeline | undefined} */
  #pipeline;
  /** @type {Trial | undefined} */
  #trial;
  /** @type {Set<string>} */
  #path = new Set();
  #isShown = false;
  #graph;
  #openWorkbench;

  /**
   * @param {import("./graph.js").Graph} graph
   * @param {OpenWorkbench} openWorkbench
   */
  constructor(graph, openWorkbench) {
    this.#graph = graph;
    this.#openWorkbench = openWorkbench;
  }

  /** @param {Pipeline} pipeline */
  show(pipeline) {
    const hasChanged = pipeline !== this.#pipeline;
    this.#pipeline = pipeline;
    this.#isShown = true;
    this.sample.offerEntries(pipeline.boxes);
    this.#decorateGraph();
    if (hasChanged) this.#try();
  }

  hide() {
    this.#isShown = false;
    this.#graph.highlight(new Set());
  }

  /** @param {Choice | undefined} choice */
  choose(choice) {
    const label = choice?.edge ? `${choice.edge.from} → ${choice.edge.to}` : choice && `at ${choice.box.name}`;
    this.#events.narrow({ place: choice?.place ?? "", label: label ?? "" });
  }

  #try() {
    const sample = this.sample.value;
    if (sample.text.trim() === "" && !sample.bytes) {
      this.#trying.stop();
      this.#take(undefined);
      return;
    }
    part("events").ariaBusy = "true";
    this.#trying.run(
      async (signal) => this.#take(await call("trials", { body: sample, signal })),
      (error) => this.#fail(error),
    );
  }

  /** @param {Trial | undefined} trial */
  #take(trial) {
    this.#trial = trial;
    part("events").ariaBusy = "false";
    fill(this.#note, trial?.cut && el("p", "callout warning", `Only the first ${plural(trial.events, "event")} could be traced, since ${trial.cut}.`));
    this.#events.show(trial);
    this.#decorateGraph();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#take(undefined);
    fill(this.#note, errorCallout(error));
  }

  #decorateGraph() {
    if (!this.#isShown) return;
    const trial = this.#trial;
    this.#graph.highlight(this.#path);
    this.#graph.annotate(trial && ((choice) => annotationOf(trial, choice)));
  }

  /** @param {number | undefined} index */
  #showTrace(index) {
    const [trial, pipeline] = [this.#trial, this.#pipeline];
    if (!trial || !pipeline || index === undefined) {
      this.#tracing.stop();
      this.#path = new Set();
      this.#decorateGraph();
      fill(this.#panel, emptyState("No event is chosen", "Its trace shows what each step changed, and where it failed and why."));
      return;
    }
    const eventPath = `trials/${trial.id}/events/${index}`;
    this.#tracing.run(
      async (signal) => {
        /** @type {Trace} */
        const trace = await call(eventPath, { signal });
        const { cards, path } = new TraceCards(trace, pipeline, this.#openWorkbench);
        const body = el("div", "scroll padded", ...cards);
        const failure = body.querySelector(".callout.error");
        const toFailure = failure !== null && button("quiet", () => failure.scrollIntoView({ block: "center" }), "Go to the failure");
        fill(this.#panel, el("div", "bar", el("h2", "", titleOf(trace)), toFailure), body, saveForm(eventPath, pipeline.testFile));
        this.#path = path;
        this.#decorateGraph();
      },
      (error) => fill(this.#panel, errorCallout(error)),
    );
  }
}

/** @param {Trace} trace */
function titleOf({ number, windowEnd, visit }) {
  if (number > 0) return `Event ${count(number)}`;
  return windowEnd ? `Result of the window up to ${windowEnd}` : `A window of ${visit.vertex}`;
}

/**
 * @param {Trial} trial
 * @param {Choice} choice
 * @returns {Annotation}
 */
function annotationOf({ counts }, { place, box }) {
  const { in: entered = 0, failed = 0, dropped = 0 } = counts[place] ?? {};
  const troubles = [failed > 0 && `${brief(failed)} failed`, dropped > 0 && `${brief(dropped)} dropped`].filter(Boolean);
  if (!box) return { text: count(entered), isIdle: entered === 0 };
  return { text: troubles.length < 2 ? `${count(entered)} in` : "", trouble: troubles.join(", "), isIdle: !counts[place] }; // two troubles leave no room
}
