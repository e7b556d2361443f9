// The fields that say how an element is graded. The rig applies them.

import { html } from "../../vendor/preact-htm.js";
import { Choice } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { capital } from "../shared/words.js";

export const useStandards = () => useLoaded("/standards", { version: "once" }).value ?? {};

// In a draft, the element's type is `type`, since `element` is its name.
export const gradingFields = ({ standard, element, exposure }) => ({ standard, type: element, exposure });

const offered = (table, exposure) => table?.exposures.find((each) => each.toLowerCase() === exposure?.toLowerCase());

// The part of a merge patch for a draft's changes. It is empty unless the person changed the grading.
export function gradingPatch({ changes, values }, standards) {
  const table = standards[values.standard];
  // One that was chosen under another standard stays in the draft, in case the person goes back to that.
  const isLeftOver = changes.exposure && table?.exposures.length && !offered(table, changes.exposure);
  const grading = { standard: changes.standard, element: changes.type, exposure: changes.exposure };
  if (isLeftOver) grading.exposure = null;
  return Object.values(grading).some((value) => value !== undefined) ? { grading } : {};
}

export function GradingFields({ values, field, standards }) {
  const table = standards[values.standard];
  return html`
    <${Choice} label="Standard" ...${field("standard")}
      options=${Object.entries(standards).map(([key, { name }]) => [key, name])} />
    <div class="row">
      <${Choice} label="Type" none="Not known" ...${field("type")}
        options=${(table?.elements ?? []).map((type) => [type, capital(type)])} />
      ${
        table?.exposures.length > 0 &&
        html`<${Choice} label="Exposure" none="Not known" options=${table.exposures} ...${field("exposure")}
          value=${offered(table, values.exposure)} />`
      }
    </div>`;
}
