// Samples the events on one edge of a running pipeline.

import { call, Latest, pause } from "./api.js";
import { el, emptyState, errorCallout, fill, fold, part } from "./dom.js";
import { bytes, payload } from "./format.js";

const keptSamples = 50;

export class Tap {
  #list = part("tap-samples");
  #toggle = part("tap-pause");
  #sampling = new Latest();
  /** @type {Edge | undefined} */
  #edge;
  #after = 0;
  #isPaused = false;

  constructor() {
    this.#toggle.addEventListener("click", () => this.#setPaused(!this.#isPaused));
  }

  /** @param {Edge | undefined} edge */
  open(edge) {
    this.#edge = edge;
    this.#after = 0;
    this.#toggle.hidden = !edge;
    part("tap-edge").textContent = edge ? `${edge.from} → ${edge.to}` : "";
    fill(
      this.#list,
      edge
        ? emptyState("Waiting for an event", "Up to five are sampled each second.")
        : emptyState("No edge is tapped", "Choose one on the graph to sample its events."),
    );
    this.#setPaused(false);
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    const edge = this.#edge;
    this.#isPaused = isPaused;
    this.#toggle.textContent = isPaused ? "Resume" : "Pause";
    this.#sampling.stop();
    if (isPaused || !edge) return;
    this.#sampling.run(
      async (signal) => {
        for (let wait = 200; ; wait = 1000) {
          /** @type {Tapped[]} */
          const samples = await call("live/tap", { body: { from: edge.from, to: edge.to, after: this.#after }, signal });
          for (const sample of samples) this.#add(sample);
          await pause(wait, signal);
        }
      },
      (error) => {
        this.#toggle.hidden = true;
        fill(this.#list, errorCallout(error));
      },
    );
  }

  /** @param {Tapped} sample */
  #add({ number, at, payload: text, bytes: size, tags = [], keys = [], reason }) {
    if (this.#after === 0) fill(this.#list);
    this.#after = number;
    const summary = [el("time", "muted", new Date(at).toLocaleTimeString("en-GB")), el("code", "grow", (reason ?? text).slice(0, 200))];
    const row = fold(reason ? "tapped failed" : "tapped", summary, () => [
      reason && el("p", "callout error", reason),
      payload(text),
      el(
        "div",
        "tags",
        el("span", "muted", bytes(size)),
        ...tags.map((tag) => el("span", "badge", tag)),
        keys.length > 0 && el("span", "muted", `keys: ${keys.join(", ")}`),
      ),
    ]);
    row.addEventListener("toggle", () => row.open && this.#setPaused(true)); // or it would move away while it is read
    this.#list.prepend(row);
    this.#list.children[keptSamples]?.remove();
  }
}
