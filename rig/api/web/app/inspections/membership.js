// Which inspection a scan is in.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { SaveRow, useDraft } from "../shared/drafts.js";
import { Choice, Form } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { link } from "../shared/route.js";
import { dotted } from "../shared/words.js";
import { inspectionName, statusName } from "./words.js";

// `own` is the scan's inspection, and `offered` are those that it may be in. No change is offered until that is known.
export function useMembership(scan) {
  const { value, previous, error } = useLoaded("/inspections", { query: { structure: scan.place.structure } });
  const inspections = value ?? previous;
  const own = inspections?.find(({ id }) => id === scan.inspection);
  const isFrozen = Boolean(scan.inspection) && (own?.status === "issued" || !(inspections || error));
  return { own, isFrozen, offered: (inspections ?? []).filter(({ status }) => status !== "issued") };
}

export function Frozen({ inspection }) {
  if (inspection?.status !== "issued") return null;
  return html`<p class="word">
    The inspection of ${inspection.date} has been issued, so this scan cannot be changed. To correct it, start a revision.
  </p>`;
}

export function Membership({ scan, own, offered, mayChange }) {
  const path = `/scans/${scan.id}`;
  const draft = useDraft(`${path}/inspection`, { inspection: scan.inspection });
  const isOffered = mayChange && offered.length > 0;
  if (!own && !isOffered) return null;
  const options = offered.map((each) => [each.id, dotted(inspectionName(each), each.job_number, statusName(each))]);
  return html`<${Form} class="card" aria-label="Its inspection" onSubmit=${() => draft.save((body) => send("PATCH", path, { body }))}>
    ${isOffered && html`<${Choice} label="Inspection" none="None" options=${options} ...${draft.field("inspection")} /><${SaveRow} draft=${draft} />`}
    ${own && html`<a class="button" href=${link(`/inspections/${own.id}`)}>Go to its inspection</a>`}
  <//>`;
}
