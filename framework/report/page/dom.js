// Builds elements. Strings become text nodes and never markup, which keeps every name inert.

// The first of `parts` may be an object of attributes, in which a function is a listener.
function fill(node, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(parts));
  return node;
}

// Lets callers write `condition && child`, and nest lists.
const present = (children) => children.flat(Infinity).filter((child) => child);

const html = (tag, ...parts) => fill(document.createElement(tag), parts);
const svg = (tag, ...parts) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

const box = (classes, ...children) => html("div", { class: classes }, children);
const span = (classes, ...children) => html("span", { class: classes }, children);
const small = (...children) => html("small", children);
const remark = (text) => html("p", { class: "faint" }, text);
const fold = (summary, ...inside) => html("details", html("summary", summary), inside);
const link = (href, text) => html("a", { href }, text);
