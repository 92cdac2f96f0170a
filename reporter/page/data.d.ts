// SPDX-License-Identifier: GPL-2.0-or-later
// What page_data.c gives the script. Times are counted from the step's start; unknown is null.

type Maybe = number | null;

/** The fields of `--format json` that the page reads. */
interface Summary {
  status: string;
  reason: string | null;
  step_id: string | null;
  start_time: Maybe;
  suspended_seconds: Maybe;
  cpus: Maybe;
  ranks: Maybe;
  nodes: Maybe;
  runs: Maybe;
  elapsed_seconds: Maybe;
  startup_seconds: Maybe;
  productive_seconds: Maybe;
  lost_seconds: Maybe;
  deadlock_seconds: Maybe;
  communication_seconds: Maybe;
  unresolved_seconds: Maybe;
  paused_seconds: Maybe;
  margin_seconds: Maybe;
  lost_fraction: Maybe;
  lost_rank_seconds: Maybe;
  load_balance: Maybe;
  communication_efficiency: Maybe;
  parallel_efficiency: Maybe;
  energy_reason: string | null;
  energy_simulated: boolean;
  threads: Maybe;
  mpi_calls: Maybe;
  culprits: { rank: number; node: string | null; seconds: number; thread: Maybe }[];
  hot_functions: { name: string | null; seconds: number; file: string | null; line: Maybe }[];
  samples_refused: boolean;
  places: { name: string | null; seconds: number }[];
  findings: { text: string | null }[];
  productive_timeline: Maybe[];
  lost_timeline: Maybe[];
  communication_timeline: Maybe[];
  working_timeline: Maybe[];
  watts_timeline: Maybe[];
  busy_timeline: Maybe[];
  blocked_timeline: Maybe[];
  node_use: { node: string | null; cpus: Maybe; cpu_seconds: Maybe; blocked_seconds: Maybe }[];
}

interface Job {
  title: string;
  verdict: string | null;
  resources: string | null;
  /** The words of each finding. */
  advice: string[];
  report: {
    verdict: "good" | "wasteful" | "unknown";
    members: number;
    core_seconds: number;
    ledger: Record<string, number>;
    cpus: Maybe;
    start_time: Maybe;
    elapsed_seconds: Maybe;
    findings: { change: string | null }[];
  };
}

interface Blame {
  /** Triples: a bin, a key, and ten-thousandths of the bin. */
  entries: number[];
  /** For each key, the node of that rank or the name of that place. */
  names: Record<string, string>;
}

interface Slicing {
  name: string;
  note: string;
  slices: { label: string; end_ns: number }[];
}

interface RankMap {
  ranks: number;
  ranks_per_row: number;
  rows: number;
  columns: number;
  from_ns: number;
  column_ns: number;
  /** Base64, row by row: shares of 254, and 255 outside a run. */
  working: string;
  holding: string;
  /** Of each row's first and last rank, in turn. */
  nodes: string[];
  columns_per_window: number;
  /** The shares of each that the ranks worked. */
  periods: { end_ns: number; mean: Maybe; busiest: Maybe }[];
}

interface Group {
  size: number;
  ranks: string;
  working: number;
  representative: number;
  node: string;
  /** Base64: the representative's share of 255 in each of the map's windows. */
  profile: string;
}

interface Detail {
  edges_ns: number[];
  /** The calls of each type, over all ranks. */
  type_counts: number[];
  /** Ten-thousandths of each bin. */
  classes: Record<string, number[]> | null;
  ranks: Blame;
  places: Blame;
  slicings: Slicing[];
  map: RankMap | null;
  groups: Group[];
}

interface Trace {
  rank: number;
  node: string;
  recorded: number;
  dropped: number;
  paths: number;
  /** Parents come first; a root's is -1. */
  nodes: { parent: number; name: string; type: number; count: number; ns: number }[];
  /** Triples: a node, nanoseconds since the last one began, and its length. */
  events: number[];
}

interface Step {
  source: "summary" | "parts" | "caliper";
  verdict: {
    grade: "unknown" | "good" | "fair" | "poor";
    title: string;
    headline: string;
    lines: string[];
    readings: string[];
    traces: string | null;
  };
  summary: Summary;
  calls: { name: string; type: number; count: number; seconds: number }[];
  detail: Detail | null;
  traced_ranks: number;
  traces: Trace[];
}

interface PageData {
  version: string;
  job: Job | null;
  steps: Step[];
}
