// An element's drawing or context photo, with the defects that lie on it.

import { html } from "../../vendor/preact-htm.js";
import { Zoomable } from "../scan/viewer.js";
import { Waiting } from "../shared/loading.js";
import { usePicture } from "../shared/pictures.js";
import { Diagram, NamedShapes } from "./diagram.js";

const pathOf = (drawing) => `/attachments/${drawing.picture}`;
export const liesOn = (drawing) => (defect) => defect.on_drawing?.drawing === drawing.id;

function Defects({ drawing, defects, zoom }) {
  const inPixels = ([x, y]) => [x * drawing.width_px, y * drawing.height_px];
  const shapes = defects.filter(liesOn(drawing)).map(({ name, kind, closed, on_drawing: { at, lines } }) => ({
    ...{ name, kind, closed, at: inPixels(at) },
    lines: (lines.length ? lines : [[at]]).map((line) => line.map(inPixels)),
  }));
  return html`<${NamedShapes} shapes=${shapes} zoom=${zoom} />`;
}

export function Drawing({ drawing, defects }) {
  const { width_px, height_px, title } = drawing;
  const { src, error } = usePicture(pathOf(drawing));
  if (!src) return html`<${Waiting} error=${error} />`;
  return html`<${Diagram} label=${title} box=${[0, 0, width_px, height_px]}>
    ${(zoom) => html`
      <rect width=${width_px} height=${height_px} fill="#fff" />
      <image href=${src} width=${width_px} height=${height_px} />
      <${Defects} drawing=${drawing} defects=${defects} zoom=${zoom} />`}
  <//>`;
}

// `onTap` gets shares of its width and height. `more(zoom)` gives further marks.
export function ZoomableDrawing({ drawing, defects, onTap, caption, more }) {
  const { width_px, height_px } = drawing;
  const tap = ([x, y]) => {
    const shares = [x / width_px, y / height_px];
    if (shares.every((share) => share >= 0 && share <= 1)) onTap?.(shares);
  };
  const marks = (zoom) => html`<rect width=${width_px} height=${height_px} stroke="#888" />
    <${Defects} drawing=${drawing} defects=${defects} zoom=${zoom} />${more?.(zoom)}`;
  return html`<${Zoomable} key=${drawing.id} picture=${drawing} tilePx=${Math.max(width_px, height_px)} pathOf=${() => pathOf(drawing)}
    label="${drawing.title}. Pinch to zoom." onTap=${tap} caption=${caption} marks=${marks} onWhite />`;
}
