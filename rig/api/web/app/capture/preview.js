// A live view, to aim and to focus.

import { html, useEffect, useState } from "../../vendor/preact-htm.js";
import { pause, request } from "../shared/http.js";
import { say } from "../shared/messages.js";
import { percent } from "../shared/words.js";

const LASTS_MS = 60_000; // So that a forgotten preview does not flash the lamps all day.
const BETWEEN_FRAMES_MS = 150;
const SILENCE_MS = 20_000; // The first frame is metered, which takes several exposures.
const MOST_CLIPPED = 0.02;
const LEAST_BRIGHTNESS = 0.25;
const BUSY = 409;

export function Preview({ stop }) {
  const [view, setView] = useState(null);
  useEffect(() => {
    const leaving = new AbortController();
    const untilMs = performance.now() + LASTS_MS;
    const watch = async () => {
      let best = Number.MIN_VALUE;
      while (performance.now() < untilMs) {
        const next = await request("POST", "/preview", { silenceMs: SILENCE_MS, signal: leaving.signal });
        best = Math.max(best, next.sharpness);
        setView({ ...next, focus: next.sharpness / best });
        await pause(BETWEEN_FRAMES_MS);
      }
    };
    watch()
      .catch((error) => leaving.signal.aborted || error.status === BUSY || say(error.message))
      .then(() => leaving.signal.aborted || stop());
    return () => {
      leaving.abort();
      stop();
    };
  }, []);
  if (!view) return html`<div class="stage"><p>Metering…</p></div>`;
  const light = view.clipped > MOST_CLIPPED ? "too bright" : view.brightness < LEAST_BRIGHTNESS ? "too dark" : "good";
  return html`<div class="stage">
    <img alt="What the camera sees" src=${view.picture} />
    <span class="pill">Focus ${percent(view.focus)} of best · Exposure ${light}</span>
  </div>`;
}
