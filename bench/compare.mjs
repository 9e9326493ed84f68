// Measures several candidates in turns, and prints their figures side by side.

/** @type {(values: number[], share: number) => number} */
export const percentile = (values, share) => {
  const sorted = values.toSorted((left, right) => left - right);
  return sorted[Math.ceil(sorted.length * share) - 1];
};

/** @param {number[]} values */
export const median = (values) => percentile(values, 0.5);

/**
 * Returns `count` samples for each candidate. Taking turns spreads the machine's noise over all of
 * them, and every other turn goes backwards, so that none always finds the caches warm.
 * @template Candidate
 * @param {Candidate[]} candidates
 * @param {number} count
 * @param {(candidate: Candidate) => number | Promise<number>} measure
 */
export async function samplesInTurns(candidates, count, measure) {
  /** @type {number[][]} */
  const samples = candidates.map(() => []);
  const order = [...candidates.keys()];
  for (let turn = 0; turn < count; turn++) {
    for (const index of order) samples[index].push(await measure(candidates[index]));
    order.reverse();
  }
  return samples;
}

/**
 * The median of each candidate's samples.
 * @template Candidate
 * @param {Candidate[]} candidates
 * @param {number} count
 * @param {(candidate: Candidate) => number | Promise<number>} measure
 */
export async function mediansInTurns(candidates, count, measure) {
  const samples = await samplesInTurns(candidates, count, measure);
  return samples.map(median);
}

/**
 * @param {number} value Infinity stands for a run that was stopped at its time limit.
 * @param {string} unit
 */
function formatFigure(value, unit) {
  if (Number.isNaN(value)) return "unknown";
  if (!Number.isFinite(value)) return "stopped";
  let digits = 2;
  if (value >= 10) digits = 1;
  if (value >= 100) digits = 0;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString("en", options) + unit;
}

/**
 * @param {string} title
 * @param {string[]} cells
 */
export function printRow(title, cells) {
  console.log(title.padEnd(68) + cells.map((cell) => cell.padStart(11)).join(""));
}

/**
 * Prints one figure, or two and their ratio, which is above 1 when the first is the better.
 * @param {string} title
 * @param {string} unit
 * @param {number[]} figures
 */
export function printFigures(title, unit, figures, { moreIsBetter = false } = {}) {
  const cells = figures.map((figure) => formatFigure(figure, unit));
  if (figures.length === 2 && figures.every(Number.isFinite)) {
    const [first, second] = figures;
    cells.push(formatFigure(moreIsBetter ? first / second : second / first, "x"));
  }
  printRow(title, cells);
}
