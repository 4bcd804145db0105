// The view Grok: a pattern against sample lines, as it is typed.

import { call, Latest, pause } from "./api.js";
import { el, emptyState, errorCallout, fill, find, offer, part } from "./dom.js";
import { count } from "./format.js";
import { describeMatches } from "./matches.js";
import { PatternList } from "./patterns.js";

const maxLines = 200; // as the server's
const openReference = /%\{(\w*)$/;

/** @param {string} text */
const linesOf = (text) => text.split(/\r?\n/).filter((line) => line.trim() !== "");

/** @implements {View} */
export class Workbench {
  #pattern = find("grok-pattern", HTMLTextAreaElement);
  #lines = find("grok-lines", HTMLTextAreaElement);
  #library = find("grok-library", HTMLSelectElement);
  #summary = part("grok-summary");
  #results = part("grok-results");
  #patterns = new PatternList((name) => this.#insert(name));
  #matching = new Latest();
  #sampleText;

  /** @param {() => string} sampleText gives what is tried in the other view */
  constructor(sampleText) {
    this.#sampleText = sampleText;
    this.#pattern.addEventListener("input", () => {
      this.#patterns.search(this.#startedName() ?? "");
      this.#match();
    });
    this.#lines.addEventListener("input", () => this.#match());
    this.#library.addEventListener("change", () => {
      this.#patterns.load(this.#library.value);
      this.#match();
    });
    part("grok-suggest").addEventListener("click", () => this.#suggest());
    part("grok-copy").addEventListener("click", () => this.#copy());
    part("grok-copy").hidden = !isSecureContext; // where a page has no clipboard
  }

  /** @param {Pipeline} pipeline */
  show(pipeline) {
    this.#offerLibraries(pipeline);
    this.#lines.value ||= linesOf(this.#sampleText()).slice(0, maxLines).join("\n");
    this.#patterns.load(this.#library.value);
    this.#match();
  }

  /** @type {OpenWorkbench} */
  load({ key }, pattern, line) {
    if (line) this.#lines.value = [line, ...linesOf(this.#lines.value).filter((other) => other !== line)].join("\n");
    this.#library.value = key;
    this.#patterns.load(key);
    this.#replace(0, this.#pattern.value.length, pattern);
  }

  /** @param {Pipeline} pipeline */
  #offerLibraries({ boxes }) {
    /** @type {[string, string][]} */
    const steps = boxes.flatMap(({ name, nodes }) =>
      nodes.filter(({ patterns }) => patterns).map(({ key, id }) => /** @type {[string, string]} */ ([key, `the patterns of ${name} › ${id}`])),
    );
    offer(this.#library, [["", "the built-in patterns"], ["/ecs", "the built-in patterns, with ECS names"], ...steps]);
  }

  /** Returns what has been typed of a pattern's name before the caret, if that is in one. */
  #startedName() {
    return openReference.exec(this.#pattern.value.slice(0, this.#pattern.selectionStart))?.[1];
  }

  /** @param {string} name */
  #insert(name) {
    const started = this.#startedName();
    const { selectionStart, selectionEnd } = this.#pattern;
    this.#replace(started === undefined ? selectionStart : selectionStart - `%{${started}`.length, selectionEnd, `%{${name}}`);
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  #replace(start, end, text) {
    this.#pattern.focus();
    this.#pattern.setSelectionRange(start, end);
    document.execCommand("insertText", false, text); // the only way that Ctrl+Z can undo
  }

  #suggest() {
    const body = { lines: linesOf(this.#lines.value).slice(0, maxLines) };
    this.#matching.run(
      async (signal) => this.#replace(0, this.#pattern.value.length, await call("grok/suggestion", { body, signal })),
      (error) => this.#fail(error),
    );
  }

  async #copy() {
    await navigator.clipboard.writeText(`- grok: {match: {message: '${this.#pattern.value.replaceAll("'", "''")}'}}\n`);
    fill(this.#summary, el("span", "badge good", "Copied"));
  }

  #match() {
    const all = linesOf(this.#lines.value);
    const body = { pattern: this.#pattern.value, library: this.#library.value, lines: all.slice(0, maxLines) };
    if (body.pattern === "" || all.length === 0) {
      this.#matching.stop();
      fill(this.#summary);
      fill(
        this.#results,
        all.length === 0 ? emptyState("No sample lines yet", "Paste some above.") : emptyState("No pattern yet", "Type one, or let the studio suggest one."),
      );
      return;
    }
    this.#matching.run(
      async (signal) => {
        await pause(80, signal); // for the next key
        /** @type {GrokLine[]} */
        const lines = await call("grok/match", { body, signal });
        const matched = lines.filter(({ matches }) => matches).length;
        const verdict = el("span", `badge ${matched === lines.length ? "good" : "warning"}`, `${matched} of ${lines.length} match`);
        fill(this.#summary, all.length > maxLines && el("span", "muted", `Only the first ${maxLines} of ${count(all.length)} lines are tried. `), verdict);
        fill(this.#results, ...describeMatches(lines));
        this.#results.classList.remove("stale");
      },
      (error) => this.#fail(error),
    );
  }

  /**
   * Leaves the last result in sight, since a pattern is often wrong while it is typed.
   * @param {unknown} error
   */
  #fail(error) {
    fill(this.#summary, errorCallout(error));
    this.#results.classList.add("stale");
  }
}
