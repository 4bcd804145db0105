// The view Pipeline: the findings, and beside the graph what is chosen on it.

import { button, el, emptyState, fill, fold, part } from "./dom.js";
import { findingCallout, listFindings, severityBadge } from "./findings.js";
import { place, plural } from "./format.js";
import { setTabStop, walkWithArrows } from "./keys.js";
import { describeNode } from "./node.js";

const stepSelector = ".step:not([hidden]) > summary";

/** @implements {View} */
export class Inspector {
  #panel = part("inspector");
  /** @type {Pipeline | undefined} */
  #pipeline;
  /** @type {Set<string>} the keys of the steps that stay open when the file changes */
  #opened = new Set();
  #shownPlace = "";
  #searched = "";
  #graph;
  #openWorkbench;

  /**
   * @param {import("./graph.js").Graph} graph
   * @param {OpenWorkbench} openWorkbench
   */
  constructor(graph, openWorkbench) {
    this.#graph = graph;
    this.#openWorkbench = openWorkbench;
    walkWithArrows(this.#panel, `${stepSelector}, .row`);
    walkWithArrows(part("findings"), ".row");
  }

  /** @param {Pipeline} pipeline */
  show(pipeline) {
    this.#pipeline = pipeline;
    this.#graph.annotate();
    listFindings(pipeline.findings, (finding) => this.#reveal(finding));
    this.choose(this.#graph.choice);
  }

  /** @param {Choice | undefined} choice */
  choose(choice) {
    if (!this.#pipeline) return;
    const isSame = this.#shownPlace === (choice?.place ?? "");
    if (!isSame) this.#searched = "";
    const scrolled = isSame ? (this.#panel.querySelector(".scroll")?.scrollTop ?? 0) : 0;
    const hadFocus = this.#panel.contains(document.activeElement);
    this.#shownPlace = choice?.place ?? "";
    if (choice?.box) fill(this.#panel, ...this.#describeBox(choice.box, this.#pipeline.findings));
    else if (choice) fill(this.#panel, ...this.#describeEdge(choice.edge));
    else fill(this.#panel, ...this.#listBoxes(this.#pipeline));
    setTabStop(this.#panel, `${stepSelector}, .row`);
    this.#panel.querySelector(".scroll")?.scrollTo(0, scrolled);
    if (hadFocus) this.#panel.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @param {Finding} finding */
  #reveal({ box, node }) {
    this.#opened.add(node);
    this.#searched = "";
    this.#graph.choose(place("box", box));
    const step = this.#panel.querySelector(`.step[data-key="${CSS.escape(node)}"]`);
    step?.scrollIntoView({ block: "center" });
    step?.querySelector("summary")?.focus();
  }

  /** @param {Pipeline} pipeline */
  #listBoxes({ boxes, edges, form, findings }) {
    if (boxes.length === 0) return [emptyState("No pipeline yet", "Mend the file and save it. This page follows.")];
    const rows = boxes.map(({ name, kind, does }) => {
      const badge = severityBadge(findings.filter(({ box }) => box === name));
      return button(
        `row ${kind}`,
        () => this.#graph.choose(place("box", name)),
        el("span", "dot"),
        el("strong", "", name),
        el("span", "muted grow", does),
        badge,
      );
    });
    const facts = `${form} · ${boxes.length} ${boxes.length === 1 ? "vertex" : "vertices"} · ${plural(edges.length, "edge")}`;
    return [el("div", "bar", el("h2", "", "Vertices"), el("span", "muted", facts)), el("div", "list scroll", ...rows)];
  }

  /**
   * @param {string} title
   * @param {string} subtitle
   */
  #heading(title, subtitle) {
    const close = button("quiet", () => this.#graph.choose(""), "All vertices");
    close.title = "Key: Escape";
    return el("div", "bar heading", el("div", "grow", el("h2", "", title), el("span", "muted", subtitle)), close);
  }

  /** @param {Edge} edge */
  #describeEdge({ from, to, label }) {
    return [
      this.#heading(`${from} → ${to}`, "edge"),
      el("div", "scroll padded", el("h3", "", "Condition"), el("pre", "payload", label || "It takes every event.")),
    ];
  }

  /**
   * @param {Box} box
   * @param {Finding[]} allFindings
   */
  #describeBox({ name, does, line, nodes }, allFindings) {
    const findings = allFindings.filter(({ box }) => box === name);
    const findingsOf = (/** @type {PipelineNode} */ node) => findings.filter((finding) => finding.node === node.key);
    const own = nodes
      .filter(({ position }) => !position)
      .map((node) => el("div", "padded", el("h3", "", `${node.kind} ${node.name}`), ...describeNode(node, findingsOf(node), this.#openWorkbench)));
    const unplaced = findings.filter((finding) => !nodes.some(({ key }) => key === finding.node)).map(findingCallout);
    const isForeign = nodes.length === 0 && el("p", "muted", "No numastash node runs here, so its settings are only in the file.");
    const steps = nodes.filter(({ position }) => position).map((node) => this.#describeStep(node, findingsOf(node)));
    return [
      this.#heading(name, `${does} · line ${line}`),
      el(
        "div",
        "scroll",
        (isForeign || unplaced.length > 0) && el("div", "padded", ...unplaced, isForeign),
        ...own,
        steps.length > 0 && this.#stepsBar(steps),
        ...steps,
      ),
    ];
  }

  /** @param {HTMLElement[]} steps */
  #stepsBar(steps) {
    const search = Object.assign(el("input"), { type: "search", placeholder: "Search", ariaLabel: "Search the steps" });
    const narrow = () => {
      for (const step of steps) step.hidden = !step.dataset.text?.includes(this.#searched.toLowerCase());
    };
    search.value = this.#searched;
    narrow();
    search.addEventListener("input", () => {
      this.#searched = search.value;
      narrow();
      setTabStop(this.#panel, stepSelector);
    });
    return el("div", "bar sticky", el("h2", "", plural(steps.length, "step")), (steps.length > 8 || search.value !== "") && search);
  }

  /**
   * @param {PipelineNode} node
   * @param {Finding[]} findings
   */
  #describeStep(node, findings) {
    const parts = node.position.split(".");
    const [side = "", number = ""] = ["", ...parts].slice(-2);
    const gist = node.condition ?? node.settings?.map(({ name, value, remark }) => `${name}: ${value || remark}`).join(", ") ?? "";
    const summary = [
      el("span", "step-number", `${side === "then" || side === "else" ? side : ""} ${number}`),
      el("strong", "", node.name || "?"),
      el("code", "muted grow", gist.slice(0, 200)),
      severityBadge(findings),
    ];
    const facts = [node.id, node.line > 0 && `line ${node.line}`].filter(Boolean).join(" · ");
    const step = fold(
      "step",
      summary,
      () => [el("p", "muted", facts), ...describeNode(node, findings, this.#openWorkbench)],
      this.#opened.has(node.key) || findings.length > 0,
    );
    step.style.setProperty("--depth", String((parts.length - 1) / 2));
    Object.assign(step.dataset, { key: node.key, text: `${node.id} ${node.name} ${gist}`.toLowerCase() });
    step.firstElementChild?.addEventListener("click", () => (step.open ? this.#opened.delete(node.key) : this.#opened.add(node.key)));
    return step;
  }
}
