// Says how far along its paths each box of a graph is.

/**
 * @param {Box[]} boxes
 * @param {Edge[]} edges
 */
export function rankBoxes(boxes, edges) {
  const { order, backEdges } = walk(boxes, edges);
  const forwardEdges = edges.filter((edge) => !backEdges.has(edge));
  return { ranks: rank(order, forwardEdges), backEdges };
}

/**
 * Orders the boxes so that each edge leads forward, but for those that close a cycle.
 * @param {Box[]} boxes
 * @param {Edge[]} edges
 */
function walk(boxes, edges) {
  /** @type {string[]} */
  const order = [];
  /** @type {Set<Edge>} */
  const backEdges = new Set();
  /** @type {Map<string, "open" | "done">} */
  const states = new Map();
  const visit = (/** @type {string} */ name) => {
    if (states.has(name)) return;
    states.set(name, "open");
    for (const edge of edges.filter(({ from }) => from === name)) {
      if (states.get(edge.to) === "open") backEdges.add(edge);
      visit(edge.to);
    }
    states.set(name, "done");
    order.unshift(name);
  };
  for (const { name } of [...boxes.filter(({ kind }) => kind === "source"), ...boxes]) visit(name);
  return { order, backEdges };
}

/**
 * Gives each box the length of the longest path to it.
 * @param {string[]} order
 * @param {Edge[]} forwardEdges
 */
function rank(order, forwardEdges) {
  /** @type {Map<string, number>} */
  const ranks = new Map();
  for (const name of order) {
    ranks.set(name, Math.max(0, ...forwardEdges.filter(({ to }) => to === name).map(({ from }) => (ranks.get(from) ?? 0) + 1)));
  }
  return ranks;
}
