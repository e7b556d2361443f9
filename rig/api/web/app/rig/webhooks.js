// The addresses that the rig calls when a scan needs someone's attention.

import { html, useState } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { useDraft } from "../shared/drafts.js";
import { AskFirst, Form, Text } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { useRig } from "../shared/state.js";
import { count, dotted } from "../shared/words.js";

const ALARMS = { unusable: "Needs a retake", poor: "Graded poor", grown: "Has grown" };
const ADDRESS = {
  type: "url",
  pattern: "https?://\\S+",
  title: "Such as https://example.com/rig",
  maxlength: 2000,
};

export function Webhooks() {
  const [turn, setTurn] = useState(0); // Webhooks and their deliveries are no part of the rig's revision.
  const [added, setAdded] = useState(null);
  const { value: hooks, error } = useLoaded("/webhooks", { version: `${turn} ${useRig().revision}` });
  const draft = useDraft("/webhooks", { url: "", on: Object.keys(ALARMS) });
  const { on } = draft.values;
  const reload = () => setTurn((last) => last + 1);
  const change = (...action) => send(...action).finally(reload);
  const add = async () => setAdded(await change("POST", "/webhooks", { body: draft.values }));
  const toggle = (alarm) =>
    draft.set({ on: Object.keys(ALARMS).filter((each) => on.includes(each) !== (each === alarm)) });

  return html`<section class="card" aria-label="Webhooks">
    <h2>Webhooks</h2>
    ${!hooks && html`<${Waiting} error=${error} />`}
    ${hooks?.map((hook) => html`<${Hook} key=${hook.id} ...${hook} remove=${() => change("DELETE", `/webhooks/${hook.id}`)} />`)}
    ${hooks?.some(({ waiting }) => waiting) && html`<button onClick=${reload}>Look again</button>`}
    ${
      hooks?.some(({ id }) => id === added?.id) &&
      html`<div class="column">
        <p role="status">Give this secret to the receiver, to check each call's signature. It is shown only now.</p>
        <label>Secret <input readonly value=${added.secret} onFocus=${(event) => event.target.select()} /></label>
        <button onClick=${() => setAdded(null)}>Done</button>
      </div>`
    }
    <${Form} onSubmit=${() => draft.save(add)}>
      <${Text} label="Address to call" required ...${ADDRESS} ...${draft.field("url")} />
      <div class="row" role="group" aria-label="For a scan that">
        ${Object.entries(ALARMS).map(
          ([alarm, name]) =>
            html`<label class="tick"><input type="checkbox" checked=${on.includes(alarm)} onChange=${() => toggle(alarm)} />${name}</label>`,
        )}
      </div>
      <button class="primary" disabled=${draft.busy || !on.length}>Add a webhook</button>
    <//>
  </section>`;
}

function Hook({ url, on, waiting, last_error, remove }) {
  return html`<div class="line">
    <div>
      <strong>${url}</strong>
      <p class="faint">${dotted(...on.map((alarm) => ALARMS[alarm]), waiting && `${count(waiting, "message")} waiting`)}</p>
      ${last_error && html`<p class="problem">${last_error}</p>`}
    </div>
    <${AskFirst} aria-label="Remove ${url}" question="Stop calling it, and drop the messages that wait for it?" yes="Remove"
      work=${remove}>Remove<//>
  </div>`;
}
