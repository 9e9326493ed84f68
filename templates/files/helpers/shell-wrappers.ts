// The programs that run other commands, such as `sudo` and `sh -c`, and where those start.
import { CONTROLS, indexOrEnd } from "./shell-text.ts";

/** Options are listed with a blank before each. A long one also stands for its abbreviations. */
interface Wrapper {
  /** The options that take a value, in the same word or the next. */
  valued?: string;
  /** The short options that take a value only in the same word. */
  attached?: string;
  /** The options with which it runs nothing. */
  inert?: string;
  /** The options whose value is a script. */
  script?: string;
  /** The options whose value is split into more arguments. */
  split?: string;
  /** The options whose value is the folder in which the command runs. */
  chdir?: string;
  /** How many words stand between the options and the command. */
  operands?: number;
  /** Whether `NAME=value` may stand before the command. */
  assigns?: boolean;
  /** What the words after that are, where they are no command. */
  rest?: "script" | "joined script" | "arguments";
  /** The options with which they are a command after all. */
  direct?: string;
}

const SU: Wrapper = {
  valued: " -G -g -s -u -w --group --shell --supp-group --user --whitelist-environment",
  script: " -c --command --session-command",
  rest: "arguments",
  direct: " -u --user",
};
const TIMEOUT: Wrapper = { valued: " -k -s --kill-after --signal", operands: 1 };

const WRAPPERS = new Map<string, Wrapper>(Object.entries<Wrapper>({
  builtin: {},
  busybox: { inert: " --install --list" },
  caffeinate: { valued: " -t -w" },
  chronic: {},
  chroot: { valued: " --groups --userspec", operands: 1 },
  chrt: {
    valued: " -D -P -T --sched-deadline --sched-period --sched-runtime",
    inert: " -m -p --max --pid",
    operands: 1,
  },
  command: { inert: " -V -v" },
  doas: { valued: " -a -u", inert: " -C -L" },
  env: {
    valued: " -a -C -P -u --argv0 --chdir --unset",
    chdir: " -C --chdir",
    split: " -S --split-string",
    assigns: true,
  },
  eval: { rest: "joined script" },
  exec: { valued: " -a" },
  fakeroot: { valued: " -b -f -i -l -s --faked --fd-base --lib" },
  flock: {
    valued: " -E -w --conflict-exit-code --timeout --wait",
    script: " -c --command",
    operands: 1,
  },
  gtimeout: TIMEOUT,
  ionice: { valued: " -c -n --classdata", inert: " -P -p -u --pgid --pid --uid" },
  ltrace: { valued: " -A -a -D -e -F -l -n -o -p -s -u -w -x --library --output" },
  nice: { valued: " -n --adjustment" },
  nohup: {},
  nsenter: {
    valued: " -G -S -t -W --setgid --setuid --target",
    attached: " -C -i -m -n -p -r -T -U -u -w",
  },
  pkexec: { valued: " -u --user" },
  prlimit: { valued: " -o --output", inert: " -p --pid" },
  runuser: SU,
  script: {
    valued: " -B -E -I -m -O -o -T --echo --log-in --log-io --log-out --log-timing",
    script: " -c --command",
    rest: "arguments",
  },
  setpriv: {
    valued:
      " --ambient-caps --apparmor-profile --bounding-set --egid --euid --groups --inh-caps" +
      " --pdeathsig --regid --reuid --rgid --ruid --securebits --selinux-label",
    inert: " -d --dump",
  },
  setsid: {},
  sg: { script: " -c", operands: 1, rest: "script" },
  stdbuf: { valued: " -e -i -o --error --input --output" },
  strace: { valued: " -a -b -E -e -I -O -o -P -p -S -s -U -u -X --attach --env --output --trace" },
  su: SU,
  sudo: {
    valued:
      " -a -C -c -D -g -h -p -R -r -T -t -U -u --chdir --chroot --close-from --command-timeout" +
      " --group --host --other-user --prompt --role --type --user",
    inert: " -e -K -l -V -v --edit --list --remove-timestamp --validate",
    chdir: " -D --chdir",
    assigns: true,
  },
  taskset: { inert: " -p --pid", operands: 1 },
  time: { valued: " -f -o --format --output", inert: " -V", assigns: true },
  timeout: TIMEOUT,
  trap: { inert: " -l -P -p", rest: "script" },
  unbuffer: {},
  unshare: {
    valued:
      " -G -R -S -w --boottime --map-groups --map-users --monotonic --propagation --root" +
      " --setgid --setgroups --setuid --wd",
    chdir: " -w --wd",
  },
  valgrind: {},
  watch: {
    valued: " -n -q --equexit --interval",
    attached: " -d",
    rest: "joined script",
    direct: " -x --exec",
  },
  xargs: {
    valued:
      " -a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-chars" +
      " --max-procs --process-slot-var",
    attached: " -e -i -l",
  },
  "xvfb-run": { valued: " -e -f -n -p -s -w --auth-file --error-file --server-args --server-num" },
}));
const SHELLS = new Set(["sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"]);
export const RUNNERS = new Set([...WRAPPERS.keys(), ...SHELLS, "find"]);

