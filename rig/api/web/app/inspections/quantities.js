// How much of each element is in each condition, and how much was not inspected.

import { html } from "../../vendor/preact-htm.js";
import { elementPath } from "../places/form.js";
import { Reviewer, reviewer } from "../scan/review.js";
import { send } from "../shared/actions.js";
import { SaveRow, Unsaved, useDraft } from "../shared/drafts.js";
import { Figure, Form, NOT_BLANK } from "../shared/fields.js";
import { Figures, Remarks } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { amount, size, useUnits } from "../shared/units.js";
import { dotted } from "../shared/words.js";
import { elementName } from "./words.js";

const WORST_COLOUR = 3;

// Rounding never makes none of a little, nor all of nearly all.
const share = (part) => (part < 1 ? `${Math.min(99.9, Number((100 * part).toPrecision(3)))}%` : "100%");

export function Quantities({ inspection, ...rest }) {
  if (!inspection.quantities.length) return html`<p>No element has been scanned, or given its measures.</p>`;
  return inspection.quantities.map(
    (quantities) =>
      html`<${OfElement} key=${quantities.element_id} quantities=${quantities} inspection=${inspection} ...${rest} />`,
  );
}

function OfElement({ quantities, inspection, path, mayChange }) {
  const units = useUnits();
  const { element, element_id, number, unit, total, share_inspected, seen_by_eye } = quantities;
  const figures = {
    Total: amount(total, unit, units) ?? "Not given",
    Inspected: share_inspected == null ? "Not known" : share(share_inspected),
    Scanned: amount(quantities.scanned_m2, "m2", units),
  };
  const byEye =
    seen_by_eye && `${seen_by_eye.by} inspected ${share(seen_by_eye.share)} of it, by eye where it was not scanned.`;
  return html`<section class="card" aria-label=${elementName(element)}>
    <h2>${dotted(elementName(element), number && `element ${number}`)}</h2>
    <${Figures} of=${figures} />
    <${Conditions} ...${quantities} />
    ${quantities.defects.length > 0 && html`<${ByCode} ...${quantities} /><${ForRepair} ...${quantities} />`}
    <${Remarks} of=${[byEye, ...quantities.remarks]} />
    ${
      mayChange &&
      element_id &&
      html`<${SeenByEye} path=${path} elementId=${element_id} word=${seen_by_eye} />
        <a class="button" href=${link(elementPath(inspection.structure_id, element_id))}>Measures and drawings</a>`
    }
  </section>`;
}

function Conditions({ by_grade, ungraded, not_inspected, unit, total }) {
  const units = useUnits();
  const grades = Object.entries(by_grade);
  const colour = (rank) => `rank-${Math.round((WORST_COLOUR * rank) / (grades.length - 1))}`;
  const parts = [
    ...grades.map(([name, value], rank) => [name, value, colour(rank)]),
    ...(ungraded ? [["Not graded", ungraded, "ungraded"]] : []),
    ["Not inspected", not_inspected, "uninspected"],
  ];
  return html`
    ${
      total &&
      html`<div class="bar" aria-hidden="true">
        ${parts.map(([, value, look]) => value > 0 && html`<span class=${look} style=${{ flex: `${(100 * value) / total} 0 0` }} />`)}
      </div>`
    }
    <dl class="figures">
      ${parts.map(
        ([name, value, look]) =>
          html`<div><dt><span class="swatch ${look}" />${name}</dt><dd>${amount(value, unit, units) ?? "Not known"}</dd></div>`,
      )}
    </dl>`;
}

function ByCode({ defects, unit }) {
  const units = useUnits();
  const row = ({ code, kind, by_grade, ungraded, severity, extent }) => {
    const amounts = Object.entries({ ...by_grade, "Not graded": ungraded }).filter(([, value]) => value);
    const words = amounts.map(([name, value]) => `${name}: ${amount(value, unit, units)}`);
    return html`<p><strong>${code} ${kind}</strong><br />${dotted(words.join(", ") || "No quantity of its own", severity && `severity ${severity}`, extent && `extent ${extent}`)}</p>`;
  };
  return defects.map(row);
}

function ForRepair({ cracks, unmeasured_crack_m, spall_m2 }) {
  const units = useUnits();
  const band = ({ from_mm, to_mm }) => {
    if (to_mm == null) return `Cracks of ${size(from_mm, units)} or more`;
    return from_mm
      ? `Cracks of ${size(from_mm, units)} to ${size(to_mm, units)}`
      : `Cracks under ${size(to_mm, units)}`;
  };
  const figures = {
    ...Object.fromEntries(cracks.map((each) => [band(each), amount(each.length_m || null, "m", units)])),
    "Cracks with no width": amount(unmeasured_crack_m || null, "m", units),
    Spalls: amount(spall_m2 || null, "m2", units),
  };
  return html`<${Figures} of=${figures} />`;
}

function SeenByEye({ path, elementId, word }) {
  const draft = useDraft(`${path}/seen-by-eye/${elementId}`, {
    percent: word && Number((100 * word.share).toFixed(4)),
  });
  const { percent } = draft.values;
  const said = percent ? { share: percent / 100, by: reviewer.get().trim() } : null;
  return html`<details>
    <summary>Seen by eye ${draft.isDirty && html`<${Unsaved} />`}</summary>
    <${Form} onSubmit=${() => draft.save(() => send("PATCH", path, { body: { seen_by_eye: { [elementId]: said } } }))}>
      <p class="faint">Your word that this share of the element, scans included, was inspected. What was not scanned then counts as good.</p>
      <div class="row">
        <${Figure} label="Inspected, %" least=${0} most=${100} ...${draft.field("percent")} />
        <${Reviewer} required=${Boolean(percent)} pattern=${NOT_BLANK} />
      </div>
      <${SaveRow} draft=${draft} />
    <//>
  </details>`;
}
