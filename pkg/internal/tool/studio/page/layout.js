// Places a graph in columns from left to right. Boxes stand in the even columns and the edges' labels in the odd ones,
// so that nothing overlaps. A long edge has a lane in each column that it crosses.

import { pathOf } from "./lines.js";
import { rankBoxes } from "./ranks.js";

const boxSize = { width: 156, height: 62 };
const margin = 28;

/**
 * @typedef {object} Cell a box, a label or a lane
 * @property {number} column
 * @property {number} width
 * @property {number} height
 * @property {number} x its middle
 * @property {number} y its middle
 * @property {Link[]} before
 * @property {Link[]} after
 *
 * @typedef {{cell: Cell, weight: number, isForFailures: boolean}} Link
 * @typedef {{edge: Edge, label: Cell, cells: Cell[], leadsBack: boolean}} Way an edge's cells, from left to right
 */

/**
 * @param {Box[]} boxes
 * @param {Edge[]} edges
 * @param {Edge[]} drawn those of the edges that get a place; the others only keep their boxes in order
 */
export function layOut(boxes, edges, drawn) {
  const { ranks, backEdges } = rankBoxes(boxes, edges);
  /** @type {Cell[][]} */
  const columns = [];
  /** @type {(column: number, width: number, height: number) => Cell} */
  const addCell = (column, width, height) => {
    const cell = { column, width, height, x: 0, y: 0, before: [], after: [] };
    while (columns.length <= column) columns.push([]);
    columns[column]?.push(cell);
    return cell;
  };
  const cells = new Map(boxes.map(({ name }) => [name, addCell(2 * (ranks.get(name) ?? 0), boxSize.width, boxSize.height)]));
  const cellOf = (/** @type {string} */ name) => /** @type {Cell} */ (cells.get(name));
  /** @type {Map<string, Cell>} those of one target are shared */
  const lanes = new Map();
  const ways = drawn.map((edge) => {
    const leadsBack = backEdges.has(edge);
    const [left, right] = leadsBack ? [cellOf(edge.to), cellOf(edge.from)] : [cellOf(edge.from), cellOf(edge.to)];
    const label = addCell(left.column + 1, Math.min(190, Math.max(58, 20 + 6.7 * edge.label.length)), edge.label ? 36 : 22);
    const way = { edge, label, cells: [left, label], leadsBack };
    for (let column = left.column + 2; column < right.column; column++) {
      const key = [column, edge.to, leadsBack ? edge.from : "", edge.isForFailures].join(" ");
      const lane = lanes.get(key) ?? addCell(column, 0, 0);
      lanes.set(key, lane);
      way.cells.push(lane);
    }
    if (left !== right) way.cells.push(right);
    link(way, drawn);
    return way;
  });
  untangle(columns);
  const height = align(columns);
  const { width, widths } = spread(columns);
  return { width, height, cellOf, edges: ways.map((way) => ({ edge: way.edge, label: way.label, path: pathOf(way, widths) })) };
}

/**
 * Ties an edge's cells together. The end at which it has fewer siblings pulls harder, so the edge bends where they fork or join.
 * @param {Way} way
 * @param {Edge[]} edges
 */
function link({ edge, cells, leadsBack }, edges) {
  const { isForFailures } = edge;
  const leaving = edges.filter(({ from }) => from === edge.from).length;
  const arriving = edges.filter(({ to }) => to === edge.to).length;
  cells.reduce((left, right, index) => {
    const siblings = index === 1 ? leaving : index === cells.length - 1 ? arriving : 1;
    const weight = (isForFailures || leadsBack ? 0.02 : 1) / (siblings > 1 ? 30 : 1); // the usual way of events is to be the straight one
    left.after.push({ cell: right, weight, isForFailures });
    right.before.push({ cell: left, weight, isForFailures });
    return right;
  });
}

/**
 * Returns the height to which some links pull a cell.
 * @param {Cell} cell
 * @param {Link[]} links
 */
