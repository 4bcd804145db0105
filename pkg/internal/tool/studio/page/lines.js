// Draws the line of an edge through its cells.

/**
 * Returns an SVG path that is level in each column and curves between them.
 * @param {import("./layout.js").Way} way
 * @param {number[]} widths of the columns
 */
export function pathOf({ cells, label, leadsBack }, widths) {
  const points = cells.flatMap(({ x, y, column }) => [-0.5, 0.5].map((side) => ({ x: x + side * (widths[column] ?? 0), y })));
  const [, start = label] = points;
  // What leads back meets its boxes off their middles, clear of the edges that lead forward.
  const sideOf = (/** @type {{y: number}} */ box, /** @type {{y: number}} */ lane) => box.y + (lane.y < box.y ? -22 : 22);
  if (cells.at(-1) === label) {
    const [out, back] = [(start.y + sideOf(start, label)) / 2, sideOf(start, label)];
    return `M${start.x},${out} Q${label.x},${out} ${label.x},${label.y} C${start.x + 20},${label.y} ${start.x + 24},${back} ${start.x},${back}`;
  }
  const between = points.slice(1, -1);
  if (leadsBack) {
    for (const [end, lane] of [between, between.toReversed()]) if (end && lane) end.y = sideOf(end, lane);
    between.reverse();
  }
  return between
    .map(({ x, y }, index) => {
      const from = between[index - 1];
      if (!from) return `M${x},${y}`;
      const bend = from.x + (x - from.x) * 0.4; // early, so that the arrow's head lies level
      return `C${bend},${from.y} ${bend},${y} ${x},${y}`;
    })
    .join(" ");
}
