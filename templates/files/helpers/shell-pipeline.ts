// Keeps track of pipelines, `&&` lists and groups while a list of commands is read.
import type { Folder } from "./shell-folder.ts";
import { newStage } from "./shell-streams.ts";
import type { Stage, Stream } from "./shell-streams.ts";

/** What a command inherits from the code before and around it. */
export interface Context {
  /** The innermost group, loop, substitution or script. */
  stage: Stage | undefined;
  folder: Folder;
  /** The assignments and wrappers before the command, or before the script that it is in. */
  prefix: readonly string[];
  /** The last command that must have succeeded. Its own `requires` leads on to the earlier ones. */
  requires: ParsedCommand | undefined;
}

export interface ParsedCommand extends Context {
  words: string[];
  text: string;
}

/** The context at the place that is being read. */
export interface CurrentContext extends Context {
  /** What `requires` becomes if the current stage succeeds. */
  onSuccess: ParsedCommand | undefined;
  /** The pipe into the current stage, which a substitution in it reads too. */
  pipeIn: Stream | undefined;
}

/** A "branch" is an `if`, a `case` or a loop, which can succeed without running its body. */
type CompoundKind = "subshell" | "group" | "branch";

/** A compound command that is open, with the state of the list around it. */
interface Compound {
  kind: CompoundKind;
  stageStart: Folder;
  listStart: Folder;
  listRequires: ParsedCommand | undefined;
  requires: ParsedCommand | undefined;
  hidesStatus: boolean;
}

/** There is one for the line, and one for each substitution and script in it. */
export class Pipelines {
  /** The stage that is being read. A command with no pipe or redirection gets none, for speed. */
  current: Stage | undefined;
  /** Success of the current pipeline says nothing about its commands, as after `!` or `||`. */
  hidesStatus = false;
  readonly #context: CurrentContext;
  readonly #open: Compound[] = [];
  /** The folders in which the stage and the `&&` list that are being read started. */
  #stageStart: Folder;
  #listStart: Folder;
  /** What the first command of each `&&` list requires here. */
  #listRequires: ParsedCommand | undefined;
  /** The `onSuccess` of the last pipeline that ended. */
  #lastSuccess: ParsedCommand | undefined;

  constructor(context: CurrentContext) {
    this.#context = context;
    context.pipeIn = undefined;
    this.#stageStart = this.#listStart = context.folder;
    this.#listRequires = this.#lastSuccess = context.onSuccess = context.requires;
  }

  redirect(operator: string, target: string): void {
    (this.#stage().redirects ??= []).push({ operator, target });
  }

  /** Connects the current stage's output to a new pipe. Call it before the command is added. */
  pipe(withErrors: boolean): void {
    this.#stage().pipeOut = { kind: "pipe" };
    if (withErrors) this.redirect("2>&", "1");
  }

  /** Ends the current stage at `separator`. */
  end(separator: string): void {
    const context = this.#context;
    const pipe = this.current?.pipeOut;
    // A stage of a pipeline and a list before `&` run in a subshell, where a `cd` does not last.
    if (pipe || this.current?.pipeIn) context.folder = this.#stageStart;
    if (separator === "&") context.folder = this.#listStart;
    this.#stageStart = context.folder;
    this.current = pipe && newStage(context.stage, pipe);
    context.pipeIn = pipe;
    if (!pipe) {
      const success = this.hidesStatus ? context.requires : context.onSuccess;
      this.#lastSuccess = separator === "&" ? this.#listRequires : success;
      context.requires = separator === "&&" ? success : this.#listRequires;
      this.hidesStatus = separator === "||";
      if (separator !== "&&" && separator !== "||") this.#listStart = context.folder;
    }
    context.onSuccess = context.requires;
  }

  /** Ends the whole list. The context then says what its success means. */
  finish(): void {
    while (this.#open.length > 0) this.close();
    this.#context.requires = this.#listRequires;
    this.#context.onSuccess = this.#lastSuccess;
  }

  /** Starts a compound command, which is the current stage. */
  open(kind: CompoundKind): void {
    const context = this.#context;
    this.#open.push({
      kind,
      stageStart: this.#stageStart,
      listStart: this.#listStart,
      listRequires: this.#listRequires,
      requires: context.requires,
      hidesStatus: this.hidesStatus,
    });
    context.stage = this.#stage();
    context.pipeIn = undefined;
    this.#listStart = this.#stageStart;
    this.#listRequires = this.#lastSuccess = context.requires;
    this.hidesStatus = false;
    this.current = undefined;
  }

  /** Starts a part of an `if`. That after `then` requires the condition. */
  branch(isAfterThen: boolean): void {
    const requires = isAfterThen ? this.#lastSuccess : this.#open.at(-1)?.requires;
    this.#listRequires = this.#context.requires = this.#context.onSuccess = requires;
  }

  /** Ends a compound command. It is the current stage again, for the redirections after it. */
  close(): void {
    const compound = this.#open.pop();
    if (!compound) return;
    const context = this.#context;
    if (compound.kind === "subshell") context.folder = compound.stageStart;
    context.requires = compound.requires;
    if (compound.kind === "branch") this.#lastSuccess = compound.requires;
    context.onSuccess = this.#lastSuccess;
    this.#stageStart = compound.stageStart;
    this.#listStart = compound.listStart;
    this.#listRequires = compound.listRequires;
    this.hidesStatus = compound.hidesStatus;
    this.current = context.stage;
    context.stage = context.stage?.parent;
  }

  #stage(): Stage {
    return (this.current ??= newStage(this.#context.stage));
  }
}
