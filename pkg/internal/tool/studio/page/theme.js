// The page follows the system's theme until the user chooses one.

import { part } from "./dom.js";

export function offerThemes() {
  const { style } = document.documentElement;
  style.colorScheme = localStorage.getItem("theme") ?? "";
  part("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (style.colorScheme || system) === "dark" ? "light" : "dark";
    style.colorScheme = next === system ? "" : next;
    localStorage.setItem("theme", style.colorScheme);
  });
}
