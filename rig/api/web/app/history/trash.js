// Deleted scans, which can be restored until they are deleted for good.

import { html } from "../../vendor/preact-htm.js";
import { send } from "../shared/actions.js";
import { ActionButton, AskFirst } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { useMay } from "../shared/state.js";
import { count, dotted, OUTCOMES, origin, outcome, scanName, title } from "../shared/words.js";

const MOST_DESCRIBED = 500; // The longest page that the rig gives. Any others are listed by their numbers.
const GONE = 404;

async function deleteForGood(ids) {
  for (const id of ids) {
    await send("DELETE", `/trash/${id}`).catch((error) => {
      if (error.status !== GONE) throw error; // Someone has restored or deleted it meanwhile.
    });
  }
}

export function Restore({ id, ...rest }) {
  return html`<${ActionButton} ...${rest} busyLabel="Restoring…" work=${() => send("POST", `/scans/${id}/restore`)}>Restore<//>`;
}

export function TrashScreen() {
  const mayOperate = useMay("operate");
  const { value: ids, error } = useLoaded("/trash");
  const { value: page } = useLoaded("/scans", { query: { deleted: true, limit: MOST_DESCRIBED } });
  if (!ids || !page) return html`<${Waiting} error=${error} />`;
  const row = (id) => {
    const scan = page.items.find((each) => each.id === id);
    return html`<li key=${id} class="card line">
      <div>
        <strong>${scan ? title(scan) : scanName(id)}</strong>
        <p class="faint">${scan ? dotted(OUTCOMES[outcome(scan)], origin(scan)) : "No details can be shown."}</p>
      </div>
      ${mayOperate && html`<${Restore} id=${id} />`}
    </li>`;
  };
  return html`<div class="column narrow">
    <h1>Trash</h1>
    <p>${ids.length ? "These scans take up space until the trash is emptied." : "The trash is empty."}</p>
    ${
      mayOperate &&
      ids.length > 0 &&
      html`<${AskFirst} question="Delete ${count(ids.length, "scan")} for good? This cannot be undone."
        yes="Delete for good" work=${() => deleteForGood(ids)}>Empty the trash<//>`
    }
    <ul class="list" aria-label="Deleted scans">${[...ids].sort().reverse().map(row)}</ul>
  </div>`;
}
