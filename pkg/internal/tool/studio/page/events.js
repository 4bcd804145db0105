// Lists a trial's events, with ways to narrow them down.

import { call, Latest } from "./api.js";
import { button, el, emptyState, errorCallout, fill, find, part } from "./dom.js";
import { count, place, textOf, whereOf } from "./format.js";
import { setTabStop, walkWithArrows } from "./keys.js";

/** @type {Outcome[]} */
const outcomes = ["delivered", "windowed", "failed", "rejected", "dropped"];

export class EventList {
  #list = part("events-list");
  #search = find("events-search", HTMLInputElement);
  #loading = new Latest();
  /** @type {Trial | undefined} */
  #trial;
  #filter = { place: "", label: "" };
  #chosenIndex = -1;
  #onChoose;
  #onNarrow;

  /**
   * @param {(index: number | undefined) => void} onChoose
   * @param {(place: string) => void} onNarrow
   */
  constructor(onChoose, onNarrow) {
    this.#onNarrow = onNarrow;
    this.#onChoose = onChoose;
    this.#search.addEventListener("input", () => this.#load());
    walkWithArrows(this.#list, ".row", (row) => row.click());
  }

  /** @param {Trial | undefined} trial */
  show(trial) {
    this.#trial = trial;
    const isGone = !trial?.counts[this.#filter.place] || this.#filter.place.startsWith("reason:"); // a reason's id is the trial's own
    this.narrow(isGone ? { place: "", label: "" } : this.#filter);
  }

  /** @param {{place: string, label: string}} filter the label is for a place that has no button yet */
  narrow(filter) {
    this.#filter = filter;
    this.#onNarrow(filter.place);
    const filters = part("events-filters");
    const focused = [...filters.children].indexOf(/** @type {Element} */ (document.activeElement));
    fill(filters, ...(this.#trial ? this.#filtersOf(this.#trial) : []));
    /** @type {HTMLElement | undefined} */ (filters.children[focused])?.focus();
    this.#load();
  }

  /** @param {Trial} trial */
  #filtersOf({ events, results, counts, reasons }) {
    /** @type {(classes: string, key: string, ...content: import("./dom.js").Child[]) => HTMLElement} */
    const chip = (classes, key, ...content) => {
      const element = button(`chip ${classes}`, () => this.narrow({ place: key === this.#filter.place ? "" : key, label: "" }), ...content);
      element.ariaPressed = String(key === this.#filter.place);
      return element;
    };
    const outcomeChips = outcomes.map((outcome) => {
      const key = place("outcome", outcome);
      return counts[key] && chip(outcome, key, el("span", "dot"), outcome, el("b", "", count(counts[key].in)));
    });
    const menu = Object.assign(el("select"), { ariaLabel: "Show the events that failed for one reason" });
    menu.append(new Option("Why they failed…", ""));
    for (const reason of reasons) {
      const key = place("reason", reason.id);
      menu.append(new Option(`${count(reason.count)} × ${whereOf(reason)}: ${textOf(reason).slice(0, 120)}`, key, false, key === this.#filter.place));
    }
    menu.addEventListener("change", () => this.narrow({ place: menu.value, label: "" }));
    const { label } = this.#filter;
    return [
      chip("", "", "all", el("b", "", count(events + results))),
      ...outcomeChips,
      reasons.length > 0 && menu,
      label && chip("", this.#filter.place, `${label} ✕`),
    ];
  }

  #load(offset = 0) {
    const trial = this.#trial;
    if (!trial) {
      this.#loading.stop();
      fill(this.#list, emptyState("No events yet", "Paste some lines to see where each one goes."));
      this.#onChoose(undefined);
      return;
    }
    const query = new URLSearchParams({ place: this.#filter.place, text: this.#search.value, offset: String(offset) });
    this.#loading.run(
      async (signal) => {
        /** @type {{total: number, events: EventRow[]}} */
        const { total, events } = await call(`trials/${trial.id}/events?${query}`, { signal });
        const rows = events.map((event) => this.#rowOf(event));
        const shown = offset + rows.length;
        const more = shown < total && button("row more", () => this.#load(shown), `Show more of the other ${count(total - shown)}`);
        if (offset > 0) {
          this.#list.lastElementChild?.replaceWith(...rows, ...(more ? [more] : []));
          rows[0]?.focus();
          rows[0]?.click();
          return;
        }
        fill(this.#list, ...rows, more, total === 0 && emptyState("No such events", "None of the sample's events came here, or has that text."));
        const row = rows[events.findIndex(({ index }) => index === this.#chosenIndex)] ?? rows[0];
        if (row) row.click();
        else this.#onChoose(undefined);
      },
      (error) => fill(this.#list, errorCallout(error)),
    );
  }

  /** @param {EventRow} event */
  #rowOf({ index, number, start, outcome, ends = [] }) {
    const choose = () => {
      this.#chosenIndex = index;
      this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      row.ariaCurrent = "true";
      setTabStop(this.#list, ".row", row);
      this.#onChoose(index);
    };
    const fate = [outcome !== "delivered" && outcome, ends.length > 0 && `→ ${ends.length > 2 ? `${ends.length} places` : ends.join(", ")}`]
      .filter(Boolean)
      .join(" ");
    const row = button(
      `row event ${outcome}`,
      choose,
      el("span", "event-number", number ? String(number) : "Σ"),
      el("span", "dot"),
      el("code", "grow", start),
      el("span", "fate", fate),
    );
    return row;
  }
}
