// The field for a note. What is typed stays in it until the person sends or closes it.

import { h } from "./dom.js";
import { button } from "./parts.js";

const MAX_NOTE = 500;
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
    const draft = seat?.draft;
    if (draft && draft.about !== this.#draft?.about) {
      this.#write(draft.text + (performance.now() < this.#early.untilMs ? this.#early.text : ""));
      this.#early.untilMs = 0;
    }
    const closed = seat?.console === this.#console && !seat.elsewhere && !this.#draft?.cutOff;
    if (draft) [this.#draft, this.#console] = [draft, seat.console];
    else this.#draft = closed || !this.#draft ? null : { ...this.#draft, hint: CUT_OFF, button: "", cutOff: true };
  }

  view(tap) {
    if (!this.#draft) return null;
    const { about, title, hint, button: label, cutOff } = this.#draft;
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
      if (label && !event.repeat) act("confirm")(event.timeStamp);
    };
    const close = cutOff ? () => ((this.#draft = null), this.#redraw()) : act("cancel");
    const oninput = (event) => this.#write(event.target.value);
    return h(
      "section.card.draft",
      { key: about, "aria-label": title },
      h("label", h("b", `${title}. `, h("span.muted", hint)), h("textarea", { rows: 2, maxlength: MAX_NOTE, oninput, onkeydown, paint })),
      label && button({ action: "send", text: label, key: "Enter", tone: "info" }, act("confirm")),
      button({ action: "cancel", text: label ? "Cancel" : "Close" }, close),
    );
  }

  #write(text) {
    this.#text = text.slice(0, MAX_NOTE);
    this.#link.send({ do: "write", text: this.#text });
  }
}
