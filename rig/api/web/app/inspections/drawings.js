// An inspection's defects on its elements' drawings.

import { html } from "../../vendor/preact-htm.js";
import { Drawing, liesOn, ZoomableDrawing } from "../places/drawing.js";
import { elementPath } from "../places/form.js";
import { Notice } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { dotted, gradeName } from "../shared/words.js";
import { Back, NoInspection } from "./frame.js";
import { useInspection } from "./loading.js";

export function Drawings({ inspection: { structure, structure_id, elements, defects }, mayChange, linkTo }) {
  const named = elements.filter(({ id }) => id);
  if (!named.length) return html`<p>None of its scans has an element yet.</p>`;
  return named.map(({ id, name, drawings, scans }) => {
    const unplaced = defects.filter((defect) => defect.element_id === id && !defect.on_drawing);
    const toPin = ({ name, shown_best }) =>
      html`<a class="button" href=${link(`/scans/${shown_best.scan}/pin`)}>Pin ${name}</a>`;
    return html`<section key=${id} class="card" aria-label=${name}>
      <h2>${name}</h2>
      ${!drawings.length && html`<p class="faint">It has no drawing.</p>`}
      ${drawings.map(
        (drawing) => html`<${Drawing} key=${drawing.id} drawing=${drawing} defects=${defects} />
          <a class="button" href=${linkTo(`/drawings/${drawing.id}`)}>Enlarge ${drawing.title}</a>`,
      )}
      ${drawings.length > 0 && unplaced.length > 0 && html`<p class="problem">On no drawing: ${unplaced.map((each) => each.name).join(", ")}.</p>`}
      ${
        mayChange &&
        html`<div class="row">
          ${drawings.length > 0 && unplaced.map(toPin)}
          <a class="button" href=${link(elementPath(structure_id, id))}>Measures and drawings</a>
          ${scans.length > 0 && html`<a class="button" href=${link("/map", { structure, element: name })}>Map</a>`}
        </div>`
      }
    </section>`;
  });
}

export function DrawingScreen({ id, drawingId, query }) {
  const { inspection, error, linkTo } = useInspection(id, { revision: query.revision });
  if (!inspection) return html`<${NoInspection} error=${error} />`;
  const back = html`<${Back} inspection=${inspection} revision=${query.revision} href=${linkTo("", { part: "drawings" })} />`;
  const drawing = inspection.elements.flatMap(({ drawings }) => drawings).find((each) => each.id === drawingId);
  if (!drawing) return html`<${Notice} heading="There is no such drawing">${back}<//>`;
  const defects = inspection.defects.filter(liesOn(drawing));
  return html`<div class="split">
    <div class="column"><${ZoomableDrawing} drawing=${drawing} defects=${defects} caption="Pinch to zoom" /></div>
    <div class="column side">
      ${back}
      <h1>${drawing.title}</h1>
      ${!defects.length && html`<p>No defect is pinned on it.</p>`}
      ${defects.map(
        ({ name, kind, grade, state }) =>
          html`<a class="button long" href=${linkTo(`/defects/${name}`)}>${dotted(`${name} ${kind}`, gradeName(grade), state)}</a>`,
      )}
    </div>
  </div>`;
}
