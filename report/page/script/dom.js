// Makes an element with these properties and children. A string child is text, never markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label, name, title = "") {
  return element("button", { type: "button", name, title }, label);
}

// Listens on the whole page, as parts come and go, for events on what a selector matches.
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}
