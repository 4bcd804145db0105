// The list of named patterns beside the workbench.

import { call, Latest } from "./api.js";
import { button, el, emptyState, errorCallout, fill, find, part } from "./dom.js";
import { setTabStop, walkWithArrows } from "./keys.js";

export class PatternList {
  #list = part("patterns-list");
  #search = find("patterns-search", HTMLInputElement);
  #loading = new Latest();
  /** @type {NamedPattern[]} */
  #patterns = [];
  #insert;

  /** @param {(name: string) => void} insert */
  constructor(insert) {
    this.#insert = insert;
    this.#search.addEventListener("input", () => this.#draw());
    this.#search.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.#list.querySelector("button")?.[event.key === "Enter" ? "click" : "focus"]();
    });
    walkWithArrows(this.#list, ".row");
  }

  /** @param {string} library */
  load(library) {
    this.#loading.run(
      async (signal) => {
        this.#patterns = mostUsedFirst(await call("grok/patterns", { body: { library }, signal }));
        this.#draw();
      },
      (error) => fill(this.#list, errorCallout(error)),
    );
  }

  /** @param {string} text */
  search(text) {
    if (text === this.#search.value) return;
    this.#search.value = text;
    this.#draw();
  }

  /** Lists first the patterns whose names start with the text, and last those that only use it. */
  #draw() {
    const wanted = this.#search.value.trim().toUpperCase();
    const rankOf = (/** @type {NamedPattern} */ { name, pattern }) =>
      [name === wanted, name.startsWith(wanted), name.includes(wanted), pattern.toUpperCase().includes(wanted)].indexOf(true);
    const rows = this.#patterns
      .filter((pattern) => rankOf(pattern) >= 0)
      .sort((a, b) => rankOf(a) - rankOf(b))
      .map(({ name, pattern }) =>
        Object.assign(
          button("row pattern", () => this.#insert(name), el("strong", "", name), el("code", "muted", pattern)),
          { title: pattern },
        ),
      );
    fill(this.#list, ...rows, rows.length === 0 && emptyState("No such pattern", "Names and definitions are searched."));
    setTabStop(this.#list, ".row");
    this.#list.scrollTo(0, 0);
  }
}

/**
 * Puts first the patterns that others are made of, which are those that a user needs most.
 * @param {NamedPattern[]} patterns
 */
function mostUsedFirst(patterns) {
  /** @type {Map<string | undefined, number>} */
  const uses = new Map();
  for (const [, name] of patterns.flatMap(({ pattern }) => [...pattern.matchAll(/%\{(\w+)/g)])) uses.set(name, (uses.get(name) ?? 0) + 1);
  return patterns.toSorted((a, b) => (uses.get(b.name) ?? 0) - (uses.get(a.name) ?? 0));
}
