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
  /** @type {Pick<Sample, "text" | "bytes"> | undefined} */
  #held;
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
    return { text: this.#text.value, ...this.#held, at: this.#at.value, stubs: this.#stubs.value };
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
  async read(file) {
    try {
      if (file.size > maxBytes) throw new Error(`${file.name} is larger than the limit of 16 MiB. Try its first lines.`);
      const content = new Uint8Array(await file.arrayBuffer());
      const text = decode(content);
      if (text === undefined)
        this.#hold(file.name, bytes(file.size), { text: "", bytes: btoa(Array.from(content, (byte) => String.fromCharCode(byte)).join("")) });
      else this.#take(file.name, text);
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #take(name, text) {
    const isLong = text.length > maxEditableLength;
    this.#text.value = isLong ? "" : text;
    this.#hold(name, plural(text.trimEnd().split("\n").length, "line"), isLong ? { text } : undefined);
  }

  /**
   * Tries the sample, with some content in the place of the field's if that is given.
   * @param {string} name
   * @param {string} size
   * @param {Pick<Sample, "text" | "bytes"> | undefined} content
   */
  #hold(name, size, content) {
    this.#held = content;
    this.#text.hidden = content !== undefined;
    part("sample-held").hidden = content === undefined;
    part("sample-name").textContent = name;
    part("sample-size").textContent = size;
    this.#submit();
  }
}

/**
 * Returns the text of a file in Unicode. Any other is for the source's codec to read.
 * @param {Uint8Array} content
 */
function decode(content) {
  const charset = { "255,254": "utf-16le", "254,255": "utf-16be" }[content.subarray(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(content);
    return text.includes("\0") ? undefined : text; // as UTF-16 without a byte order mark does
  } catch {
    return undefined;
  }
}
