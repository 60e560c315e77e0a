/** Write a hookgate guard in JavaScript. */

export { defineGuard } from "./guard.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Mode = "observe" | "annotate" | "enforce";

/**
 * A guard: who it is, and the hooks that it uses. Hooks are synchronous, and returning nothing
 * means no objection. Each call gets a fresh instance, so variables do not last: use state.
 */
export interface Guard<Settings = any> {
  /** Lower-case letters, digits and hyphens. */
  name: string;
  version?: string;
  /** One line on what it does. */
  summary?: string;
  /** Its mode, unless a bundle or the config gives another. Default: `enforce`. */
  mode?: Mode;
  /** What happens when it fails, unless a bundle or the config says otherwise. */
  onError?: "open" | "closed";
  /** The rules that it reports. If listed, the host can catch a typo in `disabled_rules`. */
  rules?: string[];
  /** The chat commands that it answers, as `{ "plan reject [FEEDBACK]": "one line of help" }`. */
  commands?: Record<string, string>;
  /** Raise this when stored state changes shape: the guard then starts with empty state. */
  stateVersion?: number;
  /** Every setting with its default. Other keys, and values of another type, are refused at load. */
  settings?: Settings;
  /** Checks the settings at load, beyond their types. Throw to keep the guard from serving. */
  check?(settings: Settings, patterns: Patterns): void;

  /** A message has arrived. Returns the sections to add to the prompt. */
  beforePromptBuild?(text: string, cx: Context<Settings>): Section[] | void;
  /** A workspace file is about to enter the prompt. Returns the text to use in its place. */
  contextFile?(name: string, text: string, cx: Context<Settings>): string | void;
  /** The model wants to call a tool. */
  beforeToolCall?(call: ToolCall, cx: Context<Settings>): Permission | void;
  /** A call has ended. Returns the text that the model reads in place of the result. */
  afterToolCall?(call: ToolCall, status: string, text: string, cx: Context<Settings>): string | void;
  /** The model has answered. Returns a demand for another answer. */
  beforeFinalize?(text: string, cx: Context<Settings>): Revision | void;
  /** A message is about to be delivered. */
  messageSending?(text: string, cx: Context<Settings>): Delivery | void;
  /** The owner typed the command whose key in `commands` is `usage`. */
  command?(usage: string, argument: string, cx: Context<Settings>): Reply;
}

/** Why a guard stops something. */
export interface Objection {
  /** A stable name in lower case. */
  rule: string;
  /** What is wrong, for the user. */
  message: string;
  /** The way forward. */
  fix?: string;
}

/** One thing noticed. */
export interface Finding extends Objection {
  /** The line of the event's text, from 1. */
  line?: number;
  /** The words that fired the rule, exactly as they stand in the text. */
  excerpt?: string;
}

/** A named part of the prompt. */
export interface Section {
  id: string;
  text: string;
  /** `stable` if it has the same bytes each turn. Default: `turn`. */
  placement?: "stable" | "turn";
}

export type Permission = { ask: Objection } | { deny: Objection };

export interface Revision extends Objection {
  /** What the model is told. */
  instruction: string;
  /** How many retries this run may use, in place of the usual budget. */
  budget?: number;
}

export interface Delivery {
  /** Short lines for the footer. */
  notes?: string[];
  /** Goes out in the message's place. */
  rewrite?: string;
  /** Withholds the message. */
  deny?: Objection;
  /** Asks the agent to start a new turn with this prompt. */
  resume?: string;
}

export interface Reply {
  /** What the owner reads. */
  text: string;
  /** Asks the agent to go on with this prompt. */
  resume?: string;
}

/** What a tool call does, in the same words for every agent. */
export interface ToolCall {
  /** The agent's own name for the tool. */
  tool: string;
  /** `read`, `write`, `send`, `destructive`, `execute` or `unknown`. */
  effect: string;
  /** Whether the result can carry third-party text. */
  external: boolean;
  /** The kind of request that licenses the call: `message`, `pay`, `fetch`… */
  intent: string | null;
  /** Open-ended: `shell`, `test`, `git-push`, `search`… */
  tags: string[];
  paths: { path: string; access: string; inWorkspace: boolean }[];
  hosts: string[];
  /** The values that decide where its effect lands, such as recipients. */
  controls: { argument: string; kind: string; value: string }[];
  /** For a shell call, each command in it. */
  segments: { argv: string[]; effect: string; tags: string[] }[];
}

/** One segment of a shell call, as its program will read it. */
export interface Command {
  /** The program without its folder, then its known subcommands. Empty for a step that is no program. */
  name: string[];
  /** Whether the catalogue has the program. */
  isKnown: boolean;
  /** The words after the name. */
  arguments: string[];
  /** The arguments that are no options, nor the values of known options. */
  operands: string[];
  /** The words that hold an expansion whose value is not known. */
  unknownWords: string[];
  /** What the program does by itself, without its redirections. */
  ownEffect: string;
  intent: string | null;
  /** Where it runs, if that is known. */
  folder: string | null;
  /** The text that the call itself gives it as input. */
  input: string | null;
  isPiped: boolean;
  /** Whether the program is known to read `-ab` as `-a -b`. */
  joinsOptions: boolean;
  /** The commands after it and before this position run only if it succeeds. */
  requiredUntil: number;
  /** The position of the command that runs it, such as `sudo`. */
  wrapper: number | null;
  paths: ToolCall["paths"];
  hosts: string[];
  controls: ToolCall["controls"];
  /** For a command that uses git or a forge. */
  repository?: Repository | null;
  /** For a command that uses a cluster. */
  kubernetes?: Kubernetes;
}

