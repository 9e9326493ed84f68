// The part of test-api.js that checks/agreement builds on.

export interface Event {
  event: string;
  text: string;
  file?: { path: string; relativePath: string; isNew: boolean };
  written?: { line: number }[];
  removed?: { line: number; text: string }[];
}

export type Entry = { name: string; dir: boolean; size: number };
export type Files = (
  call: "read" | "stat" | "list",
  path: string,
) => { code?: string; value?: string | Entry | Entry[] };

export function testPath(): string;
export function projectFiles(principle: string, fixture: string | undefined, event: Event): Files;
/** The finding in its normal form. It throws on one that the plugin would not take whole. */
export function checked(found: unknown, event: Event, files: Files): object;
