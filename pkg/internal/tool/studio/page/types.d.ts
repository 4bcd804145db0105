// The server's answers. Each has a twin among the Go types, whose comments say more.

type Kind = "source" | "filter" | "reducer" | "sink";
type Severity = "error" | "warning" | "note";
type Outcome = "failed" | "rejected" | "delivered" | "windowed" | "dropped";

interface Pipeline {
  version: string;
  file: string;
  testFile: string;
  name: string;
  form: string;
  isValid: boolean;
  isLive: boolean;
  isOutdated: boolean;
  boxes: Box[];
  edges: Edge[];
  findings: Finding[];
}

interface Box {
  name: string;
  kind: Kind;
  does: string;
  line: number;
  nodes: PipelineNode[];
}

interface Edge {
  from: string;
  to: string;
  label: string;
  isForFailures: boolean;
}

interface Finding {
  severity: Severity;
  at: string;
  box: string;
  node: string;
  message: string;
}

interface PipelineNode {
  key: string;
  position: string;
  id: string;
  kind: Kind;
  name: string;
  line: number;
  condition?: string;
  settings?: { name: string; value: string; remark?: string }[];
  patterns?: string[];
}

interface Reference {
  summary: string;
  facts?: string[];
  sections?: { title: string; options: { name: string; facts: string; description: string }[] }[];
}

interface Sample {
  text: string;
  /** In base64. */
  bytes?: string;
  at: string;
  stubs: string;
}

interface Trial {
  id: string;
  events: number;
  results: number;
  counts: Record<string, { in: number; failed: number; dropped: number }>;
  reasons: Reason[];
  cut: string;
}

interface Reason {
  id: number;
  box: string;
  step: string;
  text: string;
  varies: boolean;
  count: number;
}

interface EventRow {
  index: number;
  number: number;
  start: string;
  outcome: Outcome;
  ends?: string[];
}

interface Trace {
  number: number;
  windowEnd?: string;
  payload: string;
  visit: Visit;
}

interface Visit {
  vertex: string;
  does: string;
  depth: number;
  isCut: boolean;
  isWindowed: boolean;
  work: Step;
  outputs?: Output[];
}

interface Step {
  id: string;
  notes?: string[] | null;
  steps?: Step[];
  failure?: string;
  dropped?: boolean;
  effects?: Effect[];
}

interface Effect {
  isNew?: boolean;
  changesKeys?: boolean;
  changes?: { field: string; before: string; after: string }[];
  keys?: string[];
}

interface Output {
  payload: string;
  tags?: string[];
  routes?: Route[];
}

interface Route {
  to: string;
  isTaken: boolean;
  next?: Visit;
  delivery?: Delivery;
}

interface Delivery {
  sink: string;
  does: string;
  payload: string;
  writes: Record<string, string>;
  rejection?: string;
  next?: Delivery;
}

interface GrokLine {
  matches: boolean;
  pieces: { text: string; kind: "outside" | "matched" | "rest"; field?: string }[];
  fields?: { name: string; text: string; type?: string }[];
  wanted?: string;
  within?: string[];
  problem?: string;
}

interface NamedPattern {
  name: string;
  pattern: string;
}

interface Gauges {
  in: number;
  out?: number;
  failed?: number;
  dropped?: number;
  retries?: number;
  backlog?: number;
  backlogBytes?: number;
  lagSeconds?: number;
}

interface Reading {
  at: number;
  gauges: Record<string, Gauges>;
}

interface Tapped {
  number: number;
  at: string;
  payload: string;
  bytes: number;
  tags?: string[];
  keys?: string[];
  reason?: string;
}

// The page's own.

/** What is chosen on the graph. */
type Choice = { place: string; box: Box; edge?: undefined } | { place: string; edge: Edge; box?: undefined };

/** What a view writes on a box or an edge. */
interface Annotation {
  text: string;
  trouble?: string;
  backlog?: string;
  isIdle?: boolean;
}

/** Opens a grok step's pattern in the workbench, with a line above the others if one is given. */
type OpenWorkbench = (step: PipelineNode, pattern: string, line?: string) => void;

/** One of the page's tabs. */
interface View {
  /** The view has come to the front, or the pipeline has changed while it is there. */
  show(pipeline: Pipeline): void;
  hide?(): void;
  choose?(choice: Choice | undefined): void;
}
