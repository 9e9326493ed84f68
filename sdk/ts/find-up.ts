import { existsSync } from "./fs";
import { dirname, join, resolve } from "./path";

/** The path of the nearest file or folder called `name`, in `from` or above it, or null. */
export function findUp(name: string, from: string): string | null {
  for (let folder = resolve(from); ; folder = dirname(folder)) {
    const candidate = join(folder, name);
    if (existsSync(candidate)) return candidate;
    if (dirname(folder) === folder) return null;
  }
}
