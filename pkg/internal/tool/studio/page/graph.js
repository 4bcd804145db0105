// Draws the pipeline: a button for each box and each edge's label, over the edges' lines.

import { button, el, fill, find, part, svg } from "./dom.js";
import { severityBadge } from "./findings.js";
import { place, plural } from "./format.js";
import { setTabStop } from "./keys.js";
import { layOut } from "./layout.js";
import { Zoom } from "./zoom.js";

/** @typedef {{choice: Choice, element: HTMLElement, figures: HTMLElement, line?: Element, x: number, y: number}} Item */

/** @type {Record<string, [number, number]>} */
const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// More would hide the usual ways of events, so they are drawn only on request.
const maxFailureEdges = 8;

export class Graph {
  #sheet = part("graph-sheet");
  #zoom = new Zoom();
  /** @type {Map<string, Item>} by place */
  #items = new Map();
  #chosenPlace = "";
  #showsFailures = find("graph-shows-failures", HTMLInputElement);
  #onChoose;

  /**
   * @param {(choice: Choice | undefined) => void} onChoose
   * @param {() => void} redraw
   */
  constructor(onChoose, redraw) {
    this.#onChoose = onChoose;
    this.#showsFailures.addEventListener("change", redraw);
    this.#sheet.addEventListener("keydown", (event) => this.#move(event));
    this.#sheet.addEventListener("focusin", ({ target }) => setTabStop(this.#sheet, "button", /** @type {Element} */ (target)));
  }

  get choice() {
    return this.#items.get(this.#chosenPlace)?.choice;
  }

  /** @param {Pipeline} pipeline */
  draw({ boxes, edges, findings }) {
    const usual = edges.filter(({ isForFailures }) => !isForFailures);
    const isCrowded = edges.length - usual.length > maxFailureEdges;
    part("graph-failures").hidden = !isCrowded;
    part("graph-failures-text").textContent = `Show the ${edges.length - usual.length} edges of failures`;
    const layout = layOut(boxes, edges, isCrowded && !this.#showsFailures.checked ? usual : edges);
    const lines = svg("svg", { width: layout.width, height: layout.height, "aria-hidden": "true" }, arrowHead());
    const focused = [...this.#items.values()].find(({ element }) => element === document.activeElement);
    this.#items.clear();
    fill(this.#sheet, lines);
    for (const box of boxes) {
      const title = el("span", "box-title", el("span", "box-name", box.name), severityBadge(findings.filter((finding) => finding.box === box.name)));
      const item = this.#add({ place: place("box", box.name), box }, layout.cellOf(box.name), `box ${box.kind}`, title, el("span", "box-does", box.does));
      item.element.title = `${box.name}: ${box.does}`;
    }
    for (const { edge, label, path } of layout.edges) {
      const item = this.#add({ place: place("edge", edge.from, edge.to), edge }, label, "edge-label", edge.label && el("span", "condition", edge.label));
      item.element.title = `${edge.from} → ${edge.to}${edge.label && `: ${edge.label}`}`;
      item.line = svg("path", { d: path, class: edge.isForFailures ? "line for-failures" : "line", "marker-end": "url(#arrow)" });
      lines.append(item.line);
    }
    this.#zoom.setSize(layout);
    setTabStop(this.#sheet, "button");
    this.#items.get(focused?.choice.place ?? "")?.element.focus();
    this.markChosen(this.#chosenPlace);
  }

  /**
   * @param {Choice} choice
   * @param {import("./layout.js").Cell} cell
   * @param {string} classes
   * @param {import("./dom.js").Child[]} content
   */
  #add(choice, { x, y, width, height }, classes, ...content) {
    const figures = el("span", "figures");
    const element = button(classes, () => this.choose(choice.place === this.#chosenPlace ? "" : choice.place), ...content, figures);
    element.dataset.place = choice.place;
    Object.assign(element.style, { left: `${x}px`, top: `${y}px` }, choice.box ? { width: `${width}px`, height: `${height}px` } : { maxWidth: `${width}px` });
    /** @type {Item} */
    const item = { choice, element, figures, x, y };
    this.#items.set(choice.place, item);
    this.#sheet.append(element);
    return item;
  }

  /**
   * Marks a place as chosen, and tells nobody.
   * @param {string} chosenPlace may be empty
   */
  markChosen(chosenPlace) {
    this.#chosenPlace = chosenPlace;
    this.#mark("chosen", new Set([chosenPlace]));
  }

  /** @param {string} chosenPlace may be empty */
  choose(chosenPlace) {
    this.markChosen(chosenPlace);
    this.#items.get(chosenPlace)?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#onChoose(this.choice);
  }

  /**
   * Marks the way of one event.
   * @param {Set<string>} places
   */
  highlight(places) {
    this.#mark("on-path", places);
  }

  /**
   * @param {"chosen" | "on-path"} name
   * @param {Set<string>} places
   */
  #mark(name, places) {
    for (const [itemPlace, { element, line }] of this.#items) {
      const isMarked = places.has(itemPlace);
      element.classList.toggle(name, isMarked);
      line?.classList.toggle(name, isMarked);
      if (isMarked) line?.parentNode?.append(line); // above the lines that share its lane
      if (name === "chosen") element.ariaPressed = String(isMarked);
    }
  }

  /**
   * Writes figures on the boxes and edges. Without any, a chain says how long it is.
   * @param {(choice: Choice) => Annotation} [annotationOf]
   */
  annotate(annotationOf = stepCount) {
    for (const { choice, element, figures, line } of this.#items.values()) {
      const { text, trouble, backlog, isIdle = false } = annotationOf(choice);
      fill(figures, text && el("span", "", text), trouble && el("span", "trouble", trouble), backlog && el("span", "badge warning backlog", backlog));
      element.classList.toggle("idle", isIdle);
      line?.classList.toggle("idle", isIdle);
      element.hidden = element.textContent === "";
      if (choice.edge) element.ariaLabel = `${element.title}${text && `, ${text}`}`;
    }
    if (!this.#sheet.querySelector("button[tabindex='0']:not([hidden])")) setTabStop(this.#sheet, "button");
  }

  /**
   * Focuses the nearest item in the direction of an arrow key.
   * @param {KeyboardEvent} event
   */
  #move(event) {
    const items = [...this.#items.values()].filter(({ element }) => !element.hidden);
    const from = items.find(({ element }) => element === event.target);
    const direction = directions[event.key];
    if (!from || !direction) return;
    event.preventDefault();
    const distanceTo = (/** @type {Item} */ { x, y }) => {
      const ahead = (x - from.x) * direction[0] + (y - from.y) * direction[1];
      const aside = Math.abs((x - from.x) * direction[1] + (y - from.y) * direction[0]);
      return direction[0] ? 8 * ahead + aside : ahead + 8 * aside; // either way, the nearest column comes first
    };
    const candidates = items.filter(({ x, y }) => (x - from.x) * direction[0] + (y - from.y) * direction[1] > 0);
    candidates.sort((a, b) => distanceTo(a) - distanceTo(b))[0]?.element.focus();
  }
}

/** @param {Choice} choice */
function stepCount({ box }) {
  const steps = box?.nodes.filter(({ position }) => position).length;
  return { text: steps ? plural(steps, "step") : "" };
}

function arrowHead() {
  const attributes = { id: "arrow", viewBox: "0 0 8 8", refX: 7.5, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" };
  return svg("marker", attributes, svg("path", { d: "M0,0 L8,4 L0,8 z" }));
}
