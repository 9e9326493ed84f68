// The shapes that the oracle's files share.

export interface Line {
  /** Counted from 1. */
  line: number;
  text: string;
  removed?: true;
}

export interface EventFile {
  path: string;
  relativePath: string;
  name: string;
  ext: string;
  content: string;
  lines: string[];
  isNew: boolean;
}

/** What `write` and the other makers of events return. */
export interface EventRecord {
  event: string;
  text: string;
  project: string;
  file: (EventFile & { written: Line[]; removed: Line[] }) | null;
  command: string | null;
  tool: { server: string; name: string; input: object } | null;
  cwd: string | null;
}

export interface DetectorEvent {
  /** The kind, such as "write". */
  event: string;
  text: string;
  lines: string[];
  project: string;
  file?: EventFile;
  written?: Line[];
  removed?: Line[];
  cwd?: string;
  command?: string;
  server?: string;
  tool?: string;
  input?: object;
}

export interface Handler {
  /** The kind of event that the handler takes. */
  event: string;
  globs: string[];
}

export interface Finding {
  line?: number;
  endLine?: number;
  match?: string;
  file?: string;
  depth?: string;
  removed?: boolean;
}

export interface Stats {
  isFolder: boolean;
  size: number;
}

export interface Entry {
  name: string;
  isFolder: boolean;
}

/** A value, or the code of a failure, such as "ENOENT". */
export type Answer<Value> = { value: Value } | { code: string };

/** The files that one run of a detector sees. */
export interface ProjectFiles {
  read(path: string): Answer<string>;
  stat(path: string): Answer<Stats>;
  list(path: string): Answer<Entry[]>;
}

// Only the code in guest/ has these.
declare global {
  /** The version of the API, which esbuild fills in. A test that imports the SDK has none. */
  const API: number | undefined;
  /** Takes the JSON of `[method, path]`, and returns the JSON of that method of ProjectFiles. */
  function hostFs(request: string): string;
  /** Takes the JSON of `[name, arguments]`, and returns the JSON of that function of node:path. */
  function hostPath(request: string): string;
}
