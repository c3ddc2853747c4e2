// The filters that History and Failures share, and the loading of what they select.

import { h } from "./dom.js";

const TYPING_MS = 300;

export class Filters {
  values;
  #changed;

  constructor(changed, values = {}) {
    [this.#changed, this.values] = [changed, values];
  }

  get given() {
    return Object.entries(this.values).filter(([, value]) => value);
  }

  query(more = {}) {
    return new URLSearchParams([...this.given, ...Object.entries(more)]);
  }

  set(values) {
    this.values = values;
    this.#changed();
  }

  // `choices` has each value's label. A menu with nothing to choose between is left out.
  menu(name, label, choices = {}, any = "Any") {
    const value = this.values[name] ?? "";
    const options = Object.entries({ ...(value && { [value]: value }), ...choices });
    if (options.length < 2 && !value) return null;
    const onchange = (event) => this.set({ ...this.values, [name]: event.target.value });
    return h(
      "label.filter",
      { key: name },
      h("span", label),
      h(
        "select",
        { "aria-label": label, onchange, paint: (menu) => (menu.value = value) },
        h("option", { value: "" }, any),
        options.map(([each, text]) => h("option", { value: each }, text)),
      ),
    );
  }

  field(name, label, attributes) {
    const oninput = (event) => {
      const typed = event.target.value;
      this.values = { ...this.values, [name]: typed };
      setTimeout(() => typed === this.values[name] && this.#changed(), TYPING_MS);
    };
    // A date that is half typed has no value yet, and must be left alone.
    const paint = (input) => input.value !== (this.values[name] ?? "") && (input.value = this.values[name] ?? "");
    return h("label.filter", { key: name, class: name }, h("span", label), h("input", { ...attributes, oninput, paint }));
  }
}

export async function get(address) {
  try {
    return await (await fetch(address)).json();
  } catch {
    return { error: "The server cannot be reached." };
  }
}
