// What the server sends. Every string in here may have been written by an attacker.

/**
 * @typedef {object} Finding
 * @property {string} plugin
 * @property {string} rule
 * @property {string} message
 * @property {number} [line]
 * @property {string} [excerpt]
 * @property {string} [fix]
 * @property {string} [would]
 */

/**
 * @typedef {object} HookEvent
 * @property {string} hook
 * @property {string} [agent]
 * @property {string} [session]
 * @property {string} [run]
 * @property {string} [text]
 * @property {string} [name]
 * @property {string} [tool]
 * @property {unknown} [args]
 * @property {string} [status]
 * @property {string} [approval]
 * @property {string} [sender]
 * @property {string} [trigger]
 * @property {string} [channel]
 * @property {string} [model]
 */

/**
 * @typedef {object} Outcome
 * @property {string} verdict
 * @property {string} [reason]
 * @property {string} [text]
 * @property {Record<string, unknown>} [args]
 * @property {string[]} [model_notes]
 * @property {string} [footer]
 * @property {string} [error]
 * @property {{id: string, text: string, placement: string}[]} [sections]
 * @property {Finding[]} [findings]
 * @property {Record<string, unknown>} [facts]
 */

/** @typedef {"looks-good" | "pattern-mismatch" | "somethings-off" | "false-alarm"} MarkKind */

/**
 * @typedef {object} Mark
 * @property {number} id
 * @property {string} time
 * @property {number} entry
 * @property {MarkKind} kind
 * @property {number} [finding] Its place among the entry's findings, from 1.
 * @property {string} [plugin]
 * @property {string} [rule]
 * @property {string} [note]
 * @property {string} [excerpt]
 * @property {boolean} [ignored] Whether its finding is no longer reported.
 */

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {string} time
 * @property {HookEvent} event
 * @property {Outcome} outcome
 * @property {{effect: string, external: boolean}} [call]
 * @property {{plugin: string, mode: string, micros: number, did?: string}[]} steps
 * @property {boolean} whole
 * @property {{answer: {approved: boolean, time: string} | null} | null} [question] If the owner was asked.
 * @property {Mark[]} marks
 * @property {string} [prompt] The prompt of the entry's run.
 */

/**
 * @typedef {object} Summary
 * @property {Record<string, number>} queue Replies to review, by tier.
 * @property {Record<string, number | null>} newest The id of the newest such reply, by tier.
 * @property {number} pending
 * @property {number | null} [latest] The id of the newest entry. It is unknown until the server answers.
 * @property {string[]} agents Those that hookgate can be installed into.
 * @property {string[]} notices
 * @property {{name: string, rules: string[], locked: boolean}[]} guards
 */

/**
 * @typedef {object} Run
 * @property {Entry} first
 * @property {number} calls
 * @property {number} asked
 * @property {number} approved
 * @property {number} rejected
 * @property {number} stopped Asked about or denied, and not approved.
 * @property {number} retries
 * @property {number} findings
 */

/**
 * @typedef {object} Timeline
 * @property {Entry[]} entries
 * @property {boolean} truncated
 * @property {boolean} [expired] Whether the entries are a mark's copy.
 * @property {string} taint_fact
 * @property {Entry} [tainted_by]
 */

/**
 * @typedef {object} Pending
 * @property {"plan" | "call"} kind
 * @property {string} id Changes with what is shown, so that nothing unseen is approved.
 * @property {string} agent
 * @property {string} session
 * @property {string} text
 * @property {string | null} time
 * @property {string | null} deadline
 * @property {boolean} timed_out
 * @property {number | null} [entry]
 * @property {string} [code]
 * @property {string} [tool]
 * @property {string} [reason]
 */

/** @typedef {{findings: number, false_alarms: number}} FindingCounts */

/**
 * @typedef {object} GuardReport
 * @property {string} name
 * @property {string} mode
 * @property {string} summary
 * @property {string} enforce The lines of config that enforce it.
 * @property {boolean} has_overrides
 * @property {Record<string, {checked: number, flagged: number}>} rates By what was checked.
 * @property {number} read
 * @property {Record<string, number>} read_by_rule
 * @property {number} errors
 * @property {number} median_micros
 * @property {number} p99_micros
 * @property {FindingCounts} total
 * @property {FindingCounts[]} buckets
 * @property {Record<string, FindingCounts>} rules
 */

/**
 * @typedef {object} Report
 * @property {string} start
 * @property {number} bucket_seconds
 * @property {boolean} truncated
 * @property {string} config The config file.
 * @property {GuardReport[]} guards
 */

/**
 * @typedef {object} Allowed
 * @property {{code: string, place: string, permits: string[], time: number}[]} always
 * @property {{place: string, permits: Record<string, string>}[]} remembered Its permits are by code.
 */

/**
 * @typedef {object} Cause
 * @property {string} plugin
 * @property {string} rule
 * @property {string | null} cause
 * @property {number} count
 * @property {{agent: string, session?: string, time?: string, subject: string, message: string}[]} examples
 */

/**
 * @typedef {"sessions" | "transcripts" | "calls" | "stopped" | "asked" | "denied" | "answers" | "flagged" | "sent_back"} AuditCount
 * @typedef {Record<AuditCount, number> & Record<"stops" | "flags" | "other_findings", Cause[]> & {
 *   agents: Record<string, number>, searched: string[], caveats: string[], config: string, config_file: string
 * }} AuditReport
 */

/**
 * @typedef {object} Audit
 * @property {boolean} running
 * @property {string | null} started
 * @property {number | null} days
 * @property {AuditReport | null} report
 * @property {string | null} error
 */

/** @typedef {(visit: import("./visit.js").Visit) => Promise<Node[]>} View */

export const MARK_LABELS = {
  "looks-good": "Looks good",
  "pattern-mismatch": "Pattern mismatch",
  "somethings-off": "Something's off",
  "false-alarm": "False alarm",
};
