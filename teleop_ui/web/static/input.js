// Keys, fingers, the mouse and a gamepad, as intents. What they do is the server's to decide.

import { h } from "./dom.js";

const NOTES = ["pass_on", "on_site"];
const FULL_PULL_PX = 80;
const SLACK_PX = 6;
const DRAG_MS = 30;
const PAD_MS = 40;
const PAD_STOP = 1;
// The standard mapping's buttons, in the order of ROS's game_controller_node. Back would read as joy_node's LB.
const PAD_ORDER = [0, 1, 2, 3, null, null, null, null, null, 4, 5, 12, 13, 14, 15];

export class Input {
  pull = null; // Where a drag began and is, for the page to draw.
  #held = new Map(); // Each key or finger that is down, with its number.
  #count = 0;
  #dragTimer = 0;
  #padStopped = false;
  #link;
  #note;
  #seated;
  #stop;
  #redraw;

  // `seated()` says whether the operator's view is on show, and `stop()` is what Esc does.
  constructor(link, note, { seated, stop, redraw }) {
    [this.#link, this.#note, this.#seated, this.#stop, this.#redraw] = [link, note, seated, stop, redraw];
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.release(event.code));
    addEventListener("blur", () => this.tellFocus(false));
    addEventListener("focus", () => this.tellFocus());
    document.addEventListener("visibilitychange", () => this.tellFocus());
    addEventListener("contextmenu", (event) => {
      if (event.target.closest?.(".hold, .steerable")) event.preventDefault();
      else this.#letGo(); // The menu would swallow the release.
    });
    for (const ending of ["pointerup", "pointercancel"]) {
      addEventListener(ending, (event) => this.#lift(event), true);
    }
    addEventListener("pointermove", (event) => this.#move(event));
    setInterval(() => this.#readPad(), PAD_MS);
  }

  tellFocus(focused = document.hasFocus() && !document.hidden) {
    this.#link.send({ do: "focus", number: Number(focused) });
    if (!focused) this.#letGo();
  }

  tap(action, atMs) {
    this.#press("tap", action, atMs);
    this.release("tap");
  }

  release(source) {
    if (!this.#held.has(source)) return;
    this.#link.send({ do: "release", number: this.#held.get(source) });
    this.#held.delete(source);
  }

  // The attributes of a button that acts while it is held.
  holding(action) {
    return {
      class: "hold",
      tabindex: -1, // Its key does the same.
      onpointerdown: (event) => event.button === 0 && this.#press(event.pointerId, action, event.timeStamp),
    };
  }

  // The attributes of a view that works as a joystick: press, then pull the way to go.
  steering(enabled) {
    const begin = (event) => {
      if (event.button !== 0 || this.pull || event.target.closest("button")) return;
      const at = [event.clientX, event.clientY];
      this.pull = { pointer: event.pointerId, from: at, to: at };
      this.#press(event.pointerId, "pull", event.timeStamp);
      this.#redraw();
    };
    // Chromium takes a quick pull for a fling, whatever `touch-action` says, and spends the next tap on ending it.
    const ontouchmove = (event) => this.pull && event.preventDefault();
    return enabled ? { class: "steerable", onpointerdown: begin, ontouchmove } : {};
  }

  pullView() {
    const at = ([x, y]) => ({ style: `left: ${x}px; top: ${y}px` });
    return this.pull && h("div.pull", { key: "pull" }, h("i", at(this.pull.from)), h("b", at(this.pull.to)));
  }

  #press(source, action, atMs) {
    this.release(source);
    if (NOTES.includes(action) && !this.#link.view.seat?.phase) this.#note.expect();
    this.#held.set(source, ++this.#count);
    this.#link.send({ do: "press", action, number: this.#count }, atMs);
  }

  #letGo() {
    for (const source of [...this.#held.keys()]) this.release(source);
    if (this.pull) this.#lift({ pointerId: this.pull.pointer });
  }

  #keyDown(event) {
    if (event.isComposing) return;
    const key = latin(event);
    if (key === "escape") {
      event.preventDefault(); // It would also empty a search field.
      return event.repeat || this.#stop();
    }
    if (!this.#seated()) return;
    if (key === "meta" || key === "alt") return this.#letGo(); // Releases go missing under them.
    const shortcut = event.metaKey || event.altKey || (event.ctrlKey && !/^(arrow|control|shift)/.test(key));
    const native = event.target.closest("button, a") && (key === "enter" || key === " ");
    if (shortcut || native || event.target.closest("input, select, textarea")) return;
    if (!event.repeat && this.#note.takes(event)) return;
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code);
    const action = this.#link.view.seat?.keys?.[digit && !key.startsWith("arrow") ? digit[1] : key];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) this.#press(event.code, action, event.timeStamp);
  }

  #move(event) {
    if (event.pointerId !== this.pull?.pointer) return;
    if (!event.buttons) return this.#lift(event);
    Object.assign(this.pull, { to: [event.clientX, event.clientY], atMs: event.timeStamp });
    this.#redraw();
    this.#dragTimer ||= setTimeout(() => this.#sendPull(), DRAG_MS);
  }

  #sendPull() {
    const { from, to, atMs } = this.pull;
    const values = [to[0] - from[0], from[1] - to[1]];
    this.#dragTimer = 0;
    this.#link.send(
      { do: "drag", values: values.map((px) => (Math.abs(px) > SLACK_PX ? px / FULL_PULL_PX : 0)) },
      atMs,
    );
  }

  #lift({ pointerId }) {
    this.release(pointerId);
    if (pointerId !== this.pull?.pointer) return;
    clearTimeout(this.#dragTimer);
    [this.pull, this.#dragTimer] = [null, 0];
    this.#redraw();
  }

  #readPad() {
    const pad = [...(navigator.getGamepads?.() ?? [])].find((each) => each?.mapping === "standard");
    if (!pad) return;
    const buttons = PAD_ORDER.map((place) => Number(pad.buttons[place]?.pressed ?? 0));
    if (buttons[PAD_STOP] && !this.#padStopped) this.#stop();
    this.#padStopped = Boolean(buttons[PAD_STOP]);
    buttons[PAD_STOP] = 0;
    if (this.#link.state !== "live" || !this.#seated()) return;
    this.#link.send({ do: "pad", values: pad.axes.slice(0, 4).map((axis) => -axis), buttons });
  }
}

// On a layout without Latin letters, a letter key counts by its place.
function latin({ key, code }) {
  const place = /^Key([A-Z])$/.exec(code);
  return (place && /^[^ -~]$/.test(key) ? place[1] : key).toLowerCase();
}
