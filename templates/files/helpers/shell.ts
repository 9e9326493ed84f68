// Takes a shell command line apart into the commands that it would run, and matches them.
// It needs the files named shell-*.ts, which `wa add shell` copies with it.
import { joined } from "./shell-folder.ts";
import { fits, missingWord, programOf, readPattern } from "./shell-match.ts";
import type { PatternCommand, PatternPipeline } from "./shell-match.ts";
import { readArguments, valueOf } from "./shell-options.ts";
import type { Arguments, Option } from "./shell-options.ts";
import { parse } from "./shell-parse.ts";
import type { ParsedCommand } from "./shell-pipeline.ts";
import { streamsOf } from "./shell-streams.ts";
import type { Stream } from "./shell-streams.ts";

export type { Command };

/**
 * Each command that `line` would run, from left to right, with a substitution before the command
 * that holds it. Assignments, wrappers such as `sudo`, and `sh -c` give way to what they run.
 */
export function commands(line: string): Command[] {
  const { found, onSuccess } = parse(line);
  const shared: Line = { commands: [], onSuccess };
  shared.commands = found.map((parsed) => new Command(parsed, shared));
  return shared.commands.slice();
}

/** The longest `pipedTo`, `pipedFrom` and `requires`. The bound keeps the time linear. */
const MAX_RELATED = 32;

/** What the commands of one line share. The optional parts are made when first needed. */
interface Line {
  commands: Command[];
  onSuccess: ParsedCommand | undefined;
  /** The commands at both ends of each pipe. */
  pipes?: Map<Stream, Record<PipeEnd, Command[]>>;
  byParsed?: Map<ParsedCommand, Command>;
  mustSucceed?: Set<ParsedCommand>;
}

type PipeEnd = "readers" | "writers";

/** The first word of a pattern that a command lacks, and how many steps it passed before. */
interface Mismatch {
  word: string;
  progress: number;
}

/** All but `words` and `text` is worked out when it is read, so `toEqual` sees only those two. */
class Command {
  /** The program and its arguments, unquoted and without redirections. Nothing is expanded. */
  words: string[];
  /** The command as the line has it, from the program on. It is cut to be a valid `match`. */
  text: string;
  readonly #parsed: ParsedCommand;
  readonly #line: Line;
  #read: Arguments | undefined;

  constructor(parsed: ParsedCommand, line: Line) {
    this.words = parsed.words;
    this.text = parsed.text;
    this.#parsed = parsed;
    this.#line = line;
  }

  /** The first word without its folder: "git" for `/usr/bin/git`. */
  get program(): string {
    return programOf(this.words);
  }

  /** The arguments that are neither options nor their values. A subcommand is the first. */
  get operands(): string[] {
    return this.#arguments().operands.map(({ text }) => text);
  }

  /** The assignments and wrappers before the program: `["CI=1", "sudo"]`. */
  get prefix(): string[] {
    return this.#parsed.prefix.slice();
  }

  /** Its working folder, from where the line starts ("."). Undefined after `cd $DIR`. */
  get cwd(): string | undefined {
    return this.#arguments().folders.reduce(joined, this.#parsed.folder.path);
  }

