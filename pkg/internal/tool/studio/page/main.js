// Follows the pipeline's file, and switches between the views.

import { call, pause } from "./api.js";
import { messageOf, part } from "./dom.js";
import { showStatus } from "./findings.js";
import { Graph } from "./graph.js";
import { Inspector } from "./inspector.js";
import { isShortcut } from "./keys.js";
import { LiveView } from "./live.js";
import { offerThemes } from "./theme.js";
import { TrialView } from "./trial.js";
import { Workbench } from "./workbench.js";

/** @type {Pipeline | undefined} */
let pipeline;
/** @type {View | undefined} */
let front;
/** @type {Map<View | undefined, string>} what each view had chosen on the graph when it was left */
const chosenPlaces = new Map();

const graph = new Graph((choice) => front?.choose?.(choice), draw);
const trial = new TrialView(graph, openWorkbench);
const workbench = new Workbench(() => trial.sample.value.text);
const inspector = new Inspector(graph, openWorkbench);
const views = new Map(/** @type {[string, View][]} */ (Object.entries({ pipeline: inspector, try: trial, grok: workbench, live: new LiveView(graph) })));
const tabs = [...part("top").querySelectorAll("nav a")].filter((tab) => tab instanceof HTMLAnchorElement);

/** @type {OpenWorkbench} */
function openWorkbench(step, pattern, line) {
  location.hash = "grok";
  showView();
  workbench.load(step, pattern, line);
}

function showView() {
  if (!pipeline) return;
  const asked = tabs.find((tab) => tab.hash === location.hash && !tab.hidden)?.hash.slice(1);
  const name = asked ?? (pipeline.isLive ? "live" : "pipeline");
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  for (const section of document.querySelectorAll("[data-views]")) section.toggleAttribute("hidden", !section.matches(`[data-views~=${name}]`));
  document.body.dataset.view = name;
  const next = views.get(name);
  if (front !== next) {
    front?.hide?.();
    chosenPlaces.set(front, graph.choice?.place ?? "");
    graph.markChosen(chosenPlaces.get(next) ?? "");
  }
  front = next;
  front?.show(pipeline);
}

/**
 * Takes a new version of the file. One that is too wrong to be drawn leaves the last graph in sight.
 * @param {Pipeline} saved
 */
function takePipeline(saved) {
  const earlier = saved.boxes.length === 0 && pipeline?.boxes.length ? pipeline : undefined;
  pipeline = earlier ? { ...earlier, version: saved.version, findings: saved.findings, isValid: false } : saved;
  const { name, file, isLive, boxes, findings } = pipeline;
  document.title = `${name || file} · numastash studio`;
  part("name").textContent = name || "Studio";
  part("file").textContent = file;
  for (const tab of tabs) tab.hidden = tab.hash === "#live" && !isLive;
  part("graph").classList.toggle("stale", earlier !== undefined);
  part("graph-note").hidden = saved.boxes.length > 0;
  part("graph-note").textContent =
    boxes.length > 0 ? "The file cannot be drawn as it is now. This is its last graph." : "The file cannot be drawn until its errors are mended.";
  showStatus(findings);
  draw();
}

function draw() {
  if (pipeline) graph.draw(pipeline);
  showView();
}

/** @param {string} text may be empty */
function showBanner(text) {
  const banner = part("banner");
  if (banner.textContent !== text) Object.assign(banner, { textContent: text, hidden: text === "" });
}

async function followFile() {
  for (;;) {
    /** @type {Pipeline | null} */
    let saved = null;
    try {
      saved = await call(`pipeline?have=${pipeline?.version ?? ""}`);
      showBanner((saved ?? pipeline)?.isOutdated ? "The file has changed since this run began. The page shows the pipeline that runs." : "");
    } catch (error) {
      showBanner(messageOf(error));
    }
    if (saved) takePipeline(saved);
    await pause(500);
  }
}

addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !isShortcut(event) && event.target instanceof HTMLElement) event.target.blur(); // so that the next key is one
  if (!isShortcut(event)) return;
  const tab = tabs[Number(event.key) - 1];
  const search = [...document.querySelectorAll("input")].find((input) => input.type === "search" && input.checkVisibility());
  if (tab && !tab.hidden) {
    tab.focus();
    tab.click();
  } else if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    graph.choose("");
  }
});
// A file may be dropped anywhere. The browser would otherwise leave the page to show it.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  location.hash = "try";
  showView();
  trial.sample.read(file);
});
offerThemes();
followFile();
