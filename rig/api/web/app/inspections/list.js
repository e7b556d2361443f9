// All inspections, and starting one.

import { html } from "../../vendor/preact-htm.js";
import { scannedNames } from "../places/form.js";
import { reviewer } from "../scan/review.js";
import { send } from "../shared/actions.js";
import { Unsaved, useDraft } from "../shared/drafts.js";
import { Form, NOT_BLANK, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { goTo, link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { count, dotted } from "../shared/words.js";
import { blankAsNull, ParticularsFields } from "./particulars.js";
import { inspectionName, statusName } from "./words.js";

export function InspectionsScreen({ query: { structure } }) {
  const { value: inspections, error } = useLoaded("/inspections", { query: { structure } });
  const mayOperate = useMay("operate");
  if (!inspections) return html`<${Waiting} error=${error} />`;
  return html`<div class="column narrow">
    <h1>${structure ? `Inspections of ${structure}` : "Inspections"}</h1>
    ${mayOperate && html`<${Start} structure=${structure} />`}
    ${!inspections.length && html`<p>There are none yet. A lone scan needs none.</p>`}
    ${inspections.map(
      (each) => html`<a key=${each.id} class="card" href=${link(`/inspections/${each.id}`)}>
        <div class="spread"><h2>${inspectionName(each)}</h2><strong>${statusName(each)}</strong></div>
        <span class="faint">${dotted(count(each.scan_count, "scan"), each.inspector, each.client, each.job_number)}</span>
      </a>`,
    )}
  </div>`;
}

function today() {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate())).toISOString().slice(0, 10);
}

function Start({ structure }) {
  const { here } = useRig();
  const { value: structures } = useLoaded("/structures");
  const draft = useDraft("/inspections", {
    ...{ structure: structure ?? here.place.structure ?? "", inspector: reviewer.get(), date: today() },
    ...{ client: "", job_number: "", weather: "" },
  });
  const start = () => send("POST", "/inspections", { body: blankAsNull(draft.values) });
  return html`<details class="card">
    <summary>Start an inspection ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <${Form} aria-label="New inspection" onSubmit=${async () => (await draft.save(start)) && goTo("/")}>
      <${Text} label="Structure" required pattern=${NOT_BLANK} suggestions=${scannedNames(structures)} ...${draft.field("structure")} />
      <${ParticularsFields} draft=${draft} />
      <div class="row">
        <button class="primary grow" disabled=${draft.busy}>${draft.busy ? "Starting…" : "Start"}</button>
        ${draft.isDirty && html`<button type="button" class="grow" disabled=${draft.busy} onClick=${draft.discard}>Discard</button>`}
      </div>
      <p class="faint">Scans of the structure then join it, until it is closed or issued.</p>
    <//>
  </details>`;
}
