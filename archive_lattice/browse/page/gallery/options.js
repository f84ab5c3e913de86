// The filters that are lists to choose from, each choice with the number of images that it would show.

/** @import { Counts } from "../types.js" */
/** @import { Section } from "./section.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { el, fill } from "../dom.js";
import { words } from "../words.js";
import { folding } from "./section.js";

const FEW = 6; // values of a facet that are shown until more are asked for
const SWATCHES = {
  red: "#ad2e2a",
  pink: "#e8a3b3",
  orange: "#dd7c2c",
  yellow: "#e5c241",
  green: "#50804c",
  blue: "#36598f",
  purple: "#704a84",
  brown: "#77533a",
  cream: "#eee1c2",
  white: "#ffffff",
  grey: "#979797",
  black: "#1d1d1d",
};

/**
 * @param {string} label
 * @param {number} count
 * @param {boolean | null} isOn Null for a button that leads somewhere, and so is never pressed.
 * @param {() => void} onclick
 */
function option(label, count, isOn, onclick) {
  return el(
    "button",
    {
      class: "option",
      "aria-pressed": isOn !== null && String(isOn),
      "data-key": label,
      title: label,
      onclick,
    },
    el("span", null, label),
    " ",
    el("span", { class: "count" }, words.number(count)),
  );
}

/**
 * A section that shows its first few options, and the rest on request.
 * @param {string} key
 * @param {string | HTMLElement} title
 * @param {(counts: Counts) => HTMLElement[]} optionsOf
 * @returns {Section}
 */
function listSection(key, title, optionsOf) {
  const list = el("div");
  const element = folding(key, title, list);
  let isExpanded = false;

  /** @param {Counts} counts */
  function draw(counts) {
    const options = optionsOf(counts);
    const isWhole = isExpanded || options.length <= FEW + 1;
    const shown = options.filter((one, place) => isWhole || place < FEW || one.ariaPressed === "true");
    const expand = () => {
      isExpanded = true;
      draw(counts);
    };
    const hidden = options.length - shown.length;
    fill(list, shown, hidden > 0 && el("button", { class: "link", onclick: expand }, `${hidden} more`));
    element.hidden = !options.length;
  }
  return { element, draw };
}

/** @param {string} key The name of a filter that takes one of a fixed set of values. */
export function valueSection(key) {
  return listSection(key, words.facet(key), (counts) =>
    counts[key].map(([found, count]) => {
      const value = String(found);
      const names = value === "half_drop" ? [value, "brick"] : [value];
      const label = value === "half_drop" ? "Half-drop or brick" : words.value(value);
      const isOn = names.some((name) => address.all(key).includes(name));
      const meaning = words.symmetry(value);
      return option(meaning ? `${label} · ${meaning}` : label, count, isOn, () =>
        address.toggle(key, ...names),
      );
    }),
  );
}

/**
 * @param {string} key
 * @param {string} column A column of the metadata, whose values match whatever their case.
 */
export function metadataSection(key, column) {
  return listSection(key, words.label(column), (counts) =>
    counts[key].map(([value, count]) => {
      const condition = `${column}=${value}`;
      const spellings = address.all("where").filter((one) => one.toLowerCase() === condition.toLowerCase());
      return option(String(value), count, spellings.length > 0, () =>
        address.toggle("where", condition, ...spellings),
      );
    }),
  );
}

export function folderSection() {
  const title = el("span");
  return listSection("folder", title, (counts) => {
    const current = address.get("folder").replace(/\/+$/, "");
    const parent = current.split("/").slice(0, -1).join("/");
    title.textContent = current ? `Inside ${words.fileName(current)}` : "Folder";
    const inside = counts.folder.map(([folder, count]) =>
      option(words.fileName(String(folder)), count, null, () => address.set({ folder })),
    );
    const up = el(
      "button",
      { class: "link", onclick: () => address.set({ folder: parent }) },
      `← ${parent || "All folders"}`,
    );
    return current ? [up, ...inside] : inside;
  });
}

/** @returns {Section} */
export function colourSection() {
  const swatches = el("div", { class: "swatches" });
  const picker = el("input", { type: "color", value: "#8a3b3b" });
  picker.addEventListener("change", () => address.toggle("colour", picker.value));

  /** @param {Counts} counts */
  function draw(counts) {
    const tally = new Map(counts.colour);
    const buttons = Object.entries(SWATCHES).map(([name, background]) => {
      const [count, isOn] = [tally.get(name) ?? 0, address.all("colour").includes(name)];
      return el(
        "button",
        {
          class: "swatch",
          title: words.label(name),
          "aria-label": `${words.label(name)}, ${words.number(count)}`,
          "aria-pressed": String(isOn),
          "data-key": name,
          disabled: !count && !isOn,
          onclick: () => address.toggle("colour", name),
        },
        el("span", { class: "dot", style: { background } }),
        words.number(count),
      );
    });
    fill(swatches, buttons);
  }
  const exactShade = el("label", { class: "live-only picker" }, picker, "Like this colour");
  return { element: folding("colour", "Colour", swatches, exactShade), draw };
}

/** @returns {Section} */
export function missingSection() {
  const element = el("div");
  function draw() {
    const { missing } = catalogue.about;
    const isOn = address.all("status").includes("missing");
    const flip = () => address.set({ status: isOn ? [] : ["ok", "failed", "missing"] });
    fill(element, missing > 0 && option("Include missing files", missing, isOn, flip));
  }
  return { element, draw };
}
