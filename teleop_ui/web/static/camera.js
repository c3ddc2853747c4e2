// Cameras. Pictures come beside the view, by slot, and are drawn as soon as they are decoded.

import { h } from "./dom.js";

const BEHIND_MS = 1000; // A decoder that keeps a picture for so long starts again at a key frame.
const MAX_FAILURES = 3; // In a row. Then the page asks for JPEG.
const SPS = 7;
const screens = new Map(); // By source: what one camera last showed.

// WebCodecs is only in pages from https or localhost, and not every browser has it with H.264.
export const video = { h264: false, changed: () => {} };
globalThis.VideoDecoder?.isConfigSupported({ codec: "avc1.64001f" }).then(({ supported }) => use(supported));

function use(h264) {
  video.h264 = h264;
  video.changed();
}

class Screen {
  canvas = Object.assign(document.createElement("canvas"), { width: 0 });
  #decoder = null;
  #codec = "";
  #waiting = new Map(); // By turn: the pictures in the decoder.
  #turns = 0;
  #shown = 0;
  #failures = 0;
  #watch = setInterval(() => this.#check(), BEHIND_MS / 4);

  // `answer` is told whether the picture was drawn.
  async show(bytes, answer) {
    const turn = ++this.#turns;
    if (bytes[0] === 0) return this.#decode(bytes, turn, answer);
    this.#draw(await createImageBitmap(new Blob([bytes])), turn);
    answer(true);
  }

  close() {
    clearInterval(this.#watch);
    this.#drop();
  }

  // A key frame begins with its parameters, which name the codec's profile and level.
  #decode(bytes, turn, answer) {
    const key = (bytes[4] & 0x1f) === SPS;
    if (!key && !this.#decoder) return answer(false);
    this.#waiting.set(turn, { answer, cameMs: performance.now() });
    try {
      if (key) this.#configure(`avc1.${[...bytes.subarray(5, 8)].map(hex).join("")}`);
      this.#decoder.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp: turn, data: bytes }));
    } catch {
      this.#fail();
    }
  }

  #configure(codec) {
    if (this.#decoder && codec === this.#codec) return;
    this.#decoder ??= new VideoDecoder({ output: (frame) => this.#decoded(frame), error: () => this.#fail() });
    this.#decoder.configure({ codec: (this.#codec = codec), optimizeForLatency: true });
  }

  #decoded(frame) {
    const turn = frame.timestamp;
    this.#draw(frame, turn);
    this.#waiting.get(turn)?.answer(true);
    this.#waiting.delete(turn);
    if (!this.#waiting.size) this.#failures = 0;
  }

  #draw(picture, turn) {
    if (turn > this.#shown) {
      const [width, height] = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
      if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
      this.canvas.getContext("2d").drawImage(picture, 0, 0);
      this.#shown = turn;
    }
    picture.close();
  }

  #check() {
    const [oldest] = this.#waiting.values();
    if (oldest && performance.now() - oldest.cameMs > BEHIND_MS) this.#fail();
  }

  #fail() {
    this.#drop();
    if (++this.#failures >= MAX_FAILURES) use(false);
  }

  #drop() {
    if (this.#decoder?.state === "configured") this.#decoder.close();
    this.#decoder = null;
    for (const { answer } of this.#waiting.values()) answer(false);
    this.#waiting.clear();
  }
}

const hex = (byte) => byte.toString(16).padStart(2, "0");

function screenOf(source) {
  if (!screens.has(source)) screens.set(source, new Screen());
  return screens.get(source);
}

// So that a camera which comes back into view does not begin with an old picture.
export function keepOnly(sources) {
  for (const [source, each] of screens) {
    if (sources.includes(source)) continue;
    each.close();
    screens.delete(source);
  }
}

export function showFrame(source, bytes, answer) {
  screenOf(source).show(bytes, answer);
}

export function screen({ feed: { source }, label }) {
  const paint = (holder) => {
    const { canvas } = screenOf(source);
    if (holder.firstChild !== canvas) holder.replaceChildren(canvas);
  };
  return h("div.screen", { key: "screen", role: "img", "aria-label": label, paint, foreign: true });
}
