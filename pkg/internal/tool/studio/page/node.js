// Shows one node or step: its findings, its settings and its reference.

import { call } from "./api.js";
import { button, el, errorCallout, fill, fold } from "./dom.js";
import { findingCallout } from "./findings.js";
import { shortened } from "./format.js";

/**
 * @param {PipelineNode} node
 * @param {Finding[]} findings its own
 * @param {OpenWorkbench} openWorkbench
 */
export function describeNode(node, findings, openWorkbench) {
  const hasReference = node.name !== "" && node.condition === undefined;
  return [
    ...findings.map(findingCallout),
    node.condition && el("pre", "payload", node.condition),
    node.settings &&
      el(
        "dl",
        "settings",
        ...node.settings.flatMap(({ name, value, remark }) => [el("dt", "", name), el("dd", "", shortened(value), remark && el("em", "remark", remark))]),
      ),
    patternButtons(node, openWorkbench),
    hasReference && fold("reference", [`Reference of ${node.name}`], () => [referenceOf(node)]),
  ];
}

/**
 * @param {PipelineNode} node
 * @param {OpenWorkbench} openWorkbench
 * @param {string} [line]
 */
export function patternButtons(node, openWorkbench, line) {
  const buttons = node.patterns?.map((pattern, index, { length }) =>
    button("", () => openWorkbench(node, pattern, line), length > 1 ? `Try pattern ${index + 1}` : "Try the pattern"),
  );
  return buttons && el("div", "tags", ...buttons);
}

/** @param {PipelineNode} node */
function referenceOf({ kind, name }) {
  const holder = el("div");
  /** @type {Promise<Reference>} */
  const reference = call(`reference/${kind}/${encodeURIComponent(name)}`);
  reference.then(
    ({ summary, facts = [], sections = [] }) => fill(holder, el("p", "", [summary, ...facts].join(" ")), ...sections.flatMap(describeOptions)),
    (error) => fill(holder, errorCallout(error)),
  );
  return holder;
}

/** @param {NonNullable<Reference["sections"]>[number]} section */
function describeOptions({ title, options }) {
  const entries = options.flatMap(({ name, facts, description }) => [
    el("dt", "", el("code", "", name.toLowerCase()), el("span", "muted", facts)),
    el("dd", "", description),
  ]);
  return [el("h4", "", title), el("dl", "options", ...entries)];
}
