// A defect that the rig missed. Its points are part of the draft, so they outlive a reload too.

import { html } from "../../vendor/preact-htm.js";
import { useDraft } from "../shared/drafts.js";
import { Choice, Form } from "../shared/fields.js";
import { KIND_OPTIONS, MEASURED, Measurement, Note, Reviewer, sendReview } from "./review.js";

const BLANK = { points: null, kind: "crack", width_mm: null, depth_mm: null, note: "" };
const FEWEST_POINTS = { crack: 2, spall: 3 };
const HOW = {
  crack: "Tap along the crack, at least twice. The rig measures its width if it can, unless you give one.",
  spall: "Tap round the spall, at least three times. The rig measures its depth if it can, unless you give one.",
};

// A defect is being added while its `points` are not null.
export function useAddition(scan) {
  const draft = useDraft(`/scans/${scan.id}/reviews/new`, BLANK);
  const { points } = draft.values;
  const tap = (point) => draft.set({ points: [...points, point] });
  return { draft, drawing: points && { points, tap, caption: "Tap where the defect is" } };
}

export function AddDefect({ scan, draft }) {
  const { points, kind, note } = draft.values;
  const key = MEASURED[kind]?.key;
  const measurement = draft.values[key] ? { [key]: draft.values[key] } : {};
  const save = () => draft.save(() => sendReview(scan, { decision: "add", kind, points, note, ...measurement }));
  return html`<${Form} class="card" aria-label="Add a defect" onSubmit=${save}>
    <h1>Add a defect</h1>
    <p class="faint">${HOW[kind] ?? "Tap round it to give it an area, or once where it is."}</p>
    <div class="row">
      <${Choice} label="Kind" options=${KIND_OPTIONS} ...${draft.field("kind")} />
      <${Measurement} kind=${kind} draft=${draft} />
    </div>
    <div class="row"><${Note} draft=${draft} /><${Reviewer} /></div>
    <div class="row">
      <button class="primary grow" disabled=${draft.busy || points.length < (FEWEST_POINTS[kind] ?? 1)}>
        ${draft.busy ? "Saving…" : "Save"}
      </button>
      <button type="button" disabled=${draft.busy || !points.length} onClick=${() => draft.set({ points: points.slice(0, -1) })}>Undo tap</button>
      <button type="button" class="grow" disabled=${draft.busy} onClick=${draft.discard}>Cancel</button>
    </div>
  <//>`;
}
