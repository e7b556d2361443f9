// A button that saves a file from the rig. The page fetches it, since a browser's download does not say why it failed.

import { html } from "../../vendor/preact-htm.js";
import { save } from "../shared/exports.js";
import { ActionButton } from "../shared/fields.js";

export function Download({ path, busyLabel = "Preparing…", children, ...rest }) {
  return html`<${ActionButton} busyLabel=${busyLabel} work=${() => save(path)} ...${rest}>${children}<//>`;
}
