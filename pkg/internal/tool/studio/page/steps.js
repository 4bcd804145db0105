// Shows what steps did to an event.

import { el, fold } from "./dom.js";
import { plural, shortened } from "./format.js";

/** @param {Effect} effect */
const changesSomething = ({ isNew, changes, changesKeys }) => Boolean(isNew || changes || changesKeys);

/**
 * @param {Step} step
 * @returns {boolean}
 */
const isQuiet = ({ failure, dropped, effects = [], steps = [] }) => !failure && !dropped && !effects.some(changesSomething) && steps.every(isQuiet);

/**
 * Returns all that a step has to say, but its name.
 * @param {Step} step
 * @returns {import("./dom.js").Child[]}
 */
export function describeWork({ notes, steps = [], failure, dropped, effects = [] }) {
  const maxEffects = 20;
  return [
    notes?.length ? el("pre", "notes", shortened(notes.join("\n"))) : undefined,
    ...describeSteps(steps),
    failure && el("p", "callout error", failure),
    dropped && el("p", "callout warning", "The event is dropped here."),
    ...effects
      .slice(0, maxEffects)
      .flatMap((effect, index) => [effect.isNew && el("p", "muted", `event ${index + 1} of ${effects.length}`), describeEffect(effect)]),
    effects.length > maxEffects && el("p", "muted", `and ${plural(effects.length - maxEffects, "more event")}`),
  ];
}

/**
 * Folds each long run of steps that changed nothing.
 * @param {Step[]} steps
 */
function describeSteps(steps) {
  /** @type {Step[][]} */
  const runs = [];
  for (const step of steps) {
    const run = runs.at(-1);
    if (run?.[0] && isQuiet(run[0]) && isQuiet(step)) run.push(step);
    else runs.push([step]);
  }
  return runs.flatMap((run) =>
    run.length > 2 ? [fold("traced quiet", [`${run.length} steps change nothing`], () => run.map(describeStep))] : run.map(describeStep),
  );
}

/**
 * @param {Step} step
 * @returns {HTMLElement}
 */
function describeStep(step) {
  const state = step.failure ? "failed" : step.dropped ? "dropped" : isQuiet(step) ? "quiet" : "changed";
  const name = el("div", "traced-name", el("strong", "", step.id), state === "quiet" && el("span", "muted", "no change"));
  const element = el("div", `traced ${state}`, name, ...describeWork(step));
  element.dataset.step = step.id;
  return element;
}

/** @param {Effect} effect */
function describeEffect({ changes = [], changesKeys, keys = [] }) {
  const rows = changes.map(({ field, before, after }) => {
    const [kind, sign] = before === "" ? ["added", "+"] : after === "" ? ["removed", "−"] : ["altered", "~"];
    const values = el("span", "", before && el("del", "", shortened(before)), before && after && " → ", shortened(after));
    return el("div", `change ${kind}`, el("span", "sign", sign), el("span", "field", field || "the payload"), values);
  });
  if (changesKeys) rows.push(el("div", "change altered", el("span", "sign", "~"), el("span", "field", "its keys"), el("span", "", keys.join(", "))));
  return rows.length > 0 && el("div", "changes", ...rows);
}
