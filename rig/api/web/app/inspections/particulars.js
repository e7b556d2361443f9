// What people write about an inspection, and the client's logo.

import { html, useState } from "../../vendor/preact-htm.js";
import { send, sendPicture, useAction } from "../shared/actions.js";
import { SaveRow, useDraft } from "../shared/drafts.js";
import { ActionButton, Form, PictureFile, Prose, Text } from "../shared/fields.js";
import { Figures } from "../shared/parts.js";
import { Picture } from "../shared/pictures.js";

const PARTICULARS = { inspector: "Inspector", client: "Client", job_number: "Job number", weather: "Weather" };
const LONGEST_SUMMARY = 20_000;

export const blankAsNull = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([key, text]) => [key, text.trim() || null]));

export function ParticularsFields({ draft }) {
  return html`<div class="row roomy">
    ${Object.entries(PARTICULARS).map(([key, label]) => html`<${Text} label=${label} ...${draft.field(key)} />`)}
    <${Text} label="Date" type="date" required ...${draft.field("date")} />
  </div>`;
}

export function Particulars({ inspection, path, mayChange }) {
  const { summary, logo } = inspection;
  const figures = Object.fromEntries(Object.entries(PARTICULARS).map(([key, label]) => [label, inspection[key]]));
  return html`<section class="card" aria-label="Particulars">
    <h2>Particulars</h2>
    ${
      mayChange
        ? html`<${ParticularsForm} inspection=${inspection} path=${path} />`
        : html`<${Figures} of=${figures} /><p class="prose">${summary ?? "There is no summary."}</p>`
    }
    ${
      logo &&
      html`<div class="line">
        <div class="logo"><${Picture} alt="The client's logo" path="/attachments/${logo}" /></div>
        ${mayChange && html`<${ActionButton} work=${() => send("DELETE", `${path}/logo`)}>Remove the logo<//>`}
      </div>`
    }
    ${mayChange && !logo && html`<${AddLogo} path="${path}/logo" />`}
  </section>`;
}

function ParticularsForm({ inspection, path }) {
  const keys = [...Object.keys(PARTICULARS), "date", "summary"];
  const draft = useDraft(path, Object.fromEntries(keys.map((key) => [key, inspection[key] ?? ""])));
  return html`<${Form} onSubmit=${() => draft.save((changes) => send("PATCH", path, { body: blankAsNull(changes) }))}>
    <${ParticularsFields} draft=${draft} />
    <${Prose} label="The engineer's summary" maxlength=${LONGEST_SUMMARY} ...${draft.field("summary")} />
    <${SaveRow} draft=${draft} />
  <//>`;
}

function AddLogo({ path }) {
  const [file, setFile] = useState(null);
  const [busy, run] = useAction();
  return html`<${Form} class="row" onSubmit=${() => run(() => sendPicture("PUT", path, { file }))}>
    <${PictureFile} label="The client's logo" onChange=${setFile} />
    <button disabled=${busy}>${busy ? "Uploading…" : "Upload"}</button>
  <//>`;
}
