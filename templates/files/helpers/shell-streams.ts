// Where the input and the output of each command go, after all pipes and redirections.

interface Redirect {
  /** As the line has it, with its descriptor: `>`, `2>>`, `&>`, `2>&`, `<` or `<<`. */
  operator: string;
  /** The word after the operator, unquoted: a path, a descriptor, or a heredoc's delimiter. */
  target: string;
}

/** What a descriptor is connected to. Two descriptors with the same object share a stream. */
export interface Stream {
  kind: "inherited" | "pipe" | "read" | "write" | "append" | "text" | "closed";
  path?: string;
}

/** One element of a pipeline: a command, or a group, loop or script that holds more stages. */
export interface Stage {
  parent: Stage | undefined;
  pipeIn: Stream | undefined;
  pipeOut: Stream | undefined;
  redirects: Redirect[] | undefined;
  /** The streams by their descriptor, once `streamsOf` has resolved them. */
  streams: Stream[] | undefined;
}

const INHERITED: Stream[] = [{ kind: "inherited" }, { kind: "inherited" }, { kind: "inherited" }];
const CLOSED: Stream = { kind: "closed" };
/** An operator's descriptor and its sign. Descriptors above 9 are not followed. */
const OPERATOR = /^(\d|&)?([<>].*)$/;

export function newStage(parent: Stage | undefined, pipeIn?: Stream, pipeOut?: Stream): Stage {
  return { parent, pipeIn, pipeOut, redirects: undefined, streams: undefined };
}

/** The streams of a stage, by their descriptor. Call it only once the whole line is read. */
export function streamsOf(stage: Stage | undefined): Stream[] {
  // A loop in place of recursion, since groups can be nested thousands deep.
  const unresolved: Stage[] = [];
  for (; stage && !stage.streams; stage = stage.parent) unresolved.push(stage);
  let streams = stage?.streams ?? INHERITED;
  for (const inner of unresolved.reverse()) {
    streams = inner.streams = streams.slice();
    // A shell connects the pipes first, so that a redirection can replace them.
    if (inner.pipeIn) streams[0] = inner.pipeIn;
    if (inner.pipeOut) streams[1] = inner.pipeOut;
    for (const redirect of inner.redirects ?? []) apply(redirect, streams);
  }
  return streams;
}

function apply({ operator, target }: Redirect, streams: Stream[]): void {
  const [, written, sign] = OPERATOR.exec(operator) ?? [];
  if (!sign) return;
  const reads = sign[0] === "<";
  const descriptor = written && written !== "&" ? Number(written) : reads ? 0 : 1;
  const duplicates = sign[1] === "&";
  if (sign.startsWith("<<")) {
    streams[descriptor] = { kind: "text" };
  } else if (duplicates && /^(?:\d+|-)$/.test(target)) {
    streams[descriptor] = streams[Number(target)] ?? CLOSED;
  } else {
    const kind = reads ? "read" : sign === ">>" ? "append" : "write";
    const file: Stream = { kind, path: target };
    streams[descriptor] = file;
    // `&> file` and `>& file` both take the errors too.
    if (written === "&" || (duplicates && !reads)) streams[2] = file;
  }
}
