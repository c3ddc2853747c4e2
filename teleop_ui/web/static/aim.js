// A person aims at what they saw a moment ago. A control takes a press only where it has been, with
// the same meaning, for that long, and a click only if the press began on it. Every button and link
// is covered. Its meaning is its `key`, else its address, else its text, with its `data-aim`.

const SETTLE_MS = 700; // As in teleop_ui/aim.py.
const LOOK_MS = 50;
const CONTROLS = "button:not(.stop), a, .picking, .steerable";

const known = new WeakMap(); // For each control: its meaning, since when, its box, and its earlier boxes.
let pressed = null;

// Call it after each render.
export function lookAtControls() {
  const nowMs = performance.now();
  const controls = [...document.querySelectorAll(CONTROLS)].map((control) => [control, boxOf(control)]);
  for (const [control, box] of controls) {
    const meaning = `${control.view?.key ?? control.href ?? control.textContent} ${control.dataset.aim}`;
    let seen = known.get(control);
    if (seen?.meaning !== meaning) {
      if (seen) control.blur();
      known.set(control, (seen = { meaning, sinceMs: nowMs, box, gone: [] }));
    }
    if (String(box) !== String(seen.box)) {
      seen.gone = [...seen.gone.slice(-50), { box: seen.box, atMs: nowMs }];
      seen.box = box;
    }
    const settledMs = Math.max(seen.sinceMs, seen.gone.findLast(({ box: old }) => !covers(old, middle(box)))?.atMs ?? 0);
    const unsettled = nowMs - settledMs < SETTLE_MS ? "true" : null;
    if (control.matches("button, a") && control.ariaDisabled !== unsettled) control.ariaDisabled = unsettled;
  }
}

// When the press of this click went down, so that it applies to what was then on show.
export const beganMs = (click) => (click.detail ? pressed.atMs : click.timeStamp);

// Scrolling is left out, since it is the person's own doing. The top of the page does not scroll.
function boxOf(control) {
  let [x, y] = [0, 0];
  for (let part = control; part && !part.matches(".masthead, .top"); part = part.offsetParent) {
    [x, y] = [x + part.offsetLeft, y + part.offsetTop];
  }
  return [x, y, control.offsetWidth, control.offsetHeight];
}

const middle = ([x, y, width, height]) => [x + width / 2, y + height / 2];
const covers = ([left, top, width, height], [x, y]) => x >= left && x <= left + width && y >= top && y <= top + height;
const within = (value, most) => Math.min(Math.max(value, 0), most);
const settled = (control, atMs) => atMs - known.get(control)?.sinceMs >= SETTLE_MS;

function wasAimedAt(control, { clientX, clientY, timeStamp }) {
  if (!settled(control, timeStamp)) return false;
  const [{ box, gone }, { left, top }] = [known.get(control), control.getBoundingClientRect()];
  const point = [box[0] + within(clientX - left, box[2]), box[1] + within(clientY - top, box[3])];
  return gone.every((old) => timeStamp - old.atMs >= SETTLE_MS || covers(old.box, point));
}

function refuse(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onPress(event) {
  const control = event.target.closest(CONTROLS);
  pressed = control && wasAimedAt(control, event) ? { control, atMs: event.timeStamp } : null;
  if (control && !pressed) refuse(event);
}

function onClick(event) {
  const control = event.target.closest(CONTROLS);
  if (!control) return;
  const began = !event.detail || pressed?.control === control;
  if (!(began && settled(control, beganMs(event)))) refuse(event);
}

// Until then, as on the page that signs in, nothing changes by itself.
export function guardControls() {
  addEventListener("pointerdown", onPress, true);
  addEventListener("click", onClick, true);
  setInterval(lookAtControls, LOOK_MS);
}
