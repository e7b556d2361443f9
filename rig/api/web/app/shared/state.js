// The rig's state, which is the page's one source of truth. A long poll keeps it current.

import { NoAnswer, pause, request } from "./http.js";
import { createStore, useStore } from "./store.js";

const POLL_SILENCE_MS = 4000; // The rig answers within 1.5 s, even with no news.
const FIRST_SILENCE_MS = 6000;
const BETWEEN_TRIES_MS = 700;
const ROLES = ["view", "operate", "calibrate", "own"];

// The fields of GET /state, and `link`: finding, live, lost or unpaired. Unless it is live, they are only the last known.
export const rig = createStore({ link: "finding" });
export const useRig = () => useStore(rig);
export const isLive = () => rig.get().link === "live";
export const useMay = (role) => ROLES.indexOf(useRig().role) >= ROLES.indexOf(role);

let poll;
let clockAheadS = 0;
const waiting = [];

// It lags by the time that the last answer took to come, so a deadline that is set by it errs on the early side.
export const rigClockS = () => Date.now() / 1000 + clockAheadS;

// Resolves once the page has a state that is newer than this call.
export function refresh() {
  poll?.abort();
  return new Promise((resolve) => waiting.push(resolve));
}

export async function followRig() {
  // A tablet that wakes knows nothing of what the rig did meanwhile.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    if (isLive()) rig.set({ ...rig.get(), link: "finding" });
    refresh();
  });
  while (true) {
    poll = new AbortController();
    const since = isLive() && !waiting.length ? rig.get().version : null;
    try {
      const options = { query: { since }, silenceMs: POLL_SILENCE_MS, signal: poll.signal };
      const { clock_s, ...state } = await request("GET", "/state", options);
      if (poll.signal.aborted) continue;
      clockAheadS = clock_s - Date.now() / 1000;
      for (const resolve of waiting.splice(0)) resolve();
      rig.set({ ...state, link: "live" });
    } catch (error) {
      if (poll.signal.aborted) continue;
      rig.set(error.status === 401 ? { link: "unpaired" } : { ...rig.get(), link: "lost" });
      await pause(BETWEEN_TRIES_MS);
    }
  }
}

// Calls `attempt(silenceMs)` until the rig answers or refuses, or until `givesUp()`.
export async function insist(attempt, givesUp = () => false, firstSilenceMs = FIRST_SILENCE_MS) {
  let silenceMs = firstSilenceMs;
  while (true) {
    const startedMs = performance.now();
    try {
      return await attempt(silenceMs);
    } catch (error) {
      if (!(error instanceof NoAnswer) || givesUp()) throw error;
    }
    // If the poll gets through and this does not, the rig may only be slow.
    const isSlow = isLive() && performance.now() - startedMs > silenceMs / 2;
    silenceMs = isSlow ? 2 * silenceMs : firstSilenceMs;
    await pause(BETWEEN_TRIES_MS);
  }
}
