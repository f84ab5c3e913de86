// Building elements. Text always goes in as text nodes, so a file's name can never become markup.
"use strict";

const byId = (id) => document.getElementById(id);

/** An HTML element. Attributes named on… are listeners; those that are null or false are left out. */
const el = (tag, attributes, ...children) => dress(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS(byId("stage").namespaceURI, tag), attributes, children);

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. The focus stays with whichever new one has the same data-key. */
function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(2).filter(Boolean));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** Makes a function whose promise settles only if no later call has been made, so stale answers are dropped. */
function latestOnly() {
  let latest;
  return (promise) => {
    latest = promise;
    return new Promise((resolve, reject) => {
      promise.then(
        (value) => latest === promise && resolve(value),
        (error) => latest === promise && reject(error),
      );
    });
  };
}

/** Follow the pointer from a pointerdown until it is lifted. */
function drag(event, onMove, onEnd = () => {}) {
  event.preventDefault();
  const listening = new AbortController();
  addEventListener("pointermove", onMove, listening);
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(
      name,
      (last) => {
        listening.abort();
        onEnd(last);
      },
      listening,
    );
  }
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
