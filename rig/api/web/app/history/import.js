// Taking in pictures from another camera, and evidence from another rig.

import { html, useState } from "../../vendor/preact-htm.js";
import { inspectionName } from "../inspections/words.js";
import { named, scannedNames } from "../places/form.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { Choice, Form, Size, Text } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { goTo, route } from "../shared/route.js";
import { useStore } from "../shared/store.js";
import { count, dotted } from "../shared/words.js";
import { batch, sendTheRest, startBatch } from "./batch.js";

const FATES = {
  imported: "New",
  merged: "Brought up to date",
  repaired: "Repaired",
  unchanged: "Here already",
  regraded: "Graded anew, as its element is here",
};
const isZip = (file) => file.name.toLowerCase().endsWith(".zip");
const ENCODINGS = [["linear", "Linear, from an industrial camera"]];
const NO_INSPECTION = "none";

// It starts from what History is filtered by.
export function Import({ structures, filters: { structure, element, inspection } }) {
  const [files, setFiles] = useState([]);
  const [report, setReport] = useState(null);
  const { isSending } = useStore(batch);
  const scale = { mm_per_px: null, distance_mm: null, encoding: null };
  const draft = useDraft("import", { structure, element, inspection, spot: null, ...scale });
  const [zips, pictures] = [files.filter(isZip), files.filter((file) => !isZip(file))];

  const take = async (form) => {
    setReport(null);
    if (zips.length) {
      const body = new FormData();
      for (const zip of zips) body.append("file", zip);
      setReport(await send("POST", "/evidence", { body }));
    }
    if (!pictures.length) return;
    await startBatch(pictures, fieldsOf(draft.values));
    form.closest("details").open = zips.length > 0; // The progress takes its place.
    form.querySelector("[type=file]").value = "";
    setFiles([]);
    sendTheRest().then(() => zips.length || showIfAlone());
  };
  const isBusy = draft.busy || isSending;
  return html`<details class="card grow">
    <summary>Import</summary>
    <${Form} aria-label="Import" onSubmit=${({ target }) => draft.save(() => take(target))}>
      <label>Photos, stacks, or evidence ZIPs
        <input type="file" multiple required onChange=${(event) => setFiles([...event.target.files])} />
      </label>
      ${pictures.length > 0 && html`<${Particulars} draft=${draft} structures=${structures} />`}
      <button class="primary" disabled=${isBusy}>${isBusy ? "Importing…" : "Import"}</button>
      ${report && html`<${Report} report=${report} />`}
    <//>
  </details>`;
}

function Particulars({ draft: { values, field, set }, structures }) {
  const structure = named(structures, values.structure);
  const { value: inspections } = useLoaded("/inspections", { query: { structure: structure?.name } });
  const offered = values.structure && !structure ? [] : (inspections ?? []).filter(({ status }) => status !== "issued");
  const options = offered.map((each) => [each.id, dotted(each.structure, inspectionName(each), each.job_number)]);
  return html`<div class="row roomy">
      <${Text} label="Into structure" suggestions=${scannedNames(structures)} value=${values.structure}
        onChange=${(structure) => set({ structure, inspection: null })} />
      <${Text} label="Into element" suggestions=${scannedNames(structure?.elements)} ...${field("element")} />
      <${Text} label="Spot, if all show one" ...${field("spot")} />
    </div>
    <div class="row roomy">
      <${Choice} label="Into inspection" none="The open one, for photos of its time"
        options=${[[NO_INSPECTION, "None"], ...options]} ...${field("inspection")} />
      <${Choice} label="Light" none="As the files say" options=${ENCODINGS} ...${field("encoding")} />
    </div>
    <div class="row roomy">
      <${Size} label="Size of a pixel, if known" value=${values.mm_per_px} onChange=${(mm_per_px) => set({ mm_per_px, distance_mm: null })} />
      <${Size} label="Or the camera's distance" value=${values.distance_mm} onChange=${(distance_mm) => set({ distance_mm, mm_per_px: null })} />
    </div>
    <p class="faint">Our card in a photo gives the scale by itself. A scale can also be added afterwards.</p>`;
}

function fieldsOf({ structure, element, spot, inspection, ...rest }) {
  const joins = inspection ? { inspection: inspection === NO_INSPECTION ? null : inspection } : {};
  return { ...rest, request: JSON.stringify({ place: { structure, element, spot }, ...joins }) };
}

function showIfAlone() {
  const [only, ...others] = batch.get().rows;
  if (!others.length && only.fate === "imported" && route.get().path === "/scans") goTo(`/scans/${only.scan.id}`);
}

function Report({ report }) {
  const fates = Object.entries(FATES).filter(([fate]) => report[fate].length);
  return html`<div class="list" role="status">
    ${fates.map(([fate, words]) => html`<p>${words}: ${count(report[fate].length, "scan")}.</p>`)}
    ${report.skipped.map(({ name, reason }) => html`<p class="problem">Not imported: ${name}. ${reason}</p>`)}
  </div>`;
}
