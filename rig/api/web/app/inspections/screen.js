// One inspection: its heading, and one of its parts.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { ActionButton, AskFirst } from "../shared/fields.js";
import { goTo, link } from "../shared/route.js";
import { useRig } from "../shared/state.js";
import { count, dotted } from "../shared/words.js";
import { Drawings } from "./drawings.js";
import { NoInspection } from "./frame.js";
import { useInspection } from "./loading.js";
import { openCount, StillOpen } from "./open.js";
import { Quantities } from "./quantities.js";
import { Register } from "./register.js";
import { Report } from "./report.js";
import { inspectionName, statusName } from "./words.js";

// A part is given all that `useInspection` gives, and `query`.
const PARTS = [
  { key: undefined, name: "Register", Part: Register },
  { key: "open", name: "Still open", Part: StillOpen, tally: openCount },
  { key: "quantities", name: "Quantities", Part: Quantities },
  { key: "drawings", name: "Drawings", Part: Drawings },
  { key: "report", name: "Report", Part: Report },
];

export function InspectionScreen({ id, query }) {
  const loaded = useInspection(id, { revision: query.revision });
  const { inspection, error, path, mayChange, linkTo } = loaded;
  if (!inspection) return html`<${NoInspection} error=${error} />`;
  const { inspector, client, job_number, weather, scan_count } = inspection;
  const shown = PARTS.find(({ key }) => key === query.part) ?? PARTS[0];
  return html`<div class="column narrow">
    <section class="card">
      <div class="spread"><h1>${inspectionName(inspection)}</h1><strong>${statusName(inspection)}</strong></div>
      <p class="faint">${dotted(inspector, client, job_number, weather)}</p>
      <div class="row">
        ${
          query.revision
            ? html`<a class="button primary" href=${link(path)}>Go to the latest revision</a>`
            : html`<a class="button" href=${link("/scans", { inspection: id })}>${count(scan_count, "scan")}</a>`
        }
        ${mayChange && html`<${Steps} inspection=${inspection} path=${path} />`}
      </div>
    </section>
    <div class="row parts" role="group" aria-label="Parts">
      ${PARTS.map(
        ({ key, name, tally }) =>
          html`<a class="button" href=${linkTo("", { part: key })} aria-current=${key === shown.key ? "true" : null}>
            ${tally ? `${name}: ${tally(inspection)}` : name}
          </a>`,
      )}
    </div>
    <${shown.Part} ...${loaded} query=${query} />
  </div>`;
}

function Steps({ inspection: { id, structure, status, scan_count }, path }) {
  const joined = useRig().inspection;
  const setOpen = (open) => () => send("PATCH", path, { body: { open } });
  const scanOn = async () => {
    if (joined?.id !== id) await send("PATCH", "/here", { body: { place: { structure, element: null, spot: null } } });
    goTo("/");
  };
  if (status === "revising") return null;
  return html`
    ${status === "open" && html`<${ActionButton} work=${scanOn}>Go on scanning<//><${ActionButton} work=${setOpen(false)}>Close it<//>`}
    ${status === "closed" && html`<${ActionButton} work=${setOpen(true)}>Reopen it<//>`}
    ${
      !scan_count &&
      html`<${AskFirst} question="Delete this inspection? It has no scans." yes="Delete"
        work=${() => send("DELETE", path).then(() => goTo("/inspections"))}>Delete it<//>`
    }`;
}
