// Shows what validate has found.

import { button, el, fill, part } from "./dom.js";
import { plural } from "./format.js";

/** @type {Severity[]} */
const severities = ["error", "warning", "note"];

/**
 * Returns the findings of the worst severity among some.
 * @param {Finding[]} findings
 */
function worstOf(findings) {
  const severity = severities.find((one) => findings.some((finding) => finding.severity === one));
  return severity && { severity, count: findings.filter((finding) => finding.severity === severity).length };
}

/** @param {Finding[]} findings */
export function severityBadge(findings) {
  const worst = worstOf(findings);
  return worst && el("span", `badge ${worst.severity}`, plural(worst.count, worst.severity));
}

/** @param {Finding} finding */
export const findingCallout = ({ severity, message }) => el("p", `callout ${severity}`, message);

/** @param {Finding[]} findings */
export function showStatus(findings) {
  const worst = worstOf(findings);
  const status = part("status");
  status.className = `badge ${worst?.severity ?? "good"}`;
  status.textContent = worst?.severity === "error" ? plural(worst.count, "error") : `Valid${worst ? `, with ${plural(worst.count, worst.severity)}` : ""}`;
}

/**
 * @param {Finding[]} findings
 * @param {(finding: Finding) => void} reveal
 */
export function listFindings(findings, reveal) {
  const rows = findings
    .toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity))
    .map((finding) => {
      const where = el("span", "finding-at", finding.box && el("strong", "", finding.box), el("span", "muted", finding.at));
      return button(
        "row finding",
        () => reveal(finding),
        el("span", `badge ${finding.severity}`, finding.severity),
        el("span", "finding-message", finding.message),
        where,
      );
    });
  const list = rows.length > 0 && el("div", "list scroll", ...rows);
  fill(part("findings"), list && el("div", "bar", el("h2", "", "Findings")), list);
}
