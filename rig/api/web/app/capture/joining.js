// The inspection that the next scan joins.

import { html, useRef } from "../../vendor/preact-htm.js";
import { LONG_WORK_MS, useLoaded } from "../shared/loading.js";
import { link } from "../shared/route.js";

// With its register. That is long work for the rig, so it is not asked for during a scan, and no press waits for it.
export function useJoined({ inspection, running, revision }) {
  const atRest = useRef(revision);
  if (!running.length) atRest.current = revision;
  const options = { version: atRest.current, silenceMs: LONG_WORK_MS, isAside: true };
  return useLoaded(inspection && `/inspections/${inspection.id}`, options).value;
}

export function Joining({ inspection }) {
  if (!inspection) return html`<a class="button long" href=${link("/inspections")}>No inspection is open here</a>`;
  return html`<a class="button long" href=${link(`/inspections/${inspection.id}`)}>
    <span>Scans join: ${inspection.structure} · <span class="date">${inspection.date}</span></span>
  </a>`;
}
