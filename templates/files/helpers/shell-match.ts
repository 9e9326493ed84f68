// Compares a command with a pattern, which is itself written as a command.
import { readArguments, valueOf } from "./shell-options.ts";
import type { Arguments, Operand, Option } from "./shell-options.ts";
import { parse } from "./shell-parse.ts";
import type { ParsedCommand } from "./shell-pipeline.ts";
import { streamsOf } from "./shell-streams.ts";
import type { Stream } from "./shell-streams.ts";
import { RUNNERS } from "./shell-wrappers.ts";

/** The commands of a pipeline. Most patterns have one. */
export type PatternPipeline = PatternCommand[];

export interface PatternCommand {
  text: string;
  program: string;
  words: string[];
  prefix: readonly string[];
  streams: Stream[];
  /** Its arguments as each program that it was compared with reads them. */
  argumentsFor: Map<string, Arguments>;
}

const CHOICES = /\{([^{}]*,[^{}]*)\}/;
const MAX_CHOICES = 256;
const SUBCOMMAND = /^[a-z][\w:-]*$/i;
/** These subcommands are followed by packages, files or branches, and by no further subcommand. */
const LAST_SUBCOMMAND = /^(?:add|fetch|install|pull|push|remove|rm|uninstall|update|upgrade)$/;
/** `npm test` is short for `npm run test`. */
const SCRIPT_RUNNERS = new Set(["npm", "pnpm", "yarn"]);
const SCRIPTS_WITHOUT_RUN = new Set(["start", "test"]);
const SIGNS = ["<", ">", "2>"];

const patterns = new Map<string, PatternPipeline[]>();

export function programOf(words: string[]): string {
  const word = words[0]!;
  return word.slice(word.lastIndexOf("/") + 1);
}

/** One pipeline for each choice of the pattern's `{a,b}`. */
export function readPattern(text: string): PatternPipeline[] {
  let pipelines = patterns.get(text);
  if (!pipelines) {
    // A wrapper with no command, such as `sudo` or `bash -c`, also stands for all that it runs.
    const isWrapper = (choice: string): boolean => RUNNERS.has(choice.split(" ", 1)[0]!);
    const choices = choicesOf(text).flatMap((one) => (isWrapper(one) ? [one, `${one} *`] : one));
    pipelines = choices.map((choice) => readPipeline(choice, text));
    patterns.set(text, pipelines);
  }
  return pipelines;
}

function choicesOf(text: string): string[] {
  const choices = [text];
  for (let index = 0; index < choices.length; ) {
    const choice = choices[index]!;
    const words = CHOICES.exec(choice)?.[1]?.split(",");
    const chosen = words?.map((word) => choice.replace(CHOICES, () => word));
    if (chosen) choices.splice(index, 1, ...chosen);
    else index++;
    if (choices.length > MAX_CHOICES) {
      throw new Error(`The pattern \`${text}\` has more than ${MAX_CHOICES} choices.`);
    }
  }
  return choices;
}

function readPipeline(choice: string, text: string): PatternPipeline {
  const parsed = parse(choice).found;
  const isPiped = ({ stage }: ParsedCommand, index: number): boolean =>
    index === 0 || (!!stage?.pipeIn && stage.pipeIn === parsed[index - 1]!.stage?.pipeOut);
  if (parsed.length === 0 || !parsed.every(isPiped)) {
    throw new Error(`The pattern \`${text}\` must be one command, or commands joined by |.`);
  }
  return parsed.map(({ words, text: own, prefix, stage }) => ({
    text: own,
    program: programOf(words),
    words,
    prefix,
    streams: streamsOf(stage),
    argumentsFor: new Map(),
  }));
}

