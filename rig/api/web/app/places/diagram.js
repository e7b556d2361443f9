// Defects under their names, on a map or a drawing. `zoom` is the screen's pixels to one of the diagram's units.

import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact-htm.js";
import { colourOf, Mark } from "../scan/marks.js";

const NAME_PX = 16;
const LABEL_PX = { width: 70, height: 32 }; // Names that are any nearer would cover each other, so they share a label.
const MOST_IN_A_LABEL = 3;

// Its one child is a function of the zoom.
export function Diagram({ label, box, children: draw }) {
  const svg = useRef();
  const [zoom, setZoom] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setZoom(Math.min(contentRect.width / box[2], contentRect.height / box[3])),
    );
    observer.observe(svg.current);
    return () => observer.disconnect();
  }, [box.join()]);
  return html`<svg class="sheet" ref=${svg} viewBox=${box.join(" ")} role="img" aria-label=${label}>
    <g class="marks">${zoom > 0 && draw(zoom)}</g>
  </svg>`;
}

function topOf(outline) {
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  return [(Math.min(...xs) + Math.max(...xs)) / 2, Math.min(...ys)];
}

// A shape has a `name`, a `kind`, `lines` that may be `closed`, and the point where it is `at`.
export function NamedShapes({ shapes, zoom }) {
  const labels = [];
  for (const { name, at, lines, closed } of shapes) {
    const [x, y] = closed ? topOf(lines.flat()) : at;
    const isNear = (label) =>
      Math.abs(label.x - x) * zoom < LABEL_PX.width && Math.abs(label.y - y) * zoom < LABEL_PX.height;
    const near = labels.find(isNear);
    if (near) Object.assign(near, { names: [...near.names, name], y: Math.min(near.y, y) });
    else labels.push({ x, y, names: [name] });
  }
  const words = (names) => (names.length > MOST_IN_A_LABEL ? `${names[0]} +${names.length - 1}` : names.join(", "));
  return html`
    ${shapes.flatMap(({ kind, lines, closed }) => lines.map((points) => html`<${Mark} points=${points} closed=${closed} colour=${colourOf(kind)} />`))}
    ${labels.map(
      ({ x, y, names }) =>
        html`<text transform="translate(${x} ${y}) scale(${1 / zoom})" y="-12" text-anchor="middle" font-size=${NAME_PX}>${words(names)}</text>`,
    )}`;
}
