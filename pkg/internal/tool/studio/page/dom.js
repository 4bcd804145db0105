// Builds elements. A string always becomes a text node, so no event's text is ever read as HTML.

/** @typedef {Node | string | false | undefined} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function el(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...present(children));
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Element[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(classes, action, ...children) {
  const element = el("button", classes, ...children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/**
 * Returns a fold whose content is made when it is first opened.
 * @param {string} classes
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
export function fold(classes, summary, content, isOpen = false) {
  const body = el("div", "fold-body");
  const details = el("details", classes, el("summary", "", ...summary), body);
  const make = () => details.open && !body.firstChild && fill(body, ...content());
  details.open = isOpen;
  details.addEventListener("toggle", make);
  make();
  return details;
}

/**
 * Returns an element of index.html.
 * @template {HTMLElement} Found
 * @param {string} id
 * @param {new () => Found} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @param {string} title
 * @param {string} advice
 */
export const emptyState = (title, advice) => el("div", "empty", el("strong", "", title), el("span", "", advice));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const errorCallout = (error) => el("p", "callout error", messageOf(error));

/**
 * Replaces a menu's options, and keeps its choice if that is still among them.
 * @param {HTMLSelectElement} menu
 * @param {[value: string, label: string][]} options
 */
export function offer(menu, options) {
  const chosen = menu.value;
  fill(menu, ...options.map(([value, label]) => new Option(label, value, false, value === chosen)));
}
