// The experimenter's card: a sitting's progress and sensors, with pause, redo and notes.

import { h } from "./dom.js";
import { bar, button, card, empty, scrolled, table } from "./parts.js";

const MAX_NOTE = 1000;

// The note stays in its field until the log has it, so that a refusal or a change of tab loses nothing.
const note = { text: "", sent: "", copies: 0 };

export function studyCard({ title, state, share, live, paused, phase, waiting, redoable, sensors, log }, link) {
  const send = (intent, atMs) => link.send({ do: "study", ...intent }, atMs);
  const copies = (said) => log.filter(({ text }) => text.includes(said.trim())).length;
  if (note.sent && copies(note.sent) > note.copies) {
    if (note.text.startsWith(note.sent)) note.text = note.text.slice(note.sent.length);
    note.sent = "";
  }
  const noted = (text) => {
    Object.assign(note, { sent: text, copies: copies(text) });
    return { action: "note", text };
  };
  const typing = {
    oninput: (event) => (note.text = event.target.value),
    paint: (field) => field.value !== note.text && (field.value = note.text),
  };
  const form = (name, intent, ...fields) => {
    const onsubmit = (event) => {
      event.preventDefault();
      send(intent(event.target.elements[0].value), event.timeStamp);
      if (name === "Redo") event.target.reset();
    };
    return h("form.controls", { key: name, onsubmit }, fields, h("button.button", { disabled: !live }, name));
  };
  const pause = paused ? { action: "resume", text: "▶ Resume the study", tone: "info" } : { action: "pause", text: "‖ Pause the study" };
  const line = ({ text, below }) => h("li", h("span.text", text), h("span.aside", below));
  return card(
    "study", `Study: ${title}`, state,
    bar(share),
    waiting && h("p.waiting", { role: "alert" }, h("b", waiting)),
    h(
      "div.orders",
      button(pause, (atMs) => send({ action: pause.action }, atMs), { disabled: !live }),
      phase === "done" && button({ text: "End the sitting", tone: "good" }, (atMs) => send({ action: "end" }, atMs), { disabled: !live }),
      form(
        "Redo", (trial) => ({ action: "redo", number: Number(trial) }),
        h(
          "select", { "aria-label": "Trial to do again", required: true },
          h("option", { value: "" }, "Trial…"),
          redoable.map((number) => h("option", { key: number, value: number }, `Trial ${number}`)),
        ),
      ),
      form(
        "Add note", noted,
        h("input", { "aria-label": "Note", placeholder: "A note on this sitting", maxlength: MAX_NOTE, required: true, autocomplete: "off", ...typing }),
      ),
    ),
    h(
      "div.halves",
      h("div", scrolled("Sensors", table(sensors))),
      h("div", scrolled("Log of the sitting", log.length ? h("ul.lines", log.map(line)) : empty("Nothing has happened yet."))),
    ),
  );
}
