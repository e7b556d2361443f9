// Where a scan is, or where the rig stands, and how that element is graded. The whole form is one save.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { SaveRow, Unsaved, useDraft } from "../shared/drafts.js";
import { Form, Text } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { link } from "../shared/route.js";
import { useMay } from "../shared/state.js";
import { count, placeName } from "../shared/words.js";
import { GradingFields, gradingFields, gradingPatch, useStandards } from "./grading.js";

const OF_ELEMENT = ["structure", "element"];

// As the rig matches names, so that the form can show the grading that a save will bring.
const nameKey = (name) => (name ?? "").normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
export const named = (records, name) => records?.find((record) => nameKey(record.name) === nameKey(name));
export const elementPath = (structureId, elementId) => `/structures/${structureId}/elements/${elementId}`;
export const scannedNames = (records) => (records ?? []).filter(({ scans }) => scans).map(({ name }) => name);

// `path` is what takes the PATCH, and the second argument is what it holds now.
export function usePlaceDraft(path, { place, grading }) {
  const { value: structures } = useLoaded("/structures");
  const standards = useStandards();
  const names = { structure: place.structure ?? "", element: place.element ?? "", spot: place.spot ?? "" };
  const recordsOf = (typed) => {
    const structure = named(structures, typed.structure);
    return { structure, element: named(structure?.elements, typed.element) };
  };
  const draft = useDraft(path, (edits) => {
    const isMoved = OF_ELEMENT.some((key) => key in edits && edits[key] !== names[key]);
    const known = isMoved ? recordsOf({ ...names, ...edits }).element : null;
    return { ...names, ...gradingFields(known?.grading ?? grading) };
  });

  const moved = Object.entries(draft.changes).filter(([key]) => key in names);
  const body = { ...(moved.length && { place: Object.fromEntries(moved) }), ...gradingPatch(draft, standards) };
  const submit = () => draft.save(() => send("PATCH", path, { body }));
  return { ...draft, ...recordsOf(draft.values), structures, standards, regrades: "grading" in body, submit };
}

export function PlaceForm({ label, draft, isFrozen, children }) {
  const { structures, structure, element, standards, values } = draft;
  const heading = `${label}: ${placeName(values) || "not set"}`;
  // A grading is meant for the element that is shown, wherever another tablet moves the rig or the scan meanwhile.
  const gradingField = (key) => ({
    value: values[key],
    onChange(value) {
      draft.set({ [key]: value });
      draft.pin(...OF_ELEMENT);
    },
  });
  if (!useMay("operate") || isFrozen) return html`<p class="card"><strong>${heading}</strong></p>`;
  return html`<details class="card">
    <summary>${heading} ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <${Form} aria-label="Place" onSubmit=${() => draft.isDirty && draft.submit()}>
      <${Text} label="Structure" suggestions=${scannedNames(structures)} ...${draft.field("structure")} />
      <div class="row">
        <${Text} label="Element" suggestions=${scannedNames(structure?.elements)} ...${draft.field("element")} />
        <${Text} label="Spot" ...${draft.field("spot")} />
      </div>
      <${GradingFields} values=${values} field=${gradingField} standards=${standards} />
      <${Consequences} ...${draft} />
      <${SaveRow} draft=${draft} />
      ${element && html`<a class="button" href=${link(elementPath(structure.id, element.id))}>Measures and drawings</a>`}
      ${children}
    <//>
  </details>`;
}

function Consequences({ structures, structure, element, values, regrades }) {
  if (regrades && element?.scans) {
    return html`<p class="problem">This sets the grading of ${element.name}, which has ${count(element.scans, "scan")}.</p>`;
  }
  if (structures && !element && values.structure.trim() && values.element.trim()) {
    return html`<p class="faint">This is a new element. Check its standard and type.</p>`;
  }
  if (!element?.graded_otherwise) return null;
  return html`<a class="button" href=${link(`/structures/${structure.id}`)}>Its scans differ in grading</a>`;
}
