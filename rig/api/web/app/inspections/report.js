// An inspection as a document: what it says, its exports, and issuing and revising it.

import { html, useState } from "../../vendor/preact-htm.js";
import { Reviewer, reviewer } from "../scan/review.js";
import { send } from "../shared/actions.js";
import { useDraft, useDraftNames } from "../shared/drafts.js";
import { Exports } from "../shared/exports.js";
import { AskFirst, Choice, Form, NOT_BLANK, Text } from "../shared/fields.js";
import { link } from "../shared/route.js";
import { useMay } from "../shared/state.js";
import { useStore } from "../shared/store.js";
import { dotted, moment } from "../shared/words.js";
import { stillOpen } from "./open.js";
import { Particulars } from "./particulars.js";

export function Report({ inspection, path, mayChange, query }) {
  const { id, status, issues, revision } = inspection;
  const mayRevise = useMay("operate") && status === "issued" && !query.revision;
  const earlier = issues.filter((issue) => issue.revision < revision).reverse();
  return html`
    <${Particulars} inspection=${inspection} path=${path} mayChange=${mayChange} />
    ${
      status === "issued"
        ? html`<${Issued} issue=${{ ...inspection.issued, revision }} of=${{ inspection: id, revision: query.revision }} />`
        : html`<${Unissued} inspection=${inspection} />`
    }
    ${mayChange && html`<${Issue} inspection=${inspection} path=${path} />`}
    ${mayRevise && html`<${Revise} path="${path}/revisions" />`}
    ${earlier.map(
      (
        issue,
      ) => html`<${Issued} key=${issue.revision} issue=${issue} of=${{ inspection: id, revision: issue.revision }}>
        <a class="button" href=${link(path, { revision: issue.revision })}>See revision ${issue.revision}</a>
      <//>`,
    )}`;
}

function Issued({ issue: { revision, by, at, reason }, of, children }) {
  return html`<section class="card" aria-label="Revision ${revision}">
    <h2>Revision ${revision}</h2>
    <p>${dotted(`Issued by ${by}`, moment(at), reason)}</p>
    <div class="row"><${Exports} of=${of} />${children}</div>
  </section>`;
}

function Unissued({ inspection: { id, elements, revising } }) {
  const [element, choose] = useState(null);
  return html`<section class="card" aria-label="Exports">
    <h2>Export, not yet issued</h2>
    ${revising && html`<p>Being revised by ${revising.by}: ${revising.reason}</p>`}
    <${Choice} label="Of" none="The whole inspection" options=${elements.map(({ name }) => name).filter(Boolean)} value=${element} onChange=${choose} />
    <${Exports} of=${{ inspection: id, element }} />
  </section>`;
}

function Issue({ inspection, path }) {
  const by = useStore(reviewer).trim();
  const drafts = useDraftNames();
  const scans = inspection.elements.flatMap((element) => element.scans.map(({ id }) => `/scans/${id}`));
  const hasUnsaved = drafts.some((name) => [path, ...scans].some((own) => name.startsWith(own)));
  const open = [...stillOpen(inspection), ...(hasUnsaved ? ["changes on this tablet that are not saved"] : [])];
  const stand = open.length ? `Still open: ${open.join("; ")}.` : "Nothing is open.";
  const question = `${stand} Issue revision ${inspection.revision} in the name of ${by}?`;
  // Its fields go once it is issued, and what was typed there could then be neither saved nor seen.
  const obstacle =
    (drafts.includes(path) && "Save or discard the particulars first.") || (!by && "Give your name first.");
  // The question is withdrawn once it is out of date, as when another tablet scans.
  const asking = JSON.stringify([question, obstacle, scans]);
  return html`<section class="card" aria-label="Issue">
    <h2>Issue</h2>
    <p class="faint">Its scans, grades and exports then never change. A correction is a new revision.</p>
    <${Reviewer} />
    <${AskFirst} key=${asking} class="primary" disabled=${Boolean(obstacle)} yes="Issue it" no="Not yet" busyLabel="Issuing…"
      question=${question}
      work=${() => send("POST", `${path}/issue`, { body: { by } })}>Issue revision ${inspection.revision}<//>
    ${obstacle && html`<p class="faint">${obstacle}</p>`}
  </section>`;
}

function Revise({ path }) {
  const draft = useDraft(path, { reason: "" });
  const revise = ({ reason }) => send("POST", path, { body: { reason, by: reviewer.get().trim() } });
  return html`<${Form} class="card" aria-label="Revise" onSubmit=${() => draft.save(revise)}>
    <h2>Correct it</h2>
    <p class="faint">A revision opens it to changes again. What was issued stays.</p>
    <div class="row roomy">
      <${Text} label="Why" required pattern=${NOT_BLANK} ...${draft.field("reason")} />
      <${Reviewer} required pattern=${NOT_BLANK} />
    </div>
    <button disabled=${draft.busy}>Start a revision</button>
  <//>`;
}
