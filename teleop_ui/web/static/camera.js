// Cameras. Pictures come beside the view, by slot, and are drawn as soon as they are decoded.

import { h } from "./dom.js";

const screens = new Map(); // By source: what one camera last showed.

function screenOf(source) {
  if (!screens.has(source)) screens.set(source, Object.assign(document.createElement("canvas"), { width: 0 }));
  return screens.get(source);
}

// So that a camera which comes back into view does not begin with an old picture.
export function keepOnly(sources) {
  for (const source of screens.keys()) if (!sources.includes(source)) screens.delete(source);
}

export async function showFrame(source, blob, drawn) {
  const canvas = screenOf(source);
  const turn = (canvas.turns = (canvas.turns ?? 0) + 1);
  const picture = await createImageBitmap(blob);
  if (turn > (canvas.shown ?? 0)) {
    const { width, height } = picture;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d").drawImage(picture, 0, 0);
    canvas.shown = turn;
  }
  picture.close();
  drawn();
}

export function screen({ feed: { source }, label }) {
  const paint = (holder) => {
    const canvas = screenOf(source);
    if (holder.firstChild !== canvas) holder.replaceChildren(canvas);
  };
  return h("div.screen", { key: "screen", role: "img", "aria-label": label, paint, foreign: true });
}
