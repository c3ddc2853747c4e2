// Past requests, and one of them with its video and its outcome.

import { h } from "./dom.js";
import { button, card, empty, icon, lines, scrolled } from "./parts.js";

const LONGEST_GAP_MS = 1500;
const TYPING_MS = 300;

export class History {
  #list = { requests: null, older: 0 };
  #filter = "";
  #loads = 0;
  #open = null;
  #frame = 0;
  #playing = 0;
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  // `number` is that of the request to open, or 0.
  async show(number) {
    this.#pause();
    [this.#open, this.#frame] = [number ? { number } : null, 0];
    if (!this.#list.requests) this.#load();
    if (!number) return;
    const found = await get(`api/history/${number}`);
    if (this.#open?.number === number) this.#open = { number, ...found };
    this.#redraw();
  }

  leave() {
    this.#pause();
    this.#loads++;
    this.#list = { requests: null, older: 0 };
  }

  // Only the latest load counts, so a double click adds no row twice.
  async #load(before) {
    const load = ++this.#loads;
    const page = await get(`api/history?${new URLSearchParams({ before: before ?? "", filter: this.#filter })}`);
    if (load !== this.#loads) return;
    const requests = [...(before ? this.#list.requests : []), ...(page.requests ?? [])];
    this.#list = { ...page, requests };
    this.#redraw();
  }

  view() {
    const refresh = button({ text: "Refresh" }, () => this.#load(), { class: "small" });
    const search = h("input", {
      key: "filter", type: "search", maxlength: 100, "aria-label": "Filter the past requests",
      placeholder: "Robot, person, ending or YYYY-MM-DD",
      oninput: (event) => {
        const typed = (this.#filter = event.target.value);
        setTimeout(() => typed === this.#filter && this.#load(), TYPING_MS);
      },
      paint: (input) => input.value !== this.#filter && (input.value = this.#filter),
    });
    return h(
      "div.archive",
      { key: "history", class: this.#open && "opened" },
      card("past", "Past requests", refresh, search, scrolled("List of past requests", this.#rows())),
      card("request", "Request", this.#open && h("a", { href: "#history" }, "Close"), this.#details()),
    );
  }

  #rows() {
    const { requests, older, error } = this.#list;
    if (!requests) return empty("Loading…");
    const row = ({ number, tone, sign, title, who, when, ending }) =>
      h(
        "li",
        h(
          "a",
          { href: `#history/${number}`, "data-tone": tone, "aria-current": number === this.#open?.number },
          icon(sign),
          h("span.text", h("b", title), h("span.muted", who)),
          h("span.aside", h("b", ending), h("span.muted", when)),
        ),
      );
    return [
      requests.length ? h("ul.rows", requests.map(row)) : !error && empty(this.#filter ? "No request matches." : "No request has closed yet."),
      error && empty(error),
      older > 0 && button({ text: "Show older requests" }, () => this.#load(older)),
    ];
  }

  #details() {
    const open = this.#open;
    if (!open) return empty("Choose a request to see its video and how it ended.");
    if (!open.title) return empty(open.error ?? "Loading…");
    return scrolled(
      "Video and course of the request",
      h("div.title", h("h3", open.title), h("span.pill", { "data-tone": open.tone }, open.ending)),
      open.question && question(open.question),
      h("div.replay", { key: "course" }, this.#player(open), lines(open.lines, "")),
    );
  }

  #player({ number, frames_s, no_video }) {
    if (!frames_s.length) return h("div.player", empty(no_video));
    const seek = (event) => {
      this.#pause();
      this.#frame = Number(event.target.value);
      this.#redraw();
    };
    const time = `${Math.round(frames_s[this.#frame])} s`;
    return h(
      "div.player",
      h("img", { src: `api/history/${number}/frames/${this.#frame}`, alt: `The robot's camera at ${time}` }),
      h(
        "div.transport",
        button({ action: "play", text: this.#playing ? "‖ Pause" : "▶ Play" }, () => this.#toggle()),
        h("input", {
          type: "range", max: frames_s.length - 1, "aria-label": "Time since the request", "aria-valuetext": time,
          oninput: seek, paint: (slider) => (slider.value = this.#frame),
        }),
        h("span", time),
      ),
    );
  }

  #toggle() {
    if (this.#playing) this.#pause();
    else this.#play(this.#frame + 1 < this.#open.frames_s.length ? this.#frame : 0);
    this.#redraw();
  }

  #play(frame) {
    const gapMs = 1000 * (this.#open.frames_s[frame + 1] - this.#open.frames_s[frame]);
    this.#frame = frame;
    this.#playing = gapMs >= 0 ? setTimeout(() => this.#play(frame + 1), Math.min(gapMs, LONGEST_GAP_MS)) : 0;
    this.#redraw();
  }

  #pause() {
    clearTimeout(this.#playing);
    this.#playing = 0;
  }
}

function question({ text, choices, picture }) {
  const lacking = "The question had no picture, or its recording has been deleted.";
  return h(
    "div.replay",
    { key: "question" },
    h("div.player", picture ? h("img", { src: picture, alt: "The picture that came with the question" }) : h("p.muted", lacking)),
    h("div", h("p", h("b", text)), lines(choices, "No answer was given.")),
  );
}

async function get(address) {
  try {
    return await (await fetch(address)).json();
  } catch {
    return { error: "The server cannot be reached." };
  }
}
