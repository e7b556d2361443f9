// Pictures from the rig. An <img> that loses its connection stays blank, so they are read like everything else.

import { html, useEffect, useState } from "../../vendor/preact-htm.js";
import { withQuery } from "./http.js";
import { read } from "./loading.js";

// A browser opens six connections to a host. Slow pictures must leave some for the poll and for Capture.
export const PICTURES_AT_ONCE = 2;
const queue = [];
let free = PICTURES_AT_ONCE;

export async function readPicture(path, signal) {
  if (free) free--;
  else await new Promise((go) => queue.push(go));
  try {
    return await read(path, { asFile: true, signal });
  } finally {
    if (queue.length) queue.shift()();
    else free++;
  }
}

// Gives { src, error }. It is read again when `version` changes.
export function usePicture(path, version) {
  const [held, hold] = useState({});
  useEffect(() => {
    const leaving = new AbortController();
    readPicture(path, leaving.signal).then(
      (file) => leaving.signal.aborted || hold({ path, src: URL.createObjectURL(file) }),
      (error) => leaving.signal.aborted || hold({ path, error }),
    );
    return () => leaving.abort();
  }, [path, version]);
  useEffect(() => () => URL.revokeObjectURL(held.src), [held.src]);
  return held.path === path ? held : {};
}

export function Picture({ path, query, version, alt }) {
  const { src, error } = usePicture(withQuery(path, query), version);
  if (src) return html`<img src=${src} alt=${alt} />`;
  return alt && html`<p>${error?.message ?? "Loading the picture…"}</p>`;
}
