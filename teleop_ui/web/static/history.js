// Past requests, and one of them with its video and its outcome.

import { h } from "./dom.js";
import { button, card, empty, icon, lines, scrolled } from "./parts.js";

const LONGEST_GAP_MS = 1500;

export class History {
  #list = { requests: null, older: 0 };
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
    if (!number || !this.#list.requests) this.#load();
    if (!number) return;
    const found = await get(`api/history/${number}`);
    if (this.#open?.number === number) this.#open = { number, ...found };
    this.#redraw();
  }

  leave() {
    this.#pause();
    this.#list = { requests: null, older: 0 };
  }

  async #load(before) {
    const page = await get(before ? `api/history?before=${before}` : "api/history");
    const requests = [...(before ? this.#list.requests : []), ...(page.requests ?? [])];
    this.#list = { ...page, requests };
    this.#redraw();
  }

  view() {
    const refresh = button({ text: "Refresh" }, () => this.#load(), { class: "small" });
    return h(
      "div.archive",
      { key: "history", class: this.#open && "opened" },
      card("past", "Past requests", refresh, scrolled("List of past requests", this.#rows())),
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
      requests.length ? h("ul.rows", requests.map(row)) : !error && empty("No request has closed yet."),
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
      h("div.replay", this.#player(open), lines(open.lines, "")),
    );
  }

  #player({ number, frames_s, no_video }) {
    if (!frames_s.length) return h("div.player", empty(no_video));
    const seek = (event) => {
      this.#pause();
      this.#frame = Number(event.target.value);
      this.#redraw();
    };
    const time = `${frames_s[this.#frame].toFixed(0)} s`;
    return h(
      "div.player",
      h("img", { src: `api/history/${number}/frames/${this.#frame}`, alt: `The robot's camera at ${time}` }),
      h(
        "div.transport",
        button({ text: this.#playing ? "‖ Pause" : "▶ Play" }, () => this.#toggle()),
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

async function get(address) {
  try {
    return await (await fetch(address)).json();
  } catch {
    return { error: "The server cannot be reached." };
  }
}
