import { existsSync } from "./fs";
import { dirname, join, normalize } from "./path";

/**
 * The path of the nearest file or folder called `name`, in `from` or above it, or null. A relative
 * `from` gives a relative path, and its search ends at the project root.
 */
export function findUp(name: string, from: string): string | null {
  for (let folder = normalize(from); ; folder = dirname(folder)) {
    const candidate = join(folder, name);
    if (existsSync(candidate)) return candidate;
    if (dirname(folder) === folder) return null;
  }
}
