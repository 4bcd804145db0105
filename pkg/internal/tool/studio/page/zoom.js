// Scales and pans the graph.

import { part } from "./dom.js";
import { isShortcut } from "./keys.js";

// Unless the user asks for less, text stays large enough to read and the graph scrolls.
const readableScale = 0.7;

export class Zoom {
  #viewport = part("graph-viewport");
  #extent = part("graph-extent");
  #sheet = part("graph-sheet");
  #size = { width: 1, height: 1 };
  #scale = 1;
  /** @type {"readable" | "whole" | "chosen"} */
  #mode = "readable";

  constructor() {
    /** @type {Record<string, () => void>} */
    const actions = { "+": () => this.#zoomBy(1.25), "-": () => this.#zoomBy(0.8), 0: () => this.#showWhole() };
    for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", "zoom-fit": "0" })) {
      part(id).addEventListener("click", () => actions[key]?.());
    }
    addEventListener("keydown", (event) => isShortcut(event) && actions[event.key === "=" ? "+" : event.key]?.());
    new ResizeObserver(() => {
      this.#fit();
      const { scrollHeight, clientHeight } = this.#viewport;
      if (this.#mode === "readable") this.#viewport.scrollTop = (scrollHeight - clientHeight) / 2; // where the trunk of a tree is
    }).observe(part("graph"));
    this.#viewport.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // which a pinch sets too
      event.preventDefault();
      this.#zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
    });
    this.#viewport.addEventListener("pointermove", ({ buttons, movementX, movementY, pointerType }) => {
      if (buttons === 1 && pointerType === "mouse" && this.#extent.matches(":active")) this.#viewport.scrollBy(-movementX, -movementY);
    });
  }

  /** @param {{width: number, height: number}} size */
  setSize({ width, height }) {
    this.#size = { width, height };
    this.#fit();
  }

  #showWhole() {
    this.#mode = "whole";
    this.#fit();
  }

  #fit() {
    const { offsetWidth, offsetHeight } = this.#viewport;
    const whole = Math.min(1.1, (offsetWidth - 2) / this.#size.width, (offsetHeight - 2) / this.#size.height);
    if (offsetWidth === 0) return; // another view is in front
    this.#setScale({ readable: Math.max(whole, readableScale), whole, chosen: this.#scale }[this.#mode]);
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#viewport;
    const before = this.#scale;
    this.#mode = "chosen";
    this.#setScale(Math.max(0.15, Math.min(2, before * factor)));
    const grown = this.#scale / before;
    this.#viewport.scrollTo((scrollLeft + clientWidth / 2) * grown - clientWidth / 2, (scrollTop + clientHeight / 2) * grown - clientHeight / 2);
  }

  /** @param {number} scale */
  #setScale(scale) {
    const { width, height } = this.#size;
    this.#scale = scale;
    Object.assign(this.#sheet.style, { width: `${width}px`, height: `${height}px`, scale });
    Object.assign(this.#extent.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }
}
