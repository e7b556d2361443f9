// A virtual torch: the surface's albedo and slopes, lit from wherever the finger is.

import { html, useEffect, useRef, useState } from "../vendor/preact-htm.js";
import { url } from "./api.js";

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

export function Torch({ scan, view }) {
  const canvas = useRef();
  const [surface, setSurface] = useState(null);
  const [torch, setTorch] = useState([0.1, 0.1]);
  useEffect(() => {
    const picture = Object.assign(new Image(), { src: url(`/scans/${scan.id}/files/torch.png`) });
    picture.addEventListener("load", () => {
      const { width, height } = picture;
      const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
      context.drawImage(picture, 0, 0);
      setSurface(context.getImageData(0, 0, width, height));
    });
  }, []);
  useEffect(() => {
    if (surface) relight(canvas.current, surface, torch);
  }, [surface, torch]);

  const [width, height] = [scan.width_px * view.zoom, scan.height_px * view.zoom];
  const move = (event) => setTorch([(event.offsetX - view.x) / width, (event.offsetY - view.y) / height]);
  const style = { width: `${width}px`, height: `${height}px`, transform: `translate(${view.x}px, ${view.y}px)` };
  return html`<div class="fill touch" onPointerDown=${move} onPointerMove=${move}>
    ${surface && html`<canvas class="torch" ref=${canvas} width=${surface.width} height=${surface.height} style=${style} />`}
  </div>`;
}
