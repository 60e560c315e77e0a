/** The circumstances of a run. Later events inherit them from its prompt. */
export interface Origin {
  trigger?: string;
  sender_role?: "owner" | "other" | "agent" | "system";
  sender?: string;
  channel?: string;
  provider?: string;
  model?: string;
  job?: string;
  cwd?: string;
  folders?: string[];
}

/** What any event may have. */
export interface Fields extends Origin {
  agent?: string;
  /** The conversation, under which the guards remember what has happened. */
  session: string;
  parent_session?: string;
  /** The turn, with its retries. */
  run?: string;
  time?: string;
  can_ask?: boolean;
  can_revise?: boolean;
  /** Say so if you run the call with the outcome's `args`. */
  can_change_args?: boolean;
  /** Say so if you give the model the outcome's `model_notes`. */
  can_tell_model?: boolean;
  awaits_work?: boolean;
}

export interface Call {
  tool: string;
  /** An object, or one as JSON text. */
  args?: Record<string, unknown> | string;
  call_id?: string;
}

/** One call of one hook, as `docs/protocol.md` describes it. */
export type Event = Fields &
  (
    | { hook: "before_prompt_build" | "before_finalize" | "command"; text: string }
    | { hook: "context_file"; name: string; text: string }
    | (Call & { hook: "before_tool_call"; source?: "user" | "agent" | "external_content"; reasoning?: string })
    | (Call & {
        hook: "after_tool_call";
        text?: string;
        status?: "ok" | "error" | "blocked" | "unknown";
        approval?: "once" | "session" | "refused";
      })
    | { hook: "message_sending"; text: string; message_kind?: "reply" | "command_reply" | "third_party" }
    | { hook: "run_end" | "session_end" }
  );

/** Text for the prompt. A `stable` one belongs in the system prompt, and a `turn` one with this turn. */
export interface Section {
  id: string;
  text: string;
  placement: "stable" | "turn";
}

/** Something that a guard noticed, whatever the verdict. */
export interface Finding {
  plugin: string;
  rule: string;
  message: string;
  line?: number;
  excerpt?: string;
  fix?: string;
  would?: string;
}

export interface Outcome {
  verdict: "allow" | "ask" | "deny" | "revise";
  /** Whether the verdict is `allow`. */
  allowed: boolean;
  /** Empty with `allow`. */
  reason: string;
  /** The new text, if a guard changed it. For a command, the reply. */
  text?: string;
  /** The arguments to run the call with, if a guard changed them. */
  args?: Record<string, unknown>;
  model_notes: string[];
  footer?: string;
  sections: Section[];
  findings: Finding[];
  facts: Record<string, unknown>;
  /** Start a new turn with this prompt and the trigger `resume`. */
  resume?: string;
}

export interface Options {
  /** A config file to use in place of the usual one. */
  config?: string;
  /** Another binary than the packaged one. */
  binary?: string;
  /** Gets hookgate's warnings, which otherwise go to the console. */
  warn?: (line: string) => void;
}

/** Sends events to a `hookgate serve --stdio` of its own, which it starts at the first and after a crash. */
export class Client {
  constructor(options?: Options);
  /** Rejects with a `HookgateError` if the event was not checked. */
  send(event: Event): Promise<Outcome>;
  /** Ends the process. It also ends by itself with this program, and never keeps that from exiting. */
  close(): Promise<void>;
}

/** The path of the binary that came with this package. Throws `Unavailable` if there is none. */
export function packagedBinary(): string;

/** The event was not checked. */
export class HookgateError extends Error {}
/** hookgate could not be started, or gave no answer. */
export class Unavailable extends HookgateError {}
/** hookgate could not use the event, as when a field is missing or a command is none of its own. */
export class Refused extends HookgateError {}
