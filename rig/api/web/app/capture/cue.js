// What the person who holds the rig must do now.

import { html, useEffect } from "../../vendor/preact-htm.js";

const BUZZ_MS = 200;

// Null when the rig is known to be at rest. Only then may a verdict be shown.
export function cueFor({ link, running, last_scan }, press) {
  const exposing = running.find((scan) => scan.hold_still);
  const analysing = running.find((scan) => scan.id === last_scan);
  if (link !== "live") return { kind: "unknown", mayBeExposing: Boolean(exposing || press.key) };
  if (exposing || press.key) return { kind: "still", scan: exposing };
  if (press.refusal && press.lastScan === last_scan) return { kind: "refused", words: press.refusal };
  return analysing ? { kind: "free", scan: analysing } : null;
}

export function Cue({ kind, scan, words, mayBeExposing }) {
  useEffect(() => {
    if (kind === "free" && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
  }, [kind]);
  const [heading, detail] = {
    still: ["Hold still", html`<${Lamps} step=${scan?.step} />`],
    free: ["✓ You can move the rig", "Analysing…"],
    refused: ["✕ Nothing was scanned", words],
    unknown: [
      "Waiting for the rig",
      mayBeExposing ? "It may be scanning. Keep it still." : "This tablet cannot tell what it is doing.",
    ],
  }[kind];
  return html`<div class="stage ${kind}"><div class="cue" role="status"><strong>${heading}</strong><div>${detail}</div></div></div>`;
}

function Lamps({ step }) {
  const isLit = (lamp) => [lamp, "A", "meter"].includes(step);
  return html`<div class="lamps" aria-hidden="true">
    ${[..."RDLU"].map((lamp) => html`<span class="lamp-${lamp} ${isLit(lamp) ? "on" : ""}">${lamp}</span>`)}
  </div>`;
}
