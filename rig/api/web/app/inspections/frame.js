// What an inspection's screens share: what stands in for it, and the way back to it.

import { html } from "../../vendor/preact-htm.js";
import { Waiting } from "../shared/loading.js";
import { Notice } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { dotted } from "../shared/words.js";
import { inspectionName } from "./words.js";

const NOT_FOUND = 404;

export function NoInspection({ error }) {
  if (error?.status !== NOT_FOUND) return html`<${Waiting} error=${error}>Drawing up the register…<//>`;
  return html`<${Notice} heading="There is no such inspection or revision">
    <p>It may have been deleted.</p>
    <a class="button" href=${link("/inspections")}>All inspections</a>
  <//>`;
}

// It names a `revision` that was asked for, whose figures may have been corrected since.
export function Back({ inspection, revision, href }) {
  return html`<a class="button long" href=${href}>← ${dotted(inspectionName(inspection), revision && `revision ${revision}`)}</a>`;
}
