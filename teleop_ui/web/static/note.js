// The field for a note. What is typed stays in it until the person sends or closes it.

import { h } from "./dom.js";
import { button } from "./parts.js";

const EARLY_MS = 1500;
const CUT_OFF = "This page has lost the seat, so the note was not sent. Copy it if you need it.";

export class Note {
  #draft = null;
  #console = ""; // The server's, which holds the draft.
  #text = "";
  #early = { text: "", untilMs: 0 };
  #link;
  #redraw;

  constructor(link, redraw) {
    [this.#link, this.#redraw] = [link, redraw];
  }

  // The field is a round trip away, and the person may type at once.
  expect() {
    this.#early = { text: "", untilMs: performance.now() + EARLY_MS };
  }

  // Whether this key is text for the note, and so no command.
  takes({ key }) {
    if (key.length > 1) return false;
    if (this.#draft) document.querySelector(".draft textarea")?.focus();
    else if (performance.now() < this.#early.untilMs) this.#early.text += key;
    else return false;
    if (this.#draft && !document.querySelector(".draft textarea")) this.#write(this.#text + key);
    return true;
  }

  follow(seat) {
    const [field, ...buttons] = seat?.draft?.parts[1].parts ?? [];
    const draft = field && { ...field, hint: seat.draft.parts[0].text, buttons };
    if (draft && draft.about !== this.#draft?.about) {
      this.#write(draft.text + (performance.now() < this.#early.untilMs ? this.#early.text : ""));
      this.#early.untilMs = 0;
    }
    const closed = seat?.console === this.#console && !seat.elsewhere && !this.#draft?.cutOff;
    if (draft) [this.#draft, this.#console] = [draft, seat.console];
    else this.#draft = closed || !this.#draft ? null : { ...this.#draft, hint: CUT_OFF, buttons: [{ action: "cancel", text: "Close" }], cutOff: true };
  }

  view(tap) {
    if (!this.#draft) return null;
    const { about, label, most, hint, buttons, cutOff } = this.#draft;
    const paint = (field) => {
      if (field.begun) return;
      Object.assign(field, { begun: true, value: this.#text }).focus();
    };
    const act = (action) => (atMs) => {
      this.#write(this.#text); // Again, in case the link was down.
      tap(action, atMs);
    };
    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      if (buttons.length > 1 && !event.repeat) act("confirm")(event.timeStamp);
    };
    const close = () => ((this.#draft = null), this.#redraw());
    const oninput = (event) => this.#write(event.target.value);
    return h(
      "section.card.draft",
      { key: about, "aria-label": label },
      h("label", h("b", hint), h("textarea", { rows: 2, maxlength: most, oninput, onkeydown, paint })),
      buttons.map((each) => button(each, cutOff ? close : act(each.action))),
    );
  }

  #write(text) {
    this.#text = text.slice(0, this.#draft?.most);
    this.#link.send({ do: "write", text: this.#text });
  }
}
