// Makes a scenario from a seed: what the scripted model does, and which events that must give.
// Each scenario has every kind of action that the agent has, in its own order and with repeats.
import path from "node:path";

/**
 * @typedef {import("./drivers/driver.mjs").Driver} Driver
 * @typedef {import("./model.mjs").Script} Script
 *
 * @typedef {object} Expected
 * @property {string} event As `describe` in events.mjs spells it.
 * @property {boolean} isLiveOnly The docs say that a transcript lacks it.
 *
 * @typedef {object} Turn One run of the agent.
 * @property {import("./drivers/driver.mjs").Start} start
 * @property {Script[]} scripts
 * @property {Record<string, string>} userFiles What the user saves before it.
 * @property {boolean} followsCompaction
 */

export const WORKTREE = ".worktrees/side";
const TURNS = 3;
const EXTRA_ACTIONS = 5;
const OLD_FILES = Array.from({ length: 12 }, (_, index) => `old-${index}.txt`);
/** An edit's new text, which also stands in the first line of each file. */
const COMMON_LINE = "same";

/** @type {(name: string) => string[]} */
const linesOf = (name) => [COMMON_LINE, `second of ${name}`, `third of ${name}`];
/** @type {(lines: string[]) => string} */
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
/** @type {(lines: string[]) => string} */
const numbered = (lines) => lines.map((line, index) => `${index + 1} ${line}`).join(", ");

/** The files that the project has at the start. */
export const FILES = {
  ".gitignore": `${path.dirname(WORKTREE)}\n`,
  ...Object.fromEntries(OLD_FILES.map((name) => [name, textOf(linesOf(name))])),
};

class Scenario {
  /** @type {Turn[]} */
  turns = [];
  /** @type {Expected[]} */
  expected = [];
  /** @type {import("./model.mjs").Step[]} The script that is being written. */
  #steps = [];
  #untouched = [...OLD_FILES];
  #count = 0;
  #state;
  #driver;
  #project;

  /**
   * @param {number} seed
   * @param {Driver} driver
   * @param {string} project
   */
  constructor(seed, driver, project) {
    this.#state = Math.imul(seed, 2_654_435_761);
    this.#driver = driver;
    this.#project = project;
    const kinds = Object.values(this.#actions());
    const extra = Array.from({ length: EXTRA_ACTIONS }, () => kinds[this.#below(kinds.length)]);
    const actions = this.#shuffled([...kinds, ...extra]);
    const [compacted, forked] = this.#shuffled([1, 2]);
    for (let index = 0; index < TURNS; index++) {
      const later = index === forked && driver.canFork ? "fork" : "resume";
      const share = actions.splice(0, Math.ceil(actions.length / (TURNS - index)));
      this.#turn(index === 0 ? "new" : later, share, index === compacted);
    }
  }

  /** @param {number} limit */
  #below(limit) {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  /**
   * @template Item
   * @param {Item[]} items
   */
  #shuffled(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.#below(rest.length), 1)[0]);
  }

  /**
   * A word that the scenario has nowhere else.
   * @param {string} kind
   */
  #unique(kind) {
    return `${kind}-${String(++this.#count).padStart(3, "0")}`;
  }

  /** @param {string} name */
  #path(name) {
    return path.join(this.#project, name);
  }

  /** @param {string} event */
  #expect(event, isLiveOnly = false) {
    this.expected.push({ event, isLiveOnly });
  }

  /**
   * @param {Turn["start"]} start
   * @param {(() => void)[]} actions
   * @param {boolean} followsCompaction
   */
  #turn(start, actions, followsCompaction) {
    const { compaction } = this.#driver;
    if (followsCompaction && "prompt" in compaction) {
      const scripts = [{ prompt: compaction.prompt, steps: [] }];
      this.turns.push({ start: "resume", scripts, userFiles: {}, followsCompaction: false });
    } else if (followsCompaction && "tokens" in compaction) {
      const { tokens, goesOn } = compaction;
      if (goesOn) this.#steps.splice(-1, 0, { say: "Nearly there", tokens });
      else Object.assign(this.#steps.at(-1) ?? {}, { tokens });
    }
    const prompt = `Please do ${this.#unique("job")}`;
    this.#steps = [];
    this.turns.push({
      start,
      scripts: [{ prompt, steps: this.#steps }],
      userFiles: { [`${this.#unique("user")}.txt`]: "by the user\n" },
      followsCompaction,
    });
    this.#expect(`prompt: ${prompt}`);
    for (const action of actions) action();
    const say = `Finished ${this.#unique("turn")}`;
    this.#steps.push({ say });
    this.#expect(`stop: ${say}`);
  }

  /** @param {string} folder */
  #write(folder = ".") {
    const name = `${this.#unique("new")}.txt`;
    const lines = linesOf(name);
    this.#steps.push(this.#driver.write(this.#path(path.join(folder, name)), textOf(lines)));
    this.#expect(`write ${name}: ${numbered(lines)}`);
    return name;
  }

  /** @param {string} name */
  #edit(name) {
    const index = 1 + this.#below(2);
    const old = linesOf(name)[index];
    this.#steps.push(this.#driver.edit(this.#path(name), old, COMMON_LINE));
    this.#expect(`write ${name}: ${index + 1} ${COMMON_LINE}, ${index + 1} removed: ${old}`);
  }

