// The overhead map: its backdrop, a scan, and robots with their trails and goals.

import { circle, drawing, fill, path, repaintAll, stroke, write } from "./canvas.js";
import { h } from "./dom.js";
import { chip } from "./parts.js";

const [WHITE, SHADOW, ROVER, GOAL, SCAN] = ["#ffffff", "#14100eb0", "#35c2ff", "#5fd38d", "#ff5d52"];
const ARROW = [[13, 0], [-9, 9], [-4, 0], [-9, -9]];

// `pick(x_m, y_m, atMs)` is called for a click while the map asks for one.
export function map(ground, { pick, attributes = {}, tools } = {}) {
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const scale = scaleOf(ground.window, box.width, box.height);
    const x_m = ground.window.x_m + (event.clientX - box.left - box.width / 2) / scale;
    pick(x_m, ground.window.y_m - (event.clientY - box.top - box.height / 2) / scale, event.timeStamp);
  };
  const picking = Boolean(pick && ground.picking);
  return h(
    "div.pane.map",
    { key: "map", ...attributes },
    drawing("Map", ground, draw, picking ? { onclick, class: "picking" } : {}),
    h("div.chips.high", chip(ground.caption), chip(ground.fault, "bad")),
    tools && h("div.tools", tools),
  );
}

const scaleOf = (window, width, height) => Math.min(width, height) / (2 * window.half_m);

function draw(pen, ground, width, height) {
  const { window } = ground;
  const scale = scaleOf(window, width, height);
  const place = ([x, y]) => [width / 2 + (x - window.x_m) * scale, height / 2 - (y - window.y_m) * scale];
  if (ground.backdrop) backdrop(pen, ground.backdrop, place, scale);
  pen.fillStyle = SCAN;
  for (const [x, y] of ground.scan.map(place)) pen.fillRect(x - 1.5, y - 1.5, 3, 3);
  for (const marker of ground.markers) route(pen, marker, place, scale);
  for (const marker of ground.markers) robot(pen, marker, place(marker.place));
  if (ground.pick) flag(pen, place(ground.pick), 7, "#ffbf47");
  scaleBar(pen, height, scale);
}

// Each canvas keeps its last picture until the next has loaded, so a growing map does not blink.
function backdrop(pen, wanted, place, scale) {
  const { canvas } = pen;
  if (canvas.loading !== wanted.png) {
    const image = Object.assign(new Image(), { src: (canvas.loading = wanted.png) });
    image.onload = () => {
      if (canvas.loading === wanted.png) canvas.loaded = { ...wanted, image };
      repaintAll();
    };
    image.onerror = () => setTimeout(() => (canvas.loading = null), 2000);
  }
  if (!canvas.loaded) return;
  const shown = canvas.loaded.png === wanted.png ? { ...canvas.loaded, ...wanted } : canvas.loaded;
  pen.save();
  pen.translate(...place([shown.x_m, shown.y_m]));
  pen.rotate(-shown.yaw_rad);
  pen.imageSmoothingEnabled = shown.smooth;
  pen.drawImage(shown.image, 0, -shown.height_m * scale, shown.width_m * scale, shown.height_m * scale);
  pen.restore();
}

function route(pen, marker, place, scale) {
  path(pen, [...marker.trail, marker.place].map(place));
  stroke(pen, SHADOW, 3.5);
  stroke(pen, WHITE, 2);
  if (!marker.goal) return;
  path(pen, [marker.place, marker.goal].map(place));
  stroke(pen, SHADOW, 1.5, true);
  flag(pen, place(marker.goal), Math.max(marker.tolerance_m * scale, 7), GOAL);
}

function flag(pen, [x, y], radius, colour) {
  circle(pen, [x, y], radius);
  pen.moveTo(x, y);
  pen.lineTo(x, y - 24);
  stroke(pen, SHADOW, 5);
  stroke(pen, colour, 2.5);
  path(pen, [[x + 1, y - 25], [x + 17, y - 19], [x + 1, y - 13]], true);
  fill(pen, colour);
  stroke(pen, SHADOW, 1);
}

function robot(pen, { name, yaw_rad }, [x, y]) {
  const [cos, sin] = [Math.cos(yaw_rad), Math.sin(yaw_rad)];
  path(pen, ARROW.map(([u, v]) => [x + u * cos + v * sin, y - u * sin + v * cos]), true);
  fill(pen, ROVER);
  stroke(pen, "#12151a", 2);
  if (name) tag(pen, name, [x, y + 24]);
}

function tag(pen, text, [x, y]) {
  pen.font = "600 11px system-ui, sans-serif";
  const half = pen.measureText(text).width / 2;
  path(pen, [[x - half, y], [x + half, y]]);
  stroke(pen, "#12151ad0", 18);
  write(pen, text, [x, y], WHITE, 11);
}

function scaleBar(pen, height, scale) {
  const decade = 10 ** Math.floor(Math.log10(90 / scale));
  const length_m = decade * ([5, 2].find((step) => step * decade * scale <= 90) ?? 1);
  path(pen, [[64, height - 20], [64 + length_m * scale, height - 20]]);
  stroke(pen, SHADOW, 5);
  stroke(pen, WHITE, 2);
  tag(pen, `${Number(length_m.toPrecision(1))} m`, [34, height - 20]);
}
