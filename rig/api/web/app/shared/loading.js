// Reading from the rig. What a screen has loaded is loaded again whenever the rig's store changes.

import { html, useLayoutEffect, useState } from "../../vendor/preact-htm.js";
import { request, withQuery } from "./http.js";
import { insist, rig } from "./state.js";

export const LONG_WORK_MS = 120_000; // A Pi may take this long to join or export a structure's scans.
const underWay = new Set();

export function read(path, { silenceMs: firstSilenceMs, ...options } = {}) {
  const attempt = (silenceMs) => request("GET", path, { ...options, silenceMs });
  return insist(attempt, () => options.signal?.aborted, firstSilenceMs);
}

export const allLoaded = () => Promise.all(underWay);

// Gives { value, error }, which are only ever those of this path and query, and `previous`, which may be another's.
// With no path it loads nothing. With a `version` it is loaded again only when that changes.
// No action waits for what `isAside`.
export function useLoaded(path, { query, version, silenceMs, isAside } = {}) {
  const address = path && withQuery(path, query);
  const [held, hold] = useState({});
  useLayoutEffect(() => {
    if (!address) return;
    const leaving = new AbortController();
    let [asked, shown, revision] = [0, 0, null];
    const load = async () => {
      const turn = ++asked;
      const result = await read(address, { silenceMs, signal: leaving.signal }).then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
      if (leaving.signal.aborted || turn < shown) return;
      shown = turn;
      hold({ address, ...result });
    };
    const follow = (state) => {
      if (state.revision === revision) return;
      revision = state.revision;
      const loading = load().then(() => underWay.delete(loading));
      if (!isAside) underWay.add(loading);
    };
    const unsubscribe = version === undefined ? rig.subscribe(follow) : null;
    follow(rig.get());
    return () => {
      unsubscribe?.();
      leaving.abort();
    };
  }, [address, version]);
  return held.address === address ? held : { previous: held.value };
}

// Stands in for what has not been loaded.
export function Waiting({ error, children = "Loading…" }) {
  return error ? html`<p class="problem" role="alert">${error.message}</p>` : html`<p class="faint">${children}</p>`;
}