/** What a program runs, from the word at `index` on. The first `skip` units are an option. */
export interface Run {
  kind: "command" | "script" | "joined script" | "split" | "input";
  index: number;
  skip: number;
  /** The folder that the program changes to first. */
  folder?: string | undefined;
}

/** What the program at `words[first]` runs, if anything. */
export function whatRuns(program: string, words: string[], first: number): Run | undefined {
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return whatShellRuns(words, first);
  const run = whatWrapperRuns(wrapper, words, first);
  if (run && program === "trap") {
    // Without a script before them, `trap` resets or ignores the signals.
    const hasScript = run.index < words.length - 1 && !/^\d*$/.test(words[run.index]!);
    if (!hasScript || words[run.index - 1] === "-") return undefined;
  }
  return run;
}

function whatShellRuns(words: string[], first: number): Run | undefined {
  let index = first + 1;
  let letters = "";
  while (words[index]?.[0] === "-" || words[index]?.[0] === "+") {
    const word = words[index++]!;
    if (word === "-" || word === "--") break;
    if (word === "--help" || word === "--version") return undefined;
    if (word[1] === "-") {
      if (word === "--rcfile" || word === "--init-file") index++;
      continue;
    }
    if (word[0] === "-") letters += word;
    for (const letter of word) if (letter === "o" || letter === "O") index++;
  }
  // With -n, a shell only checks the syntax.
  if (letters.includes("n")) return undefined;
  if (letters.includes("c")) return { kind: "script", index, skip: 0 };
  const hasFile = index < words.length && !letters.includes("s");
  return hasFile ? undefined : { kind: "input", index, skip: 0 };
}

/** Reads a wrapper's options as `getopt` does. */
function whatWrapperRuns(wrapper: Wrapper, words: string[], first: number): Run | undefined {
  let rest: Run["kind"] | "arguments" = wrapper.rest ?? "command";
  let takesOptions = true;
  let folder: string | undefined;
  let index = first + 1;
  for (; index < words.length; index++) {
    const word = words[index]!;
    if (word === "--" && takesOptions) {
      takesOptions = rest === "arguments";
    } else if (word[0] === "-" && takesOptions) {
      if (word === "--help" || word === "--version") return undefined;
      const isLong = word[1] === "-";
      for (let at = 1; at < word.length; at++) {
        // A long option is its word up to a `=`. Short ones may share a word.
        if (isLong) at = indexOrEnd(word, "=", 0);
        const option = isLong ? ` ${word.slice(0, at)}` : ` -${word[at]}`;
        const hasValue = isLong ? at < word.length : at + 1 < word.length;
        if (wrapper.inert?.includes(option)) return undefined;
        if (wrapper.direct?.includes(option)) rest = "command";
        const isScript = wrapper.script?.includes(option);
        if (isScript || wrapper.split?.includes(option)) {
          const kind = isScript ? "script" : "split";
          return { kind, index: hasValue ? index : index + 1, skip: hasValue ? at + 1 : 0, folder };
        }
        if (wrapper.chdir?.includes(option)) {
          folder = hasValue ? word.slice(at + 1) : words[index + 1];
        }
        const isValued = wrapper.valued?.includes(option);
        if (isValued && !hasValue) index++;
        if (isValued || isLong || wrapper.attached?.includes(option)) break;
      }
    } else if (rest !== "arguments" && !(wrapper.assigns && word.includes("="))) {
      break;
    }
  }
  if (rest === "arguments") return undefined;
  index += wrapper.operands ?? 0;
  // The option comes after the operand in `flock FILE -c SCRIPT`.
  if (wrapper.script && (words[index] === "-c" || words[index] === "--command")) {
    return { kind: "script", index: index + 1, skip: 0 };
  }
  return { kind: rest, index, skip: 0, folder };
}

/** The words of `env -S`. It knows quotes, escapes and comments, but no operators. */
export function splitAsEnv(text: string): { word: string; start: number; end: number }[] {
  const parts = [];
  let part: { word: string; start: number; end: number } | undefined;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let char = text[at]!;
    const isEscape = char === "\\" && (quote !== "'" || "\\'".includes(text[at + 1] ?? " "));
    if (isEscape) char = text[++at] ?? "";
    if (isEscape ? char === "c" : char === "#" && !part) break;
    if (!quote && (isEscape ? char === "_" : " \t\r\n".includes(char))) {
      part = undefined;
      continue;
    }
    if (!part) parts.push((part = { word: "", start, end: start }));
    part.end = at + 1;
    if (isEscape) part.word += char === "_" ? " " : (CONTROLS[char] ?? char);
    else if (char === quote) quote = "";
    else if (!quote && (char === "'" || char === '"')) quote = char;
    else part.word += char;
  }
  return parts;
}
