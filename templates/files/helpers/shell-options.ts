// Tells a command's options from its operands, with a table for the programs that are used most.

/**
 * The options of a program or a subcommand. Commas join the names of one option. After them, `=`
 * means that it takes a value, and `?` that it takes one only in the same word. An option that is
 * not listed is taken to have no value.
 */
export const OPTIONS: Record<string, string> = {
  cargo:
    "C= config= Z= color= frozen locked offline manifest-path= p,package= q,quiet v,verbose " +
    "r,release",
  chmod: "c,changes f,silent,quiet v,verbose R,recursive reference=",
  chown: "c,changes f,silent,quiet v,verbose h,no-dereference R,recursive from= reference=",
  cp:
    "a,archive f,force i,interactive l,link n,no-clobber R,r,recursive s,symbolic-link " +
    "S,suffix= t,target-directory= v,verbose",
  git:
    "C= c= git-dir= work-tree= namespace= config-env= p,paginate P,no-pager bare no-advice " +
    "no-optional-locks no-replace-objects literal-pathspecs",
  "git add": "A,all f,force i,interactive n,dry-run N,intent-to-add p,patch u,update chmod=",
  "git branch":
    "a,all c,copy d,delete f,force l,list m,move r,remotes u,set-upstream-to= contains= " +
    "format= merged= no-merged= sort=",
  "git checkout": "b= B= d,detach f,force m,merge p,patch t,track? orphan=",
  "git clean": "e,exclude= f,force i,interactive n,dry-run",
  "git commit":
    "a,all c,reedit-message= C,reuse-message= e,edit F,file= m,message= n,no-verify p,patch " +
    "q,quiet s,signoff S,gpg-sign? t,template= u,untracked-files? author= date= fixup= " +
    "squash= trailer=",
  "git merge": "e,edit F,file= m,message= s,strategy= S,gpg-sign? X,strategy-option=",
  "git pull": "f,force r,rebase? s,strategy= X,strategy-option= depth=",
  "git push": "d,delete f,force n,dry-run o,push-option= q,quiet u,set-upstream repo=",
  "git rebase": "i,interactive s,strategy= S,gpg-sign? x,exec= X,strategy-option= onto=",
  "git reset": "p,patch q,quiet",
  "git restore": "p,patch s,source= S,staged W,worktree",
  "git rm": "f,force n,dry-run q,quiet",
  "git switch": "c,create= C,force-create= d,detach f,force t,track? orphan=",
  "git tag": "a,annotate d,delete f,force F,file= l,list m,message= s,sign u,local-user=",
  grep:
    "A,after-context= B,before-context= C,context= c,count E,extended-regexp e,regexp= " +
    "F,fixed-strings f,file= i,ignore-case l,files-with-matches m,max-count= n,line-number " +
    "q,quiet,silent r,recursive v,invert-match exclude= exclude-dir= include=",
  head: "c,bytes= n,lines=",
  make: "C,directory= f,file,makefile= j,jobs? k,keep-going n,just-print,dry-run s,silent,quiet",
  mv: "f,force i,interactive n,no-clobber S,suffix= t,target-directory= v,verbose",
  npm:
    "C,prefix= D,save-dev E,save-exact f,force g,global s,silent w,workspace= y,yes " +
    "if-present workspaces",
  pnpm: "C,dir= D,save-dev E,save-exact F,filter= g,global r,recursive s,silent",
  rm: "d,dir f,force r,R,recursive v,verbose",
  sed: "e,expression= E,r,regexp-extended f,file= i,in-place? n,quiet,silent",
  tail: "c,bytes= f,follow? n,lines=",
  tee: "a,append",
  yarn: "cwd= D,dev",
};

/** In these programs `-name` is one option, and not `-n -a -m -e`. */
const SINGLE_DASH = new Set("clang find gcc go java openssl terraform xcodebuild".split(" "));
/** The first operand of these programs is no subcommand. */
const NO_SUBCOMMANDS = new Set([
  ..."cat chmod chown cp echo find grep head killall ln ls make mkdir mv".split(" "),
  ..."pkill printf pytest rm rmdir sed tail tee touch".split(" "),
]);
/** The option with which a program changes its own working folder. */
const CHDIR: Record<string, string> = { git: "C", make: "C", npm: "C", pnpm: "C", yarn: "cwd" };
/** Other names of subcommands. */
const ALIASES = new Map([
  ["cargo b", "build"],
  ["cargo c", "check"],
  ["cargo r", "run"],
  ["cargo t", "test"],
  ["git stage", "add"],
  ["npm add", "install"],
  ["npm i", "install"],
  ["npm run-script", "run"],
  ["npm t", "test"],
  ["pnpm i", "install"],
  ["pnpm t", "test"],
]);
/** An option, and then the options that it is short for. */
const SHORTHANDS = new Map([["git branch", ["Ddf", "Mmf", "Ccf"]]]);

export interface Option {
  /** The first name that the table has for it, or else its own, without dashes: "" for `--`. */
  name: string;
  value: string | undefined;
  /** For an option that the table lacks: its value if it takes one, as in `-XPOST` or `-X POST`. */
  possibleValue?: () => string | undefined;
  /** The word that has it. */
  word: string;
  /** It is git's own, and stands before the subcommand. */
  isGlobal: boolean;
}

