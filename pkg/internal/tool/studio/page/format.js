// Writes numbers, names and events for people.

import { el } from "./dom.js";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** @param {number} value */
export const brief = (value) => compact.format(value < 10 ? Math.round(value * 10) / 10 : value);

/**
 * @param {number} value
 * @param {string} noun
 */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export function bytes(value) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${count(Math.floor(seconds / 3600))} h`;
}

/**
 * Returns the key by which the server counts events somewhere.
 * @param {"box" | "edge" | "outcome" | "reason"} kind
 * @param {string | number} name
 */
export const place = (kind, name, part = "") => `${kind}:${name}:${part}`;

/** @param {Reason} reason */
export const whereOf = ({ box, step }) => (step ? `${box} › ${step}` : box);

/** @param {Reason} reason */
export const textOf = ({ text, varies }) => (varies ? `${text}, and the like` : text);

const maxShownLength = 20_000;

/** @param {string} text */
export const shortened = (text) =>
  text.length > maxShownLength ? `${text.slice(0, maxShownLength)}… and ${count(text.length - maxShownLength)} more characters` : text;

/**
 * Shows JSON with a line for each field, and anything else as it is. It works on the text, since parsing would round long numbers.
 * @param {string} text
 */
export function payload(text) {
  const block = el("pre", "payload");
  if (text.length > maxShownLength || !isJSON(text)) {
    block.append(shortened(text));
    return block;
  }
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  for (const [token, quoted, colon] of text.matchAll(/("(?:\\.|[^"\\])*")(\s*:)?|\{\}|\[\]|[{}[\],]|[^\s{}[\],"]+/g)) {
    if (token === "{" || token === "[") {
      depth++;
      block.append(token + newLine());
    } else if (token === "}" || token === "]") {
      depth--;
      block.append(newLine() + token);
    } else if (token === ",") {
      block.append(token + newLine());
    } else if (colon) {
      block.append(el("span", "json-key", quoted), ": ");
    } else {
      block.append(el("span", quoted ? "" : "json-literal", token));
    }
  }
  return block;
}

/** @param {string} text */
function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Returns an event's field message, or a payload that is not JSON.
 * @param {string} text
 */
export function messageIn(text) {
  const message = isJSON(text) ? JSON.parse(text)?.message : text;
  return typeof message === "string" ? message : undefined;
}
