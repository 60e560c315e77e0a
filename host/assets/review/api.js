// Talks to `hookgate review`. The token travels in a header, never in a cookie: cookies are shared
// by every port of localhost, and other sites can make the browser send them.

/** @import { Summary } from "./types.js" */
import { token } from "./token.js";

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
async function request(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      authorization: `Bearer ${token()}`,
      "content-type": "application/json",
    },
    ...(body === undefined ? {} : { body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error("hookgate review does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} path
 * @param {Record<string, string | number | undefined>} parameters Undefined ones are left out.
 */
export function query(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const pairs = given.map(([name, value]) => [name, String(value)]);
  return `${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/**
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export async function get(path) {
  return (await request("GET", path)).json();
}

/** Whether the server answers, and takes the token. */
export function isAccepted() {
  return request("GET", "summary").then(Boolean, () => false);
}

/**
 * @template T
 * @param {"POST" | "DELETE"} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<T>}
 */
export async function change(method, path, body) {
  const answer = await (await request(method, path, body)).json();
  void refresh();
  return answer;
}

/**
 * @param {string} path
 * @param {string} name
 * @returns The server's warning about the file, if it has one.
 */
export async function download(path, name) {
  const response = await request("GET", path);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
  return response.headers.get("hookgate-warning");
}

/**
 * The counts and notices that every view shows. The window gets a `summary` event on each refresh.
 * @type {Summary}
 */
export const summary = { queue: {}, newest: {}, pending: 0, notices: [], guards: [], agents: [] };

export async function refresh() {
  try {
    Object.assign(summary, await get("summary"));
  } catch (error) {
    summary.notices = [error instanceof Error ? error.message : String(error)];
  }
  window.dispatchEvent(new Event("summary"));
}
