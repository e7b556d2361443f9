// A person's word on one entry. Only the values that they changed are sent, so every other keeps its author.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { Choice, Figure, Form, Size, Text } from "../shared/fields.js";
import { keptStore, useStore } from "../shared/store.js";
import { capital } from "../shared/words.js";

const KINDS = ["crack", "spall", "exposed rebar", "rust", "efflorescence", "hollow sound"];
export const KIND_OPTIONS = KINDS.map((kind) => [kind, capital(kind)]);
export const MEASURED = { crack: { label: "Widest", key: "width_mm" }, spall: { label: "Depth", key: "depth_mm" } };
const LONGEST_NOTE = 2000;
const BARE_BAR = ["exposed rebar", "spall"]; // The kinds in which a bar's loss of section can be seen.
const SEVERITIES = ["1", "2", "3", "4", "5"];
export const reviewer = keptStore("reviewer", "");

export const reviewDraftName = (scan, entry) => `/scans/${scan.id}/reviews/${entry.id}`;
export const sendReview = (scan, review) =>
  send("POST", `/scans/${scan.id}/reviews`, { body: { ...review, by: reviewer.get().trim() || null } });

export const Note = ({ draft, ...rest }) =>
  html`<${Text} label="Note" maxlength=${LONGEST_NOTE} ...${rest} ...${draft.field("note")} />`;
export const Reviewer = (props) =>
  html`<${Text} label="Your name" ...${props} value=${useStore(reviewer)} onChange=${reviewer.set} />`;

export function Measurement({ kind, draft }) {
  const { label, key } = MEASURED[kind] ?? {};
  return key ? html`<${Size} key=${key} label=${label} ...${draft.field(key)} />` : null;
}

// The values that a person can put above the rig's. One that is left empty is the rig's again.
export function WordFields({ kind, grades, draft }) {
  const { severity, action } = draft.values;
  return html`
    <div class="row">
      <${Measurement} kind=${kind} draft=${draft} />
      ${BARE_BAR.includes(kind) && html`<${Figure} label="Section loss, %" least=${0} most=${100} ...${draft.field("section_loss_percent")} />`}
      <${Choice} label="Grade" none="By the table" options=${grades ?? []} ...${draft.field("grade")} />
      <${Choice} label="Severity" none="The rig's" options=${SEVERITIES} value=${severity?.toString()}
        onChange=${(chosen) => draft.set({ severity: chosen && Number(chosen) })} />
    </div>
    <${Text} label="Action" maxlength=${LONGEST_NOTE} value=${action} onChange=${(typed) => draft.set({ action: typed || null })} />`;
}

export function Review({ scan, entry, piece }) {
  const ofPerson = (key, value) => (key in entry.set_by ? value : null);
  const isNamed = KINDS.includes(entry.kind);
  const draft = useDraft(reviewDraftName(scan, entry), {
    kind: isNamed ? entry.kind : null,
    width_mm: ofPerson("width_mm", entry.max_width_mm),
    depth_mm: ofPerson("depth_mm", entry.depth_mm),
    grade: ofPerson("grade", entry.grade?.name),
    section_loss_percent: entry.section_loss_percent,
    severity: entry.severity,
    action: entry.action,
    note: entry.note,
  });
  const { kind, note } = draft.values;
  const isAdded = entry.review === "add";
  const mayBeOther = entry.length_px == null && !isAdded && !scan.spalls.some(({ id }) => id === entry.id);

  const whole = { defect: entry.id, also: entry.members.slice(1), note };
  const confirm = () => draft.save((changes) => sendReview(scan, { ...whole, ...changes, decision: "confirm" }));
  const reject = (part) => draft.save(() => sendReview(scan, { ...whole, ...part, decision: "reject" }));
  // Once it has been decided, the button of that decision saves what was typed since.
  const label = (words, ...decisions) => (draft.isDirty && decisions.includes(entry.review) ? "Save" : words);
  const button = (words, onClick) =>
    html`<button type="button" class="grow" disabled=${draft.busy} onClick=${onClick}>${words}</button>`;
  // Enter in a field must decide nothing, so the form has no submit button.
  return html`<${Form} aria-label="Review of ${entry.id}" onSubmit=${() => {}}>
    ${
      mayBeOther &&
      html`<${Choice} label="If it is a defect" none=${!isNamed && "What it looks like"} options=${KIND_OPTIONS} ...${draft.field("kind")} />`
    }
    <details>
      <summary>Measure or grade it yourself</summary>
      <div class="column">
        <${WordFields} kind=${kind ?? (entry.closed ? "spall" : "crack")} grades=${scan.table?.grades} draft=${draft} />
        <${Reviewer} />
      </div>
    </details>
    <${Note} draft=${draft} />
    <div class="row">
      ${button(label("Confirm", "confirm", "add"), ({ target }) => isValid(target.form) && confirm())}
      ${button(label(isAdded ? "Remove" : "Reject", "reject"), () => reject())}
      ${entry.members.length > 1 && button(`Reject only ${piece}`, () => reject({ defect: piece, also: [] }))}
      ${draft.isDirty && button("Discard", draft.discard)}
    </div>
    ${draft.busy && html`<p class="faint" role="status">Saving…</p>`}
  <//>`;
}

// The browser can point out a wrong field only if it is in sight.
function isValid(form) {
  if (!form.checkValidity()) form.querySelector("details").open = true;
  return form.reportValidity();
}