/** Whether `text` is `glob`, in which `*` stands for any characters. */
export function fits(glob: string, text: string): boolean {
  if (!glob.includes("*")) return glob === text;
  const parts = glob.split("*");
  const last = parts.pop()!;
  if (!text.startsWith(parts[0]!)) return false;
  let at = 0;
  for (const part of parts) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** The first word of `pattern` after its program that `command` lacks, if there is one. */
export function missingWord(
  pattern: PatternCommand,
  command: ParsedCommand,
  given: Arguments,
): string | undefined {
  const program = programOf(command.words);
  let wanted = pattern.argumentsFor.get(program);
  if (!wanted) pattern.argumentsFor.set(program, (wanted = readArguments(program, pattern.words)));
  return (
    missingOperandOf(program, wanted, given) ??
    missingOption(wanted, given) ??
    pattern.prefix.find((glob) => !command.prefix.some((word) => fitsPrefix(glob, word))) ??
    missingRedirect(pattern.streams, streamsOf(command.stage))
  );
}

function fitsPrefix(glob: string, word: string): boolean {
  return fits(glob, word[0] === "/" ? programOf([word]) : word);
}

function missingOperandOf(
  program: string,
  wanted: Arguments,
  given: Arguments,
): string | undefined {
  const missing = missingOperand(wanted, given);
  if (missing === undefined || !SCRIPT_RUNNERS.has(program)) return missing;
  return missingOperand(withoutRun(wanted), withoutRun(given)) === undefined ? undefined : missing;
}

function withoutRun(all: Arguments): Arguments {
  const [first, second] = all.operands;
  const isLongForm = first?.text === "run" && SCRIPTS_WITHOUT_RUN.has(second?.text ?? "");
  return isLongForm ? { ...all, operands: all.operands.slice(1) } : all;
}

/** `dist`, `dist/` and `./dist` are one path. */
function fitsOperand(glob: string, { text }: Operand): boolean {
  return fits(glob, text) || fits(glob.includes("*") ? glob : plainPath(glob), plainPath(text));
}

function plainPath(path: string): string {
  const start = path.startsWith("./") && path.length > 2 ? 2 : 0;
  return path.slice(start, path.endsWith("/") && path.length > 1 ? -1 : undefined);
}

/** Whether `given` has the option, with a value that fits `glob` if there is one. */
function hasOption(given: Arguments, { name, isGlobal }: Option, glob?: string): boolean {
  return given.options.some(
    (option) =>
      option.name === name &&
      option.isGlobal === isGlobal &&
      (glob === undefined || fits(glob, valueOf(option) ?? "")),
  );
}

/** The pattern's subcommands must come first. Its other operands may stand anywhere after them. */
function missingOperand(wanted: Arguments, given: Arguments): string | undefined {
  let isSubcommand = wanted.hasSubcommands;
  let next = 0;
  for (const [index, { text, isAfterOption, mayBeValueOf }] of wanted.operands.entries()) {
    // An option before the first operand, as in `git -C x add`, leaves that a subcommand.
    isSubcommand &&= SUBCOMMAND.test(text) && !(index === 0 ? mayBeValueOf : isAfterOption);
    // `-n prod` also fits `-nprod`, and may stand anywhere. A `*` would fit the `a` of `-la`.
    if (mayBeValueOf && text[0] !== "*" && hasOption(given, mayBeValueOf, text)) continue;
    for (; ; next++) {
      const operand = given.operands[next];
      if (!operand) return text;
      if (fitsOperand(text, operand)) break;
      if (isSubcommand && !operand.mayBeValueOf) return text;
    }
    isSubcommand &&= !LAST_SUBCOMMAND.test(text);
    next++;
  }
  return undefined;
}

function missingOption(wanted: Arguments, given: Arguments): string | undefined {
  for (const option of wanted.options) {
    const { name, value, word } = option;
    if (hasOption(given, option, value)) continue;
    if (value !== undefined && !word.endsWith(value)) return `${word} ${value}`;
    return word[1] !== "-" && name.length === 1 && word.includes(name) ? `-${name}` : word;
  }
  return undefined;
}

function missingRedirect(wanted: Stream[], given: Stream[]): string | undefined {
  for (const [descriptor, sign] of SIGNS.entries()) {
    const { kind, path } = wanted[descriptor]!;
    const stream = given[descriptor]!;
    if (kind === "text" && stream.kind !== kind) return "<<";
    if (path === undefined) continue;
    if (kind === "append" && stream.kind !== kind) return `${sign}> ${path}`;
    if (stream.path === undefined || !fits(path, stream.path)) return `${sign} ${path}`;
  }
  return wanted[1] === wanted[2] && given[1] !== given[2] ? "2>&1" : undefined;
}