  /** The file that it reads as its input, if a redirection gives it one. */
  get stdin(): string | undefined {
    return streamsOf(this.#parsed.stage)[0]!.path;
  }

  /** The file that gets its output, also through a redirection of a group around it. */
  get stdout(): string | undefined {
    return streamsOf(this.#parsed.stage)[1]!.path;
  }

  /** The file that gets its errors. */
  get stderr(): string | undefined {
    return streamsOf(this.#parsed.stage)[2]!.path;
  }

  /** The commands that its output or its errors pass through, the nearest first. */
  get pipedTo(): Command[] {
    return this.#alongPipes("readers");
  }

  /** The commands that its input has passed through, the nearest first. */
  get pipedFrom(): Command[] {
    return this.#alongPipes("writers");
  }

  /** The commands that must have succeeded for it to run, as in `a && b`, the nearest first. */
  get requires(): Command[] {
    const line = this.#line;
    line.byParsed ??= new Map(line.commands.map((command) => [command.#parsed, command]));
    const required: Command[] = [];
    for (let one = this.#parsed.requires; one; one = one.requires) {
      if (required.push(line.byParsed.get(one)!) === MAX_RELATED) break;
    }
    return required;
  }

  /** Whether the line succeeds only if it does. That is not so for `a` in `a | b` or `a; b`. */
  get mustSucceed(): boolean {
    const line = this.#line;
    if (!line.mustSucceed) {
      line.mustSucceed = new Set();
      for (let one = line.onSuccess; one; one = one.requires) line.mustSucceed.add(one);
    }
    return line.mustSucceed.has(this.#parsed);
  }

  /** Whether it has one of these options, in any spelling: `has("-n")` holds for `-nm`. */
  has(...options: string[]): boolean {
    return options.some((option) => this.#options(option).length > 0);
  }

  /** The value of each use of an option: `values("-m")` for `-m a --message=b` is `["a", "b"]`. */
  values(option: string): string[] {
    return this.#options(option).flatMap((use) => valueOf(use) ?? []);
  }

  /**
   * Whether it has all that one of `patterns` has, such as `git add -A`, `rm -rf /*`, `cat > *` or
   * `npm test | {head,tail}`. It may have more, and its options may come in any order or spelling.
   */
  matches(...patterns: string[]): boolean {
    for (const pattern of patterns) {
      for (const pipeline of readPattern(pattern)) if (!this.#mismatch(pipeline)) return true;
    }
    return false;
  }

  /** The word that it lacks to match, if a pattern has its program. `wa try --why` prints it. */
  explain(...patterns: string[]): string | undefined {
    let nearest: Mismatch | undefined;
    for (const pipeline of patterns.flatMap(readPattern)) {
      const mismatch = this.#mismatch(pipeline);
      if (!mismatch) return `\`${this.text}\` matches`;
      if (!nearest || mismatch.progress > nearest.progress) nearest = mismatch;
    }
    return nearest?.progress ? `\`${this.text}\` lacks \`${nearest.word}\`` : undefined;
  }

  #arguments(): Arguments {
    return (this.#read ??= readArguments(this.program, this.words));
  }

  #options(option: string): Option[] {
    return this.#arguments().usesOf(option.replace(/^--?/, ""));
  }

  #mismatch(pipeline: PatternPipeline): Mismatch | undefined {
    const own = this.#mismatchOfOne(pipeline[0]!);
    if (own || pipeline.length === 1) return own;
    let next = 1;
    for (const later of this.pipedTo) {
      if (!later.#mismatchOfOne(pipeline[next]!) && ++next === pipeline.length) return undefined;
    }
    return { word: `| ${pipeline[next]!.text}`, progress: Infinity };
  }

  #mismatchOfOne(pattern: PatternCommand): Mismatch | undefined {
    if (!fits(pattern.program, this.program)) return { word: pattern.program, progress: 0 };
    const word = missingWord(pattern, this.#parsed, this.#arguments());
    if (word === undefined) return undefined;
    const index = pattern.words.indexOf(word, 1);
    return { word, progress: index < 0 ? pattern.words.length : index };
  }

  /** The pipes at which this command is one of the `end`. */
  #pipes(end: PipeEnd): Stream[] {
    const streams = streamsOf(this.#parsed.stage);
    const own = end === "readers" ? streams.slice(0, 1) : new Set(streams.slice(1, 3));
    return [...own].filter(({ kind }) => kind === "pipe");
  }

  #alongPipes(towards: PipeEnd): Command[] {
    const line = this.#line;
    if (!line.pipes) {
      line.pipes = new Map();
      for (const command of line.commands) {
        for (const end of ["readers", "writers"] as const) {
          for (const pipe of command.#pipes(end)) {
            if (!line.pipes.has(pipe)) line.pipes.set(pipe, { readers: [], writers: [] });
            line.pipes.get(pipe)![end].push(command);
          }
        }
      }
    }
    // A set is iterated in the order of insertion, also over what is added meanwhile.
    const found = new Set<Command>([this]);
    for (const command of found) {
      for (const pipe of command.#pipes(towards === "readers" ? "writers" : "readers")) {
        for (const other of line.pipes.get(pipe)![towards]) {
          if (found.add(other).size > MAX_RELATED) return [...found].slice(1);
        }
      }
    }
    return [...found].slice(1);
  }
}
