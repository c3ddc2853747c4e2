// A canvas that is drawn again when its value, its size or the theme changes.

import { h } from "./dom.js";

const sizes = new ResizeObserver((entries) =>
  entries.forEach(({ target }) => (target.isConnected ? target.repaint() : sizes.unobserve(target))),
);

export function repaintAll() {
  for (const canvas of document.querySelectorAll("canvas")) canvas.repaint?.();
}

// `draw(pen, value, width, height)` works in CSS pixels.
export function drawing(label, value, draw, attributes = {}) {
  const paint = (canvas) => {
    if (!canvas.repaint) sizes.observe(canvas);
    else if (canvas.value === value) return;
    canvas.value = value;
    canvas.repaint = () => {
      const { clientWidth: width, clientHeight: height } = canvas;
      const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
      const pen = canvas.getContext("2d");
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);
      pen.lineCap = pen.lineJoin = "round";
      if (width && height) draw(pen, value, width, height);
    };
    queueMicrotask(canvas.repaint); // Once the rest of the page has its new shape.
  };
  return h("canvas.drawing", { key: label, role: "img", "aria-label": label, paint, ...attributes });
}

export function path(pen, points, closed = false) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  if (closed) pen.closePath();
}

export function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
}

export function stroke(pen, colour, width, dashed = false) {
  pen.setLineDash(dashed ? [4 * width, 3 * width] : []);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.stroke();
}

export function fill(pen, colour, opacity = 1) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
  pen.fill();
  pen.globalAlpha = 1;
}

export function write(pen, text, [x, y], colour, size) {
  const font = `600 ${size}px system-ui, sans-serif`;
  Object.assign(pen, { fillStyle: colour, font, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, x, y);
}
