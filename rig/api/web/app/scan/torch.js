// A virtual torch: the surface's albedo and slopes, lit from a handle that a finger drags.

import { html, useEffect, useRef, useState } from "../../vendor/preact-htm.js";
import { usePicture } from "../shared/pictures.js";

const KEY_STEP = 0.05;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HEIGHT = 0.12; // Of the torch, as a share of the frame's width: low, so that relief stands out.

function relight(canvas, surface, [torchX, torchY]) {
  const { width, height, data } = surface;
  const lit = new ImageData(width, height);
  const up = HEIGHT * width;
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index += 4) {
      const [dx, dy] = [torchX * width - x, torchY * height - y];
      const distance = Math.sqrt(dx * dx + dy * dy + up * up);
      const facing = (up - (dx * (data[index + 1] - 128) + dy * (data[index + 2] - 128)) / 80) / distance;
      lit.data[index] =
        lit.data[index + 1] =
        lit.data[index + 2] =
          data[index] * (0.12 + 1.5 * Math.sqrt(Math.max(facing, 0)));
      lit.data[index + 3] = 255;
    }
  }
  canvas.getContext("2d").putImageData(lit, 0, 0);
}

function pixelsOf(picture) {
  const { width, height } = picture;
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, width, height);
}

// Only the handle takes touches, so the picture below can still be pinched and tapped.
export function Torch({ scan, view }) {
  const [host, canvas] = [useRef(), useRef()];
  const { src } = usePicture(`/scans/${scan.id}/files/torch.png`);
  const [surface, setSurface] = useState(null);
  const [handle, setHandle] = useState([0.15, 0.35]); // As shares of the screen's picture, so no zoom loses it.
  const [width, height] = [scan.width_px * view.zoom, scan.height_px * view.zoom];
  useEffect(() => {
    if (!src) return;
    const picture = Object.assign(new Image(), { src });
    picture.addEventListener("load", () => setSurface(pixelsOf(picture)));
  }, [src]);
  useEffect(() => {
    if (!surface || !view.zoom) return;
    const [x, y] = [handle[0] * host.current.clientWidth, handle[1] * host.current.clientHeight];
    relight(canvas.current, surface, [(x - view.x) / width, (y - view.y) / height]);
  }, [surface, handle, view.x, view.y, view.zoom]);

  const moveTo = (shares) => setHandle(shares.map((share) => Math.min(1, Math.max(0, share))));
  const drag = (event) => {
    if (!event.target.hasPointerCapture(event.pointerId)) return;
    const box = host.current.getBoundingClientRect();
    moveTo([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]);
  };
  const nudge = ({ key }) => KEYS[key] && moveTo(handle.map((share, axis) => share + KEY_STEP * KEYS[key][axis]));
  const style = { width: `${width}px`, height: `${height}px`, transform: `translate(${view.x}px, ${view.y}px)` };
  return html`<div class="fill torch" ref=${host}>
    ${surface && html`<canvas ref=${canvas} width=${surface.width} height=${surface.height} style=${style} />`}
    <button aria-label="Torch" style=${{ left: `${100 * handle[0]}%`, top: `${100 * handle[1]}%` }} onKeyDown=${nudge}
      onPointerDown=${(event) => event.target.setPointerCapture(event.pointerId)} onPointerMove=${drag} />
  </div>`;
}
