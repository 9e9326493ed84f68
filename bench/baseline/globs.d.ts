export function matchesGlobs(path: string, globs: string[]): boolean;
