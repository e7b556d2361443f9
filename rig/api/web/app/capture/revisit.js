// Finding last visit's defects again.

import { html, useState } from "../../vendor/preact-htm.js";
import { DefectItem, PAGE } from "../inspections/register.js";
import { Drawing } from "../places/drawing.js";
import { send } from "../shared/actions.js";
import { ActionButton } from "../shared/fields.js";
import { Picture } from "../shared/pictures.js";
import { useMay } from "../shared/state.js";
import { useUnits } from "../shared/units.js";
import { dotted } from "../shared/words.js";

// Those of the element that the rig stands on. Until one is named, those of the whole structure.
export const toFind = (inspection, { place }) =>
  (inspection?.absent ?? []).filter(
    ({ state, element }) => state === "not looked at" && (!place.element || element === place.element),
  );

export function ToFind({ inspection, here, sought, seek }) {
  const [isOpen, setOpen] = useState(false); // Pictures are fetched only for a list that is open.
  const [most, setMost] = useState(PAGE);
  const defects = toFind(inspection, here);
  if (!defects.length) return null;
  const row = (defect) => html`<li key=${defect.name} class="list">
    <button class="item" aria-expanded=${defect === sought} onClick=${() => seek(defect === sought ? null : defect.name)}>
      <${DefectItem} defect=${defect} isBrief />
    </button>
    ${defect === sought && html`<${Whereabouts} defect=${defect} inspection=${inspection} place=${here.place} />`}
  </li>`;
  return html`<details class="card" open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>Not looked at yet: ${defects.length}</summary>
    ${
      isOpen &&
      html`<ul class="list">
        ${defects.slice(0, most).map(row)}
        ${defects.length > most && html`<li class="list"><button onClick=${() => setMost(most + PAGE)}>Show more</button></li>`}
      </ul>`
    }
  </details>`;
}

function Whereabouts({ defect, inspection, place }) {
  const drawing = inspection.elements
    .flatMap(({ drawings }) => drawings)
    .find(({ id }) => id === defect.on_drawing?.drawing);
  const its = { element: defect.element, spot: defect.spots[0] ?? null };
  const mayGo = useMay("operate") && (its.element !== place.element || its.spot !== place.spot);
  return html`
    ${drawing && html`<${Drawing} drawing=${drawing} defects=${[defect]} />`}
    ${mayGo && html`<${ActionButton} work=${() => send("PATCH", "/here", { body: { place: its } })}>Make it the next place<//>`}`;
}

export function LastVisit({ defect: { name, shown_best, since } }) {
  return html`<div class="stage">
    <${Picture} alt="${name} at the last visit" path="/scans/${shown_best.scan}/files/preview.jpg" query=${{ units: useUnits() }} />
    <span class="pill">${dotted(`${name}, marked ${shown_best.entry}`, since.date)}</span>
  </div>`;
}
