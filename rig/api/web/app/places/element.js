// One element's measures, which its quantities rest on, and its drawings.

import { html, useState } from "../../vendor/preact-htm.js";
import { useInspection } from "../inspections/loading.js";
import { send, sendPicture } from "../shared/actions.js";
import { SaveRow, Unsaved, useDraft } from "../shared/drafts.js";
import { Amount, AskFirst, Choice, Figure, Form, NOT_BLANK, PictureFile, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { Figures, Notice } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { useMay } from "../shared/state.js";
import { amount, bulkUnit, useUnits } from "../shared/units.js";
import { dotted } from "../shared/words.js";
import { Drawing, liesOn } from "./drawing.js";
import { elementPath } from "./form.js";

const COUNTED_BY = { m2: "Area", m: "Length", each: "Number" };
const MM_PER_M = 1000;
const inMm = (metres) => metres && metres * MM_PER_M;

export function ElementScreen({ structureId, id }) {
  const { value: structures, error } = useLoaded("/structures");
  const { value: inspections } = useLoaded("/inspections");
  const latest = inspections?.find((each) => each.structure_id === structureId);
  const { inspection } = useInspection(latest?.id, { isAside: true });
  const mayOperate = useMay("operate");
  if (!structures) return html`<${Waiting} error=${error} />`;
  const structure = structures.find((each) => each.id === structureId);
  const element = structure?.elements.find((each) => each.id === id);
  if (!element) {
    return html`<${Notice} heading="There is no such element"><a class="button" href=${link("/structures")}>All structures</a><//>`;
  }
  const path = elementPath(structureId, id);
  const defects = inspection?.defects ?? [];
  return html`<div class="column narrow">
    <h1>${dotted(structure.name, element.name)}</h1>
    <section class="card" aria-label="Measures">
      <h2>Measures</h2>
      <${mayOperate ? MeasuresForm : Measures} path=${path} measures=${element.measures} />
    </section>
    ${element.drawings.map(
      (drawing) => html`<section key=${drawing.id} class="card" aria-label=${drawing.title}>
        <h2>${drawing.title}</h2>
        <${Drawing} drawing=${drawing} defects=${defects} />
        ${defects.some(liesOn(drawing)) && html`<p class="faint">With the defects of the inspection of ${inspection.date}.</p>`}
        ${mayOperate && html`<${ChangeDrawing} path="${path}/drawings/${drawing.id}" drawing=${drawing} />`}
      </section>`,
    )}
    ${mayOperate && html`<${AddDrawing} path="${path}/drawings" />`}
  </div>`;
}

function Measures({ measures: { number, unit, quantity, area_m2 } }) {
  const units = useUnits();
  const total = amount(quantity, unit, units) ?? "Not given";
  return html`<${Figures} of=${{ "Element number": number, "Total quantity": total, Surface: amount(area_m2, "m2", units) }} />`;
}

function MeasuresForm({ path, measures }) {
  const units = useUnits();
  const draft = useDraft(`${path}/measures`, { ...measures, number: measures.number ?? "" });
  const { unit, quantity } = draft.values;
  const save = (changes) =>
    send("PATCH", path, { body: { measures: { ...changes, ...(changes.number === "" && { number: null }) } } });
  // The figure in the field stays as it was typed, in feet too.
  const countBy = (chosen) =>
    draft.set({
      unit: chosen,
      quantity: quantity && (quantity / bulkUnit(unit, units).per) * bulkUnit(chosen, units).per,
    });
  return html`<${Form} onSubmit=${() => draft.save(save)}>
    <div class="row">
      <${Text} label="Element number" ...${draft.field("number")} />
      <${Choice} label="Counted by" options=${Object.entries(COUNTED_BY)} value=${unit} onChange=${countBy} />
      <${Amount} label="Total" unit=${unit} ...${draft.field("quantity")} />
      ${unit !== "m2" && html`<${Amount} label="Surface" unit="m2" ...${draft.field("area_m2")} />`}
    </div>
    <${SaveRow} draft=${draft} />
  <//>`;
}

function AddDrawing({ path }) {
  const [file, setFile] = useState(null);
  const draft = useDraft(path, { title: "", width_m: null, page: null });
  const isPdf = file?.type === "application/pdf";
  const add = async ({ target: form }) => {
    const { title, width_m, page } = draft.values;
    const fields = { file, title: title.trim(), width_mm: inMm(width_m), page: isPdf && page };
    if (!(await draft.save(() => sendPicture("POST", path, fields)))) return;
    form.querySelector("[type=file]").value = "";
    setFile(null);
  };
  return html`<${Form} class="card" aria-label="Add a drawing" onSubmit=${add}>
    <h2>Add a drawing or a context photo</h2>
    <${PictureFile} label="A PNG, a JPEG or a PDF" onChange=${setFile} />
    <div class="row">
      <${Text} label="Title" ...${draft.field("title")} />
      <${Amount} label="Real width" unit="m" ...${draft.field("width_m")} />
      ${isPdf && html`<${Figure} label="Page" least=${1} step="1" placeholder="1" ...${draft.field("page")} />`}
    </div>
    <p class="faint">The real width is how much of the structure the whole picture spans. With it, defects are drawn to scale.</p>
    <button class="primary" disabled=${draft.busy}>${draft.busy ? "Uploading…" : "Upload"}</button>
  <//>`;
}

function ChangeDrawing({ path, drawing: { title, width_mm } }) {
  const draft = useDraft(path, { title, width_m: width_mm && width_mm / MM_PER_M });
  const save = ({ title, width_m }) => send("PATCH", path, { body: { title, width_mm: inMm(width_m) } });
  return html`<details>
    <summary>Change or remove ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <div class="column">
      <${Form} onSubmit=${() => draft.save(save)}>
        <div class="row">
          <${Text} label="Title" required pattern=${NOT_BLANK} ...${draft.field("title")} />
          <${Amount} label="Real width" unit="m" ...${draft.field("width_m")} />
        </div>
        <${SaveRow} draft=${draft} />
      <//>
      <${AskFirst} question="Remove ${title}, and lose its pins? Issued reports keep it." yes="Remove"
        work=${() => send("DELETE", path)}>Remove the drawing<//>
    </div>
  </details>`;
}