/** One checkout of a git repository. */
export interface Repository {
  root: string;
  /** The first checkout, then each linked worktree. */
  worktrees: string[];
  /** Null on a detached head. */
  branch: string | null;
  defaultBranch: string | null;
  /** The branch on the remote that a bare `git push` would change. */
  pushBranch: string | null;
  /** By name, the URL to which each one pushes. */
  remotes: Record<string, string>;
}

/** Where a command acts in Kubernetes. Null is a value that is not known. */
export interface Kubernetes {
  context: string | null;
  /** `*` for all of them. */
  namespace: string | null;
}

/** A tool call in the ledger. */
export interface Call {
  position: number;
  /** The session's counter when this entry last changed. */
  revision: number;
  facts: ToolCall;
  /** The text of its arguments, shortened. */
  summary: string;
  /** `allow`, `ask` or `deny`. */
  verdict: string;
  /** `pending`, `ok`, `error`, `blocked` or `unknown`. A pending call may well have run. */
  status: string;
  approval: string | null;
  time: number;
}

/** An inbound message in the ledger. */
export interface Prompt {
  revision: number;
  text: string;
  /** `owner`, `other`, `agent` or `system`. */
  role: string;
  sender: string | null;
  time: number;
}

/** Where a value was seen. */
export interface Sighting {
  /** A prompt's role, or `approval`, `field`, `search` or `text`. */
  origin: string;
  tool: string | null;
  position: number;
}

/** A choice of ledger entries: the session's newest 256 unless narrowed. */
export interface Query {
  /** Only this run's. */
  thisRun?: boolean;
  /** The next page of those that changed after this revision. */
  after?: number;
  limit?: number;
}

/** What happened so far. An empty answer proves something only if `cx.holds("run-known")`. */
export interface Ledger {
  calls(query?: Query & { tag?: string }): Call[];
  prompts(query?: Query): Prompt[];
  /** Where a normalised value was seen in the session: one entry per origin. */
  sightings(kind: string, value: string): Sighting[];
  /** The highest revision that has expired, or 0. */
  horizon(): number;
}

/** JSON values that outlive the call. */
export interface Scope {
  get(key: string): Json | undefined;
  set(key: string, value: Json): void;
  remove(key: string): void;
  keys(): string[];
  /** Writes a value that every guard can read as the fact `GUARD.KEY`. */
  publish(key: string, value: Json): void;
}

export interface Hit {
  /** Which pattern, from 0. */
  pattern: number;
  /** Its index in the string. */
  start: number;
  /** Its line, from 1. */
  line: number;
  text: string;
}

/** Regular expressions in the syntax of Rust's `regex` crate, which the host runs in linear time. */
export interface Patterns {
  /** The first `limit` matches of each pattern, in the order of the text. Throws on a bad pattern. */
  find(patterns: string[], text: string, limit?: number): Hit[];
  /** The groups of the first match, the whole match first; empty if there is none. */
  captures(pattern: string, text: string): (string | null)[];
}

/** The event being handled, and all that the host offers. */
export interface Context<Settings = any> {
  readonly settings: Settings;
  /** A field of the event, such as `model`, `trigger`, `sender_role` or `cwd`. */
  field(name: string): string | undefined;
  /** The tool call's arguments; null outside the tool hooks. */
  args(): Json;
  /** Has the call run with these arguments, which every guard then judges afresh. Only in `beforeToolCall`. */
  changeArguments(args: { [key: string]: Json }): void;
  /** Gives the model a note with the call or its result. Only in the two tool hooks. */
  tellModel(note: string): void;
  /** The name of the argument that holds a shell call's command line. */
  commandArgument(): string | undefined;
  /** The lines that the call puts into files. */
  addedText(): { path: string; text: string }[];
  /** One for each of the call's segments. */
  commands(): Command[];
  /** The repository that holds the workspace. */
  repository(): Repository | undefined;
  /** Where the call acts in Kubernetes, or else the current context. */
  kubernetes(): Kubernetes | undefined;
  /** The system's temporary folders, and those that the user has added to the workspace. */
  folders(): { temporary: string[]; added: string[] };
  /** Whether a condition holds: `run-known`, `attended`, `can-ask`, `can-revise`… */
  holds(condition: string): boolean;
  /** The event's time, in milliseconds since 1970. */
  time(): number;
  mode(): Mode;
  /** How often this run's answer has been sent back so far. */
  attempt(): number;
  /** False if the owner disabled the rule or ignored this finding: then act as if none was found. */
  report(finding: Finding): boolean;
  /** What earlier guards reported during this event. */
  findingsSoFar(): (Finding & { guard: string })[];
  /** Another guard's fact, such as `mode-classifier.mode`. */
  fact(name: string): Json | undefined;
  /** State for one turn, with its retries. */
  readonly run: Scope;
  /** State for the conversation. */
  readonly session: Scope;
  /** State for every session. */
  readonly store: Scope;
  readonly ledger: Ledger;
  readonly patterns: Patterns;
  /** Writes a line to the decision log, as `console.log` does. */
  log(message: string): void;
}
