// Moves through a list with the arrow keys, so that a long one is a single stop for Tab.

/**
 * @param {HTMLElement} list
 * @param {string} selector finds its items
 * @param {(item: HTMLElement) => void} [arrive]
 */
export function walkWithArrows(list, selector, arrive) {
  list.addEventListener("keydown", (event) => {
    const items = /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]).filter((item) => item.checkVisibility());
    const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: items.length }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    const item = items[Math.max(0, Math.min(to, items.length - 1))];
    item?.focus();
    if (item) arrive?.(item);
  });
  list.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.matches(selector)) setTabStop(list, selector, target);
  });
}

/**
 * Makes one item, by default the first, the only one at which Tab stops.
 * @param {HTMLElement} list
 * @param {string} selector
 * @param {Element | null} stop
 */
export function setTabStop(list, selector, stop = list.querySelector(selector)) {
  for (const item of list.querySelectorAll(selector)) item.setAttribute("tabindex", item === stop ? "0" : "-1");
}

/**
 * Reports whether a key is free to be a shortcut.
 * @param {KeyboardEvent} event
 */
export function isShortcut({ target, ctrlKey, metaKey, altKey }) {
  return !ctrlKey && !metaKey && !altKey && !(target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, dialog"));
}
