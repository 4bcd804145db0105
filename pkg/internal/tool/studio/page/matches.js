// Shows sample lines with their captures in colour, and the place where a line stops matching.

import { el, fold } from "./dom.js";
import { shortened } from "./format.js";

const colours = 8; // as in views.css

/** @param {GrokLine[]} lines */
export function describeMatches(lines) {
  const names = [...new Set(lines.flatMap(({ fields = [] }) => fields.map(({ name }) => name)))];
  const colourOf = (/** @type {string} */ name) => `capture colour-${names.indexOf(name) % colours}`;
  const firstMatch = lines.find(({ matches }) => matches);
  return lines.map((line) => {
    const { matches, pieces, fields = [] } = line;
    const text = pieces.map(({ text, kind, field }) =>
      field ? Object.assign(el("mark", colourOf(field), shortened(text)), { title: field }) : el("span", kind, shortened(text)),
    );
    const summary = [el("span", "verdict", matches ? "✓" : "✕"), el("div", "grow", el("pre", "", ...text), !matches && explain(line))];
    const describeFields = () => [
      fields.length === 0 && el("p", "muted", "Nothing is captured. Name a field, as in %{WORD:verb}."),
      el(
        "dl",
        "fields",
        ...fields.map(({ name, text, type }) =>
          el("div", "", el("dt", "", el("mark", colourOf(name), name), type && el("span", "muted", type)), el("dd", "", shortened(text))),
        ),
      ),
    ];
    return fold(`match ${matches ? "delivered" : "failed"}`, summary, describeFields, line === firstMatch);
  });
}

/** @param {GrokLine} line */
function explain({ problem, wanted, within, pieces }) {
  if (problem) return el("p", "mismatch", problem);
  const where = pieces.at(-1)?.text ? "At the mark" : "At the end of the line";
  return el("p", "mismatch", `${where}, the pattern wants `, el("code", "", wanted), within && ` in ${within.join(" › ")}`);
}