export interface Operand {
  text: string;
  /** The option before it, if the table lacks that: it may be that option's value. */
  mayBeValueOf: Option | undefined;
  isAfterOption: boolean;
}

export interface Arguments {
  options: Option[];
  operands: Operand[];
  hasSubcommands: boolean;
  /** The folders to which the program itself changes, one after the other. */
  folders: string[];
  /** The uses of the option with this name, which has no dashes. */
  usesOf(name: string): Option[];
}

type OptionTable = Map<string, { name: string; takes: string }>;

const tables = new Map<string, OptionTable | undefined>();

function tableOf(key: string): OptionTable | undefined {
  if (tables.has(key) || !Object.hasOwn(OPTIONS, key)) return tables.get(key);
  const table: OptionTable = new Map();
  for (const entry of OPTIONS[key]!.split(" ")) {
    const takes = /[=?]$/.exec(entry)?.[0] ?? "";
    const names = entry.slice(0, entry.length - takes.length).split(",");
    for (const name of names) table.set(name, { name: names[0]!, takes });
  }
  tables.set(key, table);
  return table;
}

/** A count such as the `-20` of `tail -20` is one option. */
const COUNT = /^-\d+$/;

/** The value that an option has, or would have if it took one. */
export function valueOf(option: Option): string | undefined {
  return option.value ?? option.possibleValue?.();
}

/** Adds `-d` and `-f` where `git branch` has `-D`, and the other way round. */
function addEquivalents(options: Option[], [short, ...parts]: string): void {
  const find = (name?: string): Option | undefined =>
    options.find((option) => option.name === name && !option.isGlobal);
  const source = find(short) ?? (parts.every(find) ? find(parts[0]) : undefined);
  for (const name of [short!, ...parts]) {
    if (source && !find(name)) options.push({ ...source, name });
  }
}

/** Reads the words after `program` as `getopt` does, with options allowed after operands. */
export function readArguments(program: string, words: string[]): Arguments {
  const options: Option[] = [];
  const operands: Operand[] = [];
  const folders: string[] = [];
  let table = tableOf(program);
  let takesOptions = true;
  let mayBeValueOf: Option | undefined;
  let mayBeSubcommand = true;
  // rustup takes `+nightly` for itself.
  let index = program === "cargo" && words[1]?.[0] === "+" ? 2 : 1;
  const chdir = CHDIR[program];
  const hasSingleDash = SINGLE_DASH.has(program);

  /** Adds the option whose name ends at `end` of `word`. True if it took a value. */
  const add = (word: string, written: string, end: number): boolean => {
    const known = table?.get(written);
    const hasRest = end < word.length;
    const isLong = written.length > 1;
    const rest = (): string => word.slice(word[end] === "=" && (isLong || !known) ? end + 1 : end);
    let value = hasRest && (isLong || known?.takes) ? rest() : undefined;
    if (known?.takes === "=") value ??= words[++index];
    const name = known?.name ?? written;
    const isGlobal = program === "git" && operands.length === 0;
    const option: Option = { name, value, word, isGlobal };
    options.push(option);
    mayBeValueOf = known || value !== undefined ? undefined : option;
    const next = words[index + 1];
    if (mayBeValueOf && hasRest) option.possibleValue = rest;
    else if (mayBeValueOf && next?.[0] !== "-") option.possibleValue = () => next;
    const isChdir = name === chdir && (isGlobal || program !== "git");
    if (isChdir && value !== undefined) folders.push(value);
    return value !== undefined;
  };

  for (; index < words.length; index++) {
    let word = words[index]!;
    if (!takesOptions || word[0] !== "-" || word === "-") {
      if (mayBeSubcommand) word = ALIASES.get(`${program} ${word}`) ?? word;
      mayBeSubcommand &&= mayBeValueOf !== undefined;
      // git's own options end at the subcommand. Those of npm go anywhere.
      if (program === "git" && operands.length === 0) table = tableOf(`git ${word}`);
      operands.push({ text: word, mayBeValueOf, isAfterOption: options.length > 0 });
      mayBeValueOf = undefined;
    } else if (word === "--") {
      options.push({ name: "", value: undefined, word, isGlobal: false });
      takesOptions = false;
      mayBeValueOf = undefined;
    } else if (word[1] === "-" || hasSingleDash || COUNT.test(word)) {
      const equals = word.indexOf("=");
      const end = equals < 0 ? word.length : equals;
      add(word, word.slice(word[1] === "-" ? 2 : 1, end), end);
    } else {
      for (let at = 1; at < word.length; at++) if (add(word, word[at]!, at + 1)) break;
    }
  }
  for (const shorthand of SHORTHANDS.get(`${program} ${operands[0]?.text}`) ?? []) {
    addEquivalents(options, shorthand);
  }
  const usesOf = (written: string): Option[] => {
    // `-C` is the subcommand's option if it has one of that name, and else git's.
    const own = table?.get(written);
    const name = (own ?? tableOf(program)?.get(written))?.name ?? written;
    const isOwn = own !== undefined && operands.length > 0;
    return options.filter((option) => option.name === name && !(isOwn && option.isGlobal));
  };
  return { options, operands, hasSubcommands: !NO_SUBCOMMANDS.has(program), folders, usesOf };
}
