// The chips above the grid, which say what filters are in force and remove them.

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { byId, el, fill } from "../dom.js";
import { lengthIn } from "../lengths.js";
import { words } from "../words.js";

const AS_TYPED = ["search", "text", "shows", "years", "folder"];

/**
 * @param {string} name
 * @param {string} value
 */
function chipText(name, value) {
  if (name === "where") return value.replace(/^([^=<>~!]+)=/, (_, column) => `${words.label(column)}: `);
  const [, end, measure] = name.match(/^(min|max)_(.*)/) ?? [];
  if (!end) return `${words.facet(name)}: ${AS_TYPED.includes(name) ? value : words.value(value)}`;
  const length = catalogue.about.filters[name].sides && lengthIn(value, address.unit());
  return `${words.facet(measure)} ${end === "min" ? "≥" : "≤"} ${length ? `${length} ${address.unit()}` : value}`;
}

export function drawChips() {
  const chosen = [...address.chosen(), ...address.all("shows").map((value) => ["shows", value])];
  const clear = () => address.set(Object.fromEntries(chosen.map(([name]) => [name, null])));
  const chips = chosen.map(([name, value]) =>
    el(
      "button",
      {
        class: "chip",
        title: "Remove this filter",
        "data-key": `${name} ${value}`,
        onclick: () => address.toggle(name, value),
      },
      /^#[0-9a-f]{6}$/i.test(value) && el("span", { class: "dot", style: { background: value } }),
      `${chipText(name, value)} ✕`,
    ),
  );
  fill(
    byId("chips"),
    chips,
    chosen.length > 1 && el("button", { class: "link", onclick: clear }, "Clear all"),
  );
}
