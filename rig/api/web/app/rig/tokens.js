// Who else may use the rig. Each holder gets a link, which the owner can revoke.

import { html, useState } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { AskFirst, Choice, Form, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";

const ROLES = { view: "View and export", operate: "Scan and review", calibrate: "Scan, review and calibrate" };
const NAME = { pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_ .\\-]*", maxlength: 60 };

export function Tokens() {
  const [changes, setChanges] = useState(0); // Tokens are no part of the rig's revision.
  const [granted, setGranted] = useState(null);
  const { value: holders, error } = useLoaded("/tokens", { version: changes });
  const draft = useDraft("/tokens", { name: "", role: "view" });
  const change = (...action) => send(...action).finally(() => setChanges((count) => count + 1));
  const grant = async () => {
    const body = { ...draft.values, name: draft.values.name.trim() };
    setGranted({ ...body, ...(await change("POST", "/tokens", { body })) });
  };
  const revoke = async (name) => {
    await change("DELETE", `/tokens/${encodeURIComponent(name)}`);
    if (granted?.name === name) setGranted(null);
  };

  return html`<section class="card" aria-label="Access">
    <h2>Access</h2>
    ${!holders && html`<${Waiting} error=${error} />`}
    ${holders?.map(
      ({ name, role }) => html`<div key=${name} class="line">
        <div><strong>${name}</strong><p class="faint">${ROLES[role]}</p></div>
        <${AskFirst} aria-label="Revoke ${name}" question="Shut out every tablet that uses the link of ${name}?" yes="Revoke"
          work=${() => revoke(name)}>Revoke<//>
      </div>`,
    )}
    <${Form} class="row" onSubmit=${() => draft.save(grant)}>
      <${Text} label="Who" required ...${NAME} title="Letters, digits, spaces, dots and dashes" ...${draft.field("name")} />
      <${Choice} label="May" options=${Object.entries(ROLES)} ...${draft.field("role")} />
      <button class="primary" disabled=${draft.busy}>Make a link</button>
    <//>
    ${granted && html`<${Granted} key=${granted.link} ...${granted} close=${() => setGranted(null)} />`}
  </section>`;
}

function Granted({ name, link, qr_code, close }) {
  return html`<div class="column">
    <p role="status">Point the camera of ${name}'s tablet at this code, or send the link. They are shown only now.</p>
    <img class="code" alt="The QR code for ${name}" src=${qr_code} onLoad=${(event) => event.target.scrollIntoView({ block: "center" })} />
    <label>Link <input readonly value=${link} onFocus=${(event) => event.target.select()} /></label>
    <button onClick=${close}>Done</button>
  </div>`;
}
