/** The contract's imports as QuickJS presents them. The test double has the same shape. */

import type { Call, Hit, Mode, Prompt, Sighting } from "./index.js";

export type ScopeName = "run" | "session" | "store";
type Wide<T, K extends keyof T> = Omit<T, K> & Record<K, number | bigint>;

export interface HostFinding {
  rule: string;
  message: string;
  line: number | null;
  excerpt: string | null;
  fix: string | null;
}

export interface HostQuery {
  thisRun: boolean;
  changedAfter: bigint;
  oldest: boolean;
  limit: number;
}

export interface Host {
  field(name: string): string | null;
  holds(condition: string): boolean;
  time(): number | bigint;
  settings(): string;
  mode(): Mode;
  attempt(): number;
  changeArguments(args: string): void;
  tellModel(note: string): void;
  onError(policy: string): void;
  report(finding: HostFinding): boolean;
  soFar(): [string, HostFinding][];
  get(scope: ScopeName, key: string): string | null;
  set(scope: ScopeName, key: string, value: string | null): void;
  keys(scope: ScopeName): string[];
  publish(scope: ScopeName, key: string, value: string): void;
  fact(name: string): string | null;
  prompts(query: HostQuery): Wide<Prompt, "revision" | "time">[];
  calls(query: HostQuery, tag: string | null): Wide<Call, "position" | "revision" | "time">[];
  sightings(kind: string, value: string): Wide<Sighting, "position">[];
  horizon(): number | bigint;
  /** `start` is in UTF-8 bytes here. */
  find(patterns: string[], text: string, limit: number): Hit[];
  captures(pattern: string, text: string): (string | null)[];
  write(message: string): void;
}
