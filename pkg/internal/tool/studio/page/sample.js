// The form in which the user pastes lines or drops a file.

import { find, offer, part } from "./dom.js";
import { bytes, plural } from "./format.js";

const maxBytes = 16 << 20; // as the server's, which a larger file need not be read for
// A browser is slow to lay out a longer text, so that is held beside the field.
const maxEditableLength = 200_000;

export class SampleForm {
  #text = find("sample-text", HTMLTextAreaElement);
  #at = find("sample-at", HTMLSelectElement);
  #stubs = find("sample-stubs", HTMLInputElement);
  #held = "";
  #submit;
  #fail;

  /**
   * @param {() => void} submit
   * @param {(error: unknown) => void} fail
   */
  constructor(submit, fail) {
    this.#submit = submit;
    this.#fail = fail;
    const form = part("sample");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
    form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && submit());
    this.#at.addEventListener("change", submit);
    this.#text.addEventListener("input", (event) => event instanceof InputEvent && event.inputType === "insertFromPaste" && submit());
    this.#text.addEventListener("paste", (event) => {
      const pasted = event.clipboardData?.getData("text/plain") ?? "";
      if (pasted.length <= maxEditableLength) return;
      event.preventDefault();
      this.#take("Pasted lines", pasted);
      part("sample-try").focus();
    });
    part("sample-clear").addEventListener("click", () => {
      this.#take("", "");
      this.#text.focus();
    });
    const chooser = find("sample-file", HTMLInputElement);
    part("sample-open").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      if (chooser.files?.[0]) this.read(chooser.files[0]);
      chooser.value = ""; // so that the same file can be chosen again
    });
  }

  /** @returns {Sample} */
  get value() {
    return { text: this.#held || this.#text.value, at: this.#at.value, stubs: this.#stubs.value };
  }

  /** @param {Box[]} boxes */
  offerEntries(boxes) {
    const entries = [...boxes.filter(({ kind }) => kind === "source"), ...boxes.filter(({ kind }) => kind === "filter" || kind === "reducer")];
    offer(
      this.#at,
      entries.map(({ name }) => [name, name]),
    );
  }

  /** @param {File} file */
  read(file) {
    if (file.size > maxBytes) {
      this.#fail(`${file.name} is larger than the limit of 16 MiB. Try its first lines.`);
      return;
    }
    const reader = new FileReader(); // which follows a byte order mark
    reader.onerror = () => this.#fail(`${file.name} cannot be read.`);
    reader.onload = () => {
      const text = String(reader.result);
      if (text.includes("\0")) this.#fail(`${file.name} is not text. If it is compressed, unpack it first.`);
      else this.#take(file.name, text);
    };
    reader.readAsText(file);
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #take(name, text) {
    const isLong = text.length > maxEditableLength;
    this.#held = isLong ? text : "";
    this.#text.value = isLong ? "" : text;
    this.#text.hidden = isLong;
    part("sample-held").hidden = !isLong;
    part("sample-name").textContent = name;
    part("sample-size").textContent = `${plural(text.trimEnd().split("\n").length, "line")} · ${bytes(text.length)}`;
    this.#submit();
  }
}
