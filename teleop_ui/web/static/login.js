// Signing in.

import { h, render } from "./dom.js";

const NOTES = {
  "#expired": "That link is not this run's. Use the one that the run printed.",
  "#ended": "Your login has ended. Sign in again.",
  "#again": "That took too long, or began in another browser. Sign in again.",
  "#provider": "Your company's sign-in does not answer. Try again soon, or use a password.",
  "#refused": "Your company account was not admitted. Whoever runs this server can see why in its audit log.",
};
const UNREACHABLE = "The server cannot be reached.";
let serversFault; // Why nobody can sign in.
let hasProvider;

// Who is signed in: an object, null for nobody, or undefined if the server does not answer.
export async function whoAmI() {
  try {
    const answer = await (await fetch("api/login")).json();
    serversFault = answer.error;
    hasProvider = answer.provider;
    return answer.you;
  } catch {
    return undefined;
  }
}

export async function signOut() {
  await fetch("api/logout", { method: "POST" });
  start("");
}

// From a clean page, so that nothing of the last person's stays.
export function start(hash) {
  history.replaceState(null, "", location.pathname + hash);
  location.reload();
}

export function showLogin(root, error = serversFault ?? NOTES[location.hash], busy = false) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
    showLogin(root, "", true);
    try {
      const answer = await fetch("api/login", { method: "POST", body, headers: { "Content-Type": "application/json" } });
      if (answer.ok) start(location.hash in NOTES ? "" : location.hash);
      else showLogin(root, (await answer.json()).error);
    } catch {
      showLogin(root, UNREACHABLE);
    }
  };
  const field = (label, attributes) => h("label", label, h("input", { required: "", ...attributes }));
  render(
    root,
    h(
      "main.login",
      h(
        "form.card",
        { onsubmit },
        h("img", { src: "static/mark.svg", alt: "", width: 44, height: 44 }),
        h("h1", "Sign in to Assist"),
        hasProvider && h("a.button", { href: "oidc/start" }, "Sign in with your company account"),
        field("Name", { name: "name", autocomplete: "username", autocapitalize: "none", autofocus: "", maxlength: 64 }),
        field("Password", { name: "password", type: "password", autocomplete: "current-password" }),
        h("p.error", { role: "alert" }, error),
        h("button.button", { "data-tone": "info", disabled: busy }, busy ? "Signing in…" : "Sign in"),
        h("small", "For a run or a study, open the link that it printed."),
      ),
    ),
  );
}
