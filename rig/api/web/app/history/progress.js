// What has become of each photo or stack of an import.

import { html } from "../../vendor/preact-htm.js";
import { link } from "../shared/route.js";
import { useStore } from "../shared/store.js";
import { dotted, gradeName, OUTCOMES, outcome, scanName } from "../shared/words.js";
import { batch, isUnsent, sendTheRest, stopSending } from "./batch.js";

const isRunning = (row) => row.scan?.status === "running";
const isFailure = (row) => Boolean(row.reason) || (row.scan && !isRunning(row) && !row.scan.standing_verdict);

export function Progress() {
  const { rows, isSending, stoppedBy } = useStore(batch);
  if (!rows.length) return null;
  const number = (is) => rows.filter(is).length;
  const [unsent, running] = [number(isUnsent), number(isRunning)];
  const counts = {
    new: number((row) => row.fate === "imported"),
    "here already": number((row) => row.fate === "known"),
    "not imported": number((row) => row.fate && !["imported", "known"].includes(row.fate)),
    "to send": unsent,
    "to analyse": running,
  };
  const summary = Object.entries(counts).map(([words, many]) => many && `${many} ${words}`);
  // What needs a person comes first, since there may be hundreds.
  const ordered = [...rows.filter(isFailure), ...rows.filter((row) => !isFailure(row))];
  return html`<section class="card" aria-label="Imported files">
    <div class="row">
      <strong class="grow" role="status">${dotted(...summary)}</strong>
      ${isSending && html`<button onClick=${stopSending}>Stop</button>`}
      ${!isSending && unsent > 0 && html`<button class="primary" onClick=${sendTheRest}>Send the rest</button>`}
      ${!isSending && html`<button onClick=${() => batch.set({ rows: [], isSending: false })}>Close</button>`}
    </div>
    ${unsent + running > 0 && html`<progress aria-label="Progress" max=${2 * rows.length} value=${2 * (rows.length - unsent) - running} />`}
    ${isSending && html`<p class="faint">Keep this page open until all are sent. The rig analyses them by itself.</p>`}
    ${stoppedBy && html`<p class="problem" role="alert">${stoppedBy}</p>`}
    <div class="list imported" tabindex="0" role="group" aria-label="Each file">
      ${ordered.map((row) => html`<${Row} key=${row.files[0]} ...${row} />`)}
    </div>
  </section>`;
}

function Row({ input, fate, reason, scan }) {
  if (!fate) return html`<p class="faint">${input}: not sent yet</p>`;
  if (!scan) return html`<p class="problem">${reason.startsWith(input) ? reason : `${input}: ${reason}`}</p>`;
  const name = fate === "imported" ? scanName(scan.id) : `Here already, as ${scanName(scan.id)}`;
  const result = reason ?? dotted(OUTCOMES[outcome(scan)], gradeName(scan.grade), scan.error);
  return html`<a class="button long" href=${link(`/scans/${scan.id}`)}>${input}: ${dotted(name, result)}</a>`;
}
