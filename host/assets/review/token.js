// The token lasts no longer than the page's tabs. In `localStorage` it would be left for whatever is
// served at this address next, as when a tunnel is closed while `hookgate review` runs on.

const TOKEN = "hookgate-token";
const WANTED = "wanted";

export const token = () => sessionStorage.getItem(TOKEN) ?? "";

/** Moves a token out of the address and the history. */
export function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  sessionStorage.setItem(TOKEN, given);
  history.replaceState(null, "", "#/replies");
}

/**
 * Hands the token to a new tab, and asks the open ones for it if this tab has none.
 * @param {() => Promise<boolean>} isAccepted Whether the server takes this tab's token.
 * @param {() => unknown} onArrival
 */
export function shareToken(isAccepted, onArrival) {
  const tabs = new BroadcastChannel(TOKEN);
  tabs.addEventListener("message", async ({ data }) => {
    if (data === WANTED) {
      // A tab from an earlier start would hand over a dead one.
      if (token() && (await isAccepted())) tabs.postMessage(token());
    } else if (!token()) {
      sessionStorage.setItem(TOKEN, data);
      onArrival();
    }
  });
  if (!token()) tabs.postMessage(WANTED);
}
