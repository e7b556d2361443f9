// Reports and other files. The page fetches each itself, since a browser's download does not say why it was refused.

import { html } from "../../vendor/preact-htm.js";
import { ActionButton } from "./fields.js";
import { request } from "./http.js";
import { LONG_WORK_MS } from "./loading.js";
import { useUnits } from "./units.js";

const KINDS = {
  "report.pdf": "PDF report",
  "defects.xlsx": "XLSX",
  "defects.csv": "CSV",
  "defects.dxf": "DXF",
  "evidence.zip": "Evidence ZIP",
};
const KEPT_MS = 300_000; // A browser may first ask where to save it.

export async function save(path, query) {
  const file = await request("GET", path, { query, asFile: true, silenceMs: LONG_WORK_MS });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

// `of` names a scan, a structure or an inspection, and perhaps an element or a revision of it.
export function Exports({ of }) {
  const units = useUnits();
  const isPart = of.inspection && (of.element || of.revision); // An inspection's evidence comes only whole.
  const kinds = Object.entries(KINDS).filter(([kind]) => !(isPart && kind === "evidence.zip"));
  return html`<div class="row" role="group" aria-label="Export">
    ${kinds.map(
      ([kind, name]) =>
        html`<${ActionButton} busyLabel="Preparing…" work=${() => save(`/exports/${kind}`, { ...of, units })}>${name}<//>`,
    )}
  </div>`;
}
