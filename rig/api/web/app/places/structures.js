// Structures and their elements: names, gradings, maps and exports.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { SaveRow, Unsaved, useDraft } from "../shared/drafts.js";
import { Exports } from "../shared/exports.js";
import { ActionButton, Form, NOT_BLANK, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { Notice } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { useMay } from "../shared/state.js";
import { count, dotted } from "../shared/words.js";
import { elementPath } from "./form.js";
import { GradingFields, gradingFields, gradingPatch, useStandards } from "./grading.js";

// A mistyped name leaves a record behind that has no scans, and of which nothing has been said.
const isMeant = ({ scans, elements, drawings, measures }) =>
  scans || drawings?.length || measures?.quantity || elements?.some(isMeant);
const meant = (records) => records.filter(isMeant);

export function StructuresScreen() {
  const { value: structures, error } = useLoaded("/structures");
  if (!structures) return html`<${Waiting} error=${error} />`;
  return html`<div class="column narrow">
    <h1>Structures</h1>
    ${!meant(structures).length && html`<p>There are none yet. Name one in a scan's place.</p>`}
    ${meant(structures).map(
      ({ id, name, elements, scans }) => html`<a key=${id} class="card" href=${link(`/structures/${id}`)}>
        <h2>${name}</h2>
        <span class="faint">${dotted(count(meant(elements).length, "element"), count(scans, "scan"))}</span>
      </a>`,
    )}
  </div>`;
}

export function StructureScreen({ id }) {
  const { value: structures, error } = useLoaded("/structures");
  const standards = useStandards();
  const mayOperate = useMay("operate");
  if (!structures) return html`<${Waiting} error=${error} />`;
  const structure = structures.find((each) => each.id === id);
  if (!structure) {
    return html`<${Notice} heading="There is no such structure"><a class="button" href=${link("/structures")}>All structures</a><//>`;
  }
  return html`<div class="column narrow">
    <section class="card">
      <h1>${structure.name}</h1>
      <div class="row">
        <a class="button" href=${link("/scans", { structure: structure.name })}>${count(structure.scans, "scan")}</a>
        <a class="button" href=${link("/inspections", { structure: structure.name })}>Its inspections</a>
        <${Exports} of=${{ structure: structure.name }} />
      </div>
      ${mayOperate && html`<${Rename} structure=${structure} />`}
    </section>
    ${meant(structure.elements).map(
      (element) =>
        html`<${Element} key=${element.id} structure=${structure} element=${element} standards=${standards} />`,
    )}
  </div>`;
}

function Rename({ structure }) {
  const path = `/structures/${structure.id}`;
  const draft = useDraft(path, { name: structure.name });
  return html`<details>
    <summary>Rename ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <${Form} onSubmit=${() => draft.save((body) => send("PATCH", path, { body }))}>
      <${Text} label="Structure's name" required pattern=${NOT_BLANK} ...${draft.field("name")} />
      <${SaveRow} draft=${draft} />
    <//>
  </details>`;
}

function Element({ structure, element, standards }) {
  const { name, grading, scans, graded_otherwise } = element;
  const path = elementPath(structure.id, element.id);
  const place = { structure: structure.name, element: name };
  const table = standards[grading.standard];
  const mayOperate = useMay("operate");
  const draft = useDraft(path, { name, ...gradingFields(grading) });
  const save = (changes) => send("PATCH", path, { body: { name: changes.name, ...gradingPatch(draft, standards) } });
  const bringIntoLine = () => send("PATCH", path, { body: { grading: {} } });
  return html`<section class="card" aria-label=${name}>
    <h2>${name}</h2>
    <p class="faint">
      ${dotted(table?.name ?? grading.standard, grading.element ?? "type not known", table?.exposures.length && grading.exposure)}
    </p>
    ${graded_otherwise > 0 && html`<p class="problem">Graded in another way: ${count(graded_otherwise, "older scan")}.</p>`}
    ${graded_otherwise > 0 && mayOperate && html`<${ActionButton} work=${bringIntoLine}>Grade them all this way<//>`}
    <div class="row">
      <a class="button" href=${link("/scans", place)}>${count(scans, "scan")}</a>
      <a class="button" href=${link("/map", place)}>Map</a>
      <a class="button" href=${link(path)}>Measures and drawings</a>
      <${Exports} of=${place} />
    </div>
    ${
      mayOperate &&
      html`<details>
        <summary>Rename or set the grading ${draft.isDirty && html`<${Unsaved} />`}</summary>
        <${Form} onSubmit=${() => draft.save(save)}>
          <${Text} label="Element's name" required pattern=${NOT_BLANK} ...${draft.field("name")} />
          <${GradingFields} values=${draft.values} field=${draft.field} standards=${standards} />
          <p class="faint">This holds for all of its scans.</p>
          <${SaveRow} draft=${draft} />
        <//>
      </details>`
    }
  </section>`;
}
