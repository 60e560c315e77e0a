// Where a call's relative paths lead. A session's tools can work in another folder than its workspace.

import { homedir } from "node:os";
import { resolve } from "node:path";

/** @import { Api } from "./bridge.js" */

const FILE_TOOLS = new Set(["read", "write", "edit", "ls", "find", "grep", "glob"]);
const PATCH_HEADER = /^(\s*\*\*\*\s*(?:(?:Add|Update|Delete) File|Move to):[ \t]*)(.+)$/gim;

/**
 * The call's arguments with full paths, and the folder that counts as its workspace if that is not the run's.
 * @param {Api} api
 * @param {{ agentId?: string, sessionKey?: string, toolName: string }} ctx
 * @param {Record<string, unknown>} params
 * @returns {{ args: Record<string, unknown>, cwd?: string }}
 */
export function locate(api, { agentId, sessionKey, toolName: tool }, params) {
  const { folder, project } = foldersOf(api, agentId, sessionKey);
  if (!folder) return { args: params };
  /** @param {string} path */
  const full = (path) => (/^@?(\/|~\/|~$|file:)/.test(path) ? path : `${folder}/${path.replace(/^@/, "")}`);
  /** @type {(names: string[], change: (text: string) => string) => Record<string, unknown>} */
  const changed = (names, change) =>
    Object.fromEntries(
      Object.entries(params).map(([name, value]) => [
        name,
        names.includes(name) && typeof value === "string" ? change(value) : value,
      ]),
    );

  if (tool === "exec" || tool === "bash") {
    const workdir = typeof params.workdir === "string" ? params.workdir.trim() : "";
    return { args: { ...params, workdir: resolve(folder, workdir) }, cwd: project };
  }
  if (tool === "apply_patch") {
    /** @param {string} patch */
    const inFull = (patch) => patch.replace(PATCH_HEADER, (_, header, path) => header + full(path.trim()));
    return { args: changed(["input", "patch", "command"], inFull), cwd: project };
  }
  if (!FILE_TOOLS.has(tool)) return { args: params };
  const args = changed(["path", "file_path"], full);
  const path = String(args.path ?? args.file_path ?? (args.path = folder));
  // The agent's memory notes stay in the run's workspace.
  return { args, cwd: project && `${path}/`.startsWith(`${project}/`) ? project : undefined };
}

/**
 * `folder` is where the session's tools work, if not in the workspace. `project` is such a folder that the owner chose,
 * or a checkout that OpenClaw made. One that a model chose for its subagent is no project.
 * @param {Api} api
 * @param {string | undefined} agentId
 * @param {string | undefined} sessionKey
 */
function foldersOf(api, agentId, sessionKey) {
  const entry = sessionKey ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
  const { agents } = /** @type {Api["config"]} */ (api.runtime.config.current());
  // A scheduled job works in the workspace whatever the config says.
  const setting = sessionKey?.includes(":cron:")
    ? undefined
    : agents?.entries?.[agentId ?? ""]?.cwd?.trim() || agents?.defaults?.cwd?.trim();
  const configured = setting ? resolve(setting.replace(/^~(?=\/|$)/, process.env.OPENCLAW_HOME || homedir())) : undefined;
  const isOwners = entry?.worktree || !(entry?.spawnedBy ?? entry?.parentSessionKey);
  return {
    folder: entry?.spawnedCwd ?? configured,
    project: (isOwners ? entry?.spawnedCwd : undefined) ?? configured,
  };
}