function pull(cell, links) {
  const weight = links.reduce((sum, link) => sum + link.weight, 0);
  return { weight: weight || 1e-6, y: weight ? links.reduce((sum, link) => sum + link.weight * link.cell.y, 0) / weight : cell.y };
}

/** @param {Cell} cell */
const getsOnlyFailures = ({ before }) => before.every(({ isForFailures }) => isForFailures);

/**
 * Sorts each column by where its cells' neighbours are, which undoes most crossings.
 * @param {Cell[][]} columns
 */
function untangle(columns) {
  const number = (/** @type {Cell[]} */ column) => {
    for (const [index, cell] of column.entries()) cell.y = (index + 0.5) / column.length;
  };
  columns.forEach(number);
  for (const side of /** @type {const} */ (["before", "after", "before", "after", "before"])) {
    for (const column of side === "before" ? columns : columns.toReversed()) {
      for (const cell of column) {
        const links = side === "after" ? cell.after.filter(({ isForFailures }) => !isForFailures) : cell.before;
        cell.y = pull(cell, links).y;
      }
      number(column.sort((a, b) => a.y - b.y || Number(getsOnlyFailures(a)) - Number(getsOnlyFailures(b))));
    }
  }
}

/**
 * Moves each cell level with its neighbours, as far as its column has room. It returns the graph's height.
 * @param {Cell[][]} columns
 */
function align(columns) {
  for (let round = 0; round < 300; round++) {
    for (const column of round % 2 ? columns : columns.toReversed()) stack(column, allLinks);
  }
  for (const column of columns.filter((_, index) => index % 2)) stack(column, strongestLinks); // which takes out slight kinks
  const cells = columns.flat();
  const top = Math.min(...cells.map(({ y, height }) => y - height / 2));
  for (const cell of cells) cell.y = Math.round(cell.y - top + margin);
  return Math.max(0, ...cells.map(({ y, height }) => y + height / 2)) + margin;
}

/** @param {Cell} cell */
const allLinks = ({ before, after }) => [...before, ...after];

/** @param {Cell} cell */
function strongestLinks(cell) {
  const links = allLinks(cell);
  return links.filter((link) => links.every((other) => other.weight <= link.weight));
}

/**
 * Puts a column's cells where they are pulled. Those that would overlap move as one block.
 * @param {Cell[]} column
 * @param {(cell: Cell) => Link[]} linksOf
 */
function stack(column, linksOf) {
  /** @type {{members: {cell: Cell, offset: number}[], y: number, weight: number}[]} */
  const blocks = [];
  let offset = 0;
  for (const cell of column) {
    const gap = cell.height === boxSize.height ? 9 : 4;
    offset += cell.height / 2 + gap;
    const { y, weight } = pull(cell, linksOf(cell));
    const block = { members: [{ cell, offset }], y: y - offset, weight };
    offset += cell.height / 2 + gap;
    for (let above = blocks.at(-1); above && above.y > block.y; above = blocks.at(-1)) {
      block.y = (block.y * block.weight + above.y * above.weight) / (block.weight + above.weight);
      block.weight += above.weight;
      block.members.push(...above.members);
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const block of blocks) {
    for (const member of block.members) member.cell.y = block.y + member.offset;
  }
}

/**
 * Sets the columns side by side, with more room where edges are steep.
 * @param {Cell[][]} columns
 */
function spread(columns) {
  const widths = columns.map((column) => Math.max(0, ...column.map(({ width }) => width)));
  let [left, width] = [margin, 0];
  for (const [index, column] of columns.entries()) {
    const own = widths[index] ?? 0;
    for (const cell of column) cell.x = left + own / 2;
    const rise = Math.max(0, ...column.flatMap((cell) => cell.after.map((link) => Math.abs(link.cell.y - cell.y))));
    width = left + own + margin;
    left += own + Math.min(64, 16 + rise / 6);
  }
  return { width, widths };
}
