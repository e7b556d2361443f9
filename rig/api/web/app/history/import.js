// Taking in pictures from another camera, and evidence from another rig.

import { html, useState } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { Form, Size } from "../shared/fields.js";
import { goTo, route } from "../shared/route.js";
import { count } from "../shared/words.js";

const FATES = {
  imported: "New",
  merged: "Brought up to date",
  repaired: "Repaired",
  unchanged: "Here already",
  regraded: "Graded anew, as its element is here",
};
const isZip = (file) => file.name.toLowerCase().endsWith(".zip");

function formOf(name, files) {
  const form = new FormData();
  for (const file of files) form.append(name, file);
  return form;
}

export function Import() {
  const [files, setFiles] = useState([]);
  const [report, setReport] = useState(null);
  const draft = useDraft("import", { mm_per_px: null });
  const [zips, pictures] = [files.filter(isZip), files.filter((file) => !isZip(file))];

  const take = async ({ mm_per_px }) => {
    setReport(null);
    if (zips.length) setReport(await send("POST", "/evidence", { body: formOf("file", zips) }));
    if (!pictures.length) return;
    const body = formOf("files", pictures);
    if (mm_per_px) body.append("mm_per_px", mm_per_px);
    const scan = await send("POST", "/scans/import", { body });
    if (!zips.length && route.get().path === "/scans") goTo(`/scans/${scan.id}`);
  };
  return html`<details class="card grow">
    <summary>Import</summary>
    <${Form} onSubmit=${() => draft.save(take)}>
      <div class="row">
        <label>A photo, a stack, five frames, or evidence ZIPs
          <input type="file" multiple required onChange=${(event) => setFiles([...event.target.files])} />
        </label>
        ${pictures.length > 0 && html`<${Size} label="Size of a pixel, if known" ...${draft.field("mm_per_px")} />`}
        <button class="primary" disabled=${draft.busy}>${draft.busy ? "Importing…" : "Import"}</button>
      </div>
      ${report && html`<${Report} report=${report} />`}
    <//>
  </details>`;
}

function Report({ report }) {
  const fates = Object.entries(FATES).filter(([fate]) => report[fate].length);
  return html`<div class="list" role="status">
    ${fates.map(([fate, words]) => html`<p>${words}: ${count(report[fate].length, "scan")}.</p>`)}
    ${report.skipped.map(({ name, reason }) => html`<p class="problem">Not imported: ${name}. ${reason}</p>`)}
  </div>`;
}
