// The register: each physical defect once, in the rig's order of urgency.

import { html } from "../../vendor/preact-htm.js";
import { NEWS } from "../scan/changes.js";
import { Unsaved, useDraftNames } from "../shared/drafts.js";
import { Choice } from "../shared/fields.js";
import { Picture } from "../shared/pictures.js";
import { replaceRoute } from "../shared/route.js";
import { mainSize } from "../shared/sizes.js";
import { size, useUnits } from "../shared/units.js";
import { capital, dotted, gradeName } from "../shared/words.js";
import { defectPlace, STATES, stateInWords } from "./words.js";

export const PAGE = 24;

export function Register({ inspection, path, linkTo, query }) {
  const { defects, absent, elements } = inspection;
  const drafts = useDraftNames();
  const filter = (changes) => replaceRoute(path, { ...query, pages: null, ...changes });
  const isWanted = (defect) => ["element", "state"].every((key) => !query[key] || defect[key] === query[key]);
  const pages = Number(query.pages) || 1;
  const all = [...defects, ...absent];
  const wanted = all.filter(isWanted);
  const shown = wanted.slice(0, pages * PAGE);
  const states = STATES.map((state) => [state, all.filter((defect) => defect.state === state).length]);

  const list = (heading, ofKind) => {
    const rows = shown.filter((defect) => ofKind.includes(defect));
    if (!rows.length) return null;
    return html`<h2>${heading}</h2>
      <ul class="list" aria-label=${heading}>
        ${rows.map(
          (defect) => html`<li key=${defect.name}>
            <a class="button item" href=${linkTo(`/defects/${defect.name}`)}>
              <${DefectItem} defect=${defect} isUnsaved=${drafts.includes(`${path}/defects/${defect.name}/reviews`)} />
            </a>
          </li>`,
        )}
      </ul>`;
  };
  return html`
    <div class="row">
      <${Choice} label="Element" none="All" value=${query.element} options=${elements.map(({ name }) => name).filter(Boolean)}
        onChange=${(element) => filter({ element })} />
      <${Choice} label="State" none="All" value=${query.state} onChange=${(state) => filter({ state })}
        options=${states.filter(([, number]) => number).map(([state, number]) => [state, `${capital(state)}: ${number}`])} />
    </div>
    ${!wanted.length && html`<p>${all.length ? "No defect matches." : "No defect has been seen in its scans."}</p>`}
    ${list("Defects, the most urgent first", defects)}
    ${list("Not found, or not looked at", absent)}
    ${wanted.length > shown.length && html`<button onClick=${() => filter({ pages: pages + 1 })}>Show more</button>`}`;
}

// The inside of an `item`.
export function DefectItem({ defect, isBrief, isUnsaved }) {
  const units = useUnits();
  const { name, kind, grade, state, length_mm, shown_best, overrides } = defect;
  const sizes = dotted(mainSize(defect, units), length_mm && `${size(length_mm, units, 0)} long`);
  return html`
    <span class="thumb"><${Picture} alt="" path="/scans/${shown_best.scan}/files/thumbnail.jpg" /></span>
    <span>
      <strong class="spread"><span>${name} ${kind} ${isUnsaved && html`<${Unsaved} />`}</span><span>${gradeName(grade)}</span></strong>
      <span>${defectPlace(defect)}</span>
      ${
        !isBrief &&
        html`<span>${dotted(sizes, overrides.length && "a person's word stands")}</span>
          <span class=${NEWS.includes(state) ? state : "faint"}>${stateInWords(defect, units)}</span>`
      }
    </span>`;
}
