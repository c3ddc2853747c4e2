// Views are trees of plain values. Text becomes text nodes only, so it is never markup.

const SVG = "http://www.w3.org/2000/svg";

// h("p.muted", {title: "x"}, "text", [more]). null and false are left out. `paint(element)` runs
// after each render, and owns the children if `foreign`. An element whose `key` changes is replaced.
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const given = rest[0]?.constructor === Object && !rest[0].tag ? rest.shift() : {};
  const { key, paint, foreign, ...attributes } = given;
  attributes.class = [...classes, attributes.class].filter(Boolean).join(" ") || null;
  return { tag, key, paint, foreign, attributes, children: flat(rest) };
}

const flat = (nodes) =>
  nodes.flat(Infinity).filter((node) => node != null && node !== false && node !== "");

export function render(parent, ...nodes) {
  const wanted = flat(nodes);
  const keys = new Set(wanted.map((node) => node.key));
  for (const child of [...parent.childNodes]) {
    if (child.view?.key !== undefined && !keys.has(child.view.key)) child.remove();
  }
  wanted.forEach((node, index) => {
    let element = parent.childNodes[index];
    if (!element || element.view?.key !== node.key || !element.view || element.view.tag !== node.tag) {
      const made = create(node, parent);
      // A keyed element stays for its own turn, and so keeps its focus and its picture.
      if (element && element.view?.key === undefined && node.key === undefined) element.replaceWith(made);
      else parent.insertBefore(made, element ?? null);
      element = made;
    }
    update(element, node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function create(node, parent) {
  if (!node.tag) return document.createTextNode("");
  const drawn = node.tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
}

function update(element, node) {
  const before = element.view;
  element.view = node;
  if (node === before) return;
  if (!node.tag) {
    element.data = node;
    return;
  }
  for (const name of Object.keys({ ...before?.attributes, ...node.attributes })) {
    const value = node.attributes[name];
    if (value === before?.attributes[name]) continue;
    if (name === "style") element.style.cssText = value ?? "";
    else if (name.startsWith("on")) element[name] = value;
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  if (!node.foreign) render(element, node.children);
  node.paint?.(element);
}