  #oldFile() {
    const [name] = this.#untouched.splice(this.#below(this.#untouched.length), 1);
    if (this.#driver.read) {
      this.#steps.push(this.#driver.read(this.#path(name)));
      this.#expect(`read ${name}`);
    }
    return name;
  }

  /**
   * @param {{ prints?: boolean, fails?: boolean, change?: [string, string] }} kind
   *   `change` is a command that changes a file, and the event of that.
   */
  #shell({ prints = false, fails = false, change }) {
    const word = this.#unique("word");
    const parts = [change?.[0], `${prints ? "echo" : "true"} ${word}`, fails && "sh -c 'exit 3'"];
    const command = parts.filter(Boolean).join("; ");
    this.#steps.push(this.#driver.shell(command));
    this.#expect(`command: ${command}`);
    if (change) this.#expect(change[1], true);
    if (prints && (!fails || this.#driver.showsFailedOutput)) this.#expect(`output: ${word}`);
    this.#expect(fails ? "failed" : "succeeded");
  }

  /** @returns {[string, string]} */
  #fileByShell(folder = ".") {
    const name = `${this.#unique("made")}.txt`;
    return [`echo ${name} > ${folder}/${name}`, `write ${name}: 1 ${name}`];
  }

  /** @param {NonNullable<Driver["mcp"]>} mcp */
  #mcp({ call, server, tool }) {
    const name = `${this.#unique("note")}.txt`;
    this.#steps.push(call({ file: this.#path(name), text: `${name}\n` }));
    this.#expect(`tool: a call of ${server}/${tool}`);
    this.#expect(`write ${name}: 1 ${name}`, true);
  }

  /** @param {NonNullable<Driver["subagent"]>} start */
  #subagent(start) {
    const prompt = `Help with ${this.#unique("task")}`;
    const parent = this.#steps;
    parent.push(...start(prompt));
    this.#expect(`prompt: ${prompt}`);
    this.#steps = [];
    this.turns.at(-1)?.scripts.push({ prompt, steps: this.#steps });
    this.#write();
    this.#shell({ prints: true, change: this.#fileByShell() });
    this.#steps = parent;
  }

  #actions() {
    const { mcp, subagent, edit } = this.#driver;
    return {
      write: () => void this.#write(),
      editOwnFile: () => this.#edit(this.#write()),
      editOldFile: () => this.#edit(this.#oldFile()),
      failedEdit: () => void this.#steps.push(edit(this.#path(this.#write()), "absent", "x")),
      print: () => this.#shell({ prints: true }),
      silent: () => this.#shell({}),
      fail: () => this.#shell({ prints: true, fails: true }),
      shellWrite: () => this.#shell({ change: this.#fileByShell() }),
      failedWrite: () => this.#shell({ fails: true, change: this.#fileByShell() }),
      shellDelete: () => {
        const name = this.#oldFile();
        this.#shell({ change: [`unlink ${name}`, `delete ${name}`] });
      },
      worktree: () => {
        this.#write(WORKTREE);
        this.#shell({ change: this.#fileByShell(WORKTREE) });
      },
      ...(mcp && { mcp: () => this.#mcp(mcp) }),
      ...(subagent && { subagent: () => this.#subagent(subagent) }),
    };
  }
}

/** @type {(seed: number, driver: Driver, project: string) => Scenario} */
export const scenarioOf = (seed, driver, project) => new Scenario(seed, driver, project);
