// What the dialog says of an image: its repeat in plain words, record, colours, matches, tile and history.

/** @import { Attributes, Child, Children } from "../dom.js" */
/** @import { Cell, Details } from "../types.js" */

import { address } from "../address.js";
import { catalogue, isLive } from "../catalogue.js";
import { el } from "../dom.js";
import { words } from "../words.js";
import { placeOf, vectorsOf } from "./geometry.js";
import { historyList } from "./history.js";
import { matchList } from "./matches.js";
import { relativeLists } from "./relatives.js";
import { ruler } from "./ruler.js";
import { tileMaker } from "./tile.js";

// A BIC ratio this near 1 is a narrow verdict. An image with no trace of a repeat is three times as far.
const NARROW_RATIO = 0.005;
const NOTICEABLE_SKEW = 0.5; // degrees

/** @type {Record<string, string>} */
const SCALE_SOURCES = {
  ruler: "a ruler",
  record: "its record",
  folder: "its folder",
  dpi: "the file’s DPI",
  duplicate: "another copy",
  view: "another view",
  dimensions: "the object’s dimensions",
};

/**
 * Confidence is the chance that the answer is right. It is never much above 0.97.
 * @type {[least: number, meaning: string][]}
 */
const CERTAINTIES = [
  [0.9, "sure"],
  [0.5, "likely, but worth a look"],
  [0, "a close call"],
];

/**
 * @param {string} title
 * @param {Children[]} body
 */
const section = (title, ...body) => el("section", null, el("h3", null, title), ...body);

/** @param {[name: string, value: Child][]} rows Those with no value are left out. */
const table = (rows) =>
  el(
    "dl",
    null,
    rows.filter(([, value]) => value).map(([name, value]) => [el("dt", null, name), el("dd", null, value)]),
  );

/** @param {Cell} cell */
const vectorsText = (cell) =>
  vectorsOf(cell)
    .map(([x, y], index) => `t${index + 1} (${words.number(x, 1)}, ${words.number(y, 1)})`)
    .join(", ");

/**
 * A link that closes the image and shows the others that share a value with it.
 * @param {Record<string, string>} filter
 * @param {Attributes | null} attributes
 * @param {Children[]} children
 */
const filterLink = (filter, attributes, ...children) =>
  el("a", { href: `#${new URLSearchParams(filter)}`, ...attributes }, ...children);

/** @param {Details} image */
function layout(image) {
  const name = image.repeat_layout;
  if (!name) return null;
  if (name === "drop") return `Each column drops by ${words.percent(image.repeat_drop ?? 0)} of the height`;
  const [other, across, down] = catalogue.about.equivalentLayouts[name] ?? [];
  if (!other) return words.value(name);
  const size = words.shownSize({
    repeat_width_px: across * (image.repeat_width_px ?? 0),
    repeat_width_cm: across * (image.repeat_width_cm ?? 0),
    repeat_height_px: down * (image.repeat_height_px ?? 0),
    repeat_height_cm: down * (image.repeat_height_cm ?? 0),
  });
  return `${words.value(name)}, the same as a ${words.value(other).toLowerCase()} of ${size}`;
}

/**
 * The ratio is the model's, whatever a curator has decided since.
 * @param {Details} image
 */
function evidence({ bic_ratio: ratio, kind, model }) {
  if (ratio == null) return null;
  const rival = (model?.kind ?? kind) === "one_way" ? "a stripe or border" : "no repeat";
  const margin = Math.abs(ratio - 1) < NARROW_RATIO ? ", but only just" : "";
  return `${ratio.toFixed(3)}: the best explanation is ${ratio > 1 ? "a two-way repeat" : rival}${margin}`;
}

/** @param {Details} image */
function certainty({ confidence }) {
  if (confidence == null) return null;
  return `${confidence.toFixed(2)}: ${CERTAINTIES.find(([least]) => confidence >= least)?.[1]}`;
}

/** @param {Details} image */
function repeatSection(image) {
  const { model, wallpaper_group: group } = image;
  const skew = image.skew_degrees ?? 0;
  const inView = Object.entries({ across: image.repeats_across, down: image.repeats_down });
  const modelVectors = model && model.kind !== "irregular" ? `: ${vectorsText(model)}` : "";
  return section(
    "Repeat",
    table([
      ["Kind", words.value(image.kind)],
      ["Layout", layout(image)],
      ["Size", ["cm", "in", "px"].flatMap((unit) => words.size(image, unit) ?? []).join(" · ")],
      [
        "In view",
        inView.flatMap(([way, count]) => (count ? `${words.number(count, 1)} ${way}` : [])).join(", "),
      ],
      ["Symmetry", group && `${group}: ${words.symmetry(group)}`],
      ["Mirror repeat", image.is_mirror_repeat && "Yes"],
      ["Lattice", image.lattice_class && words.value(image.lattice_class)],
      [
        "Lies askew",
        Math.abs(skew) >= NOTICEABLE_SKEW &&
          `${words.number(Math.abs(skew), 1)}° ${skew > 0 ? "clockwise" : "anticlockwise"}`,
      ],
      ["Traced", image.mesh_coverage ? `${words.percent(image.mesh_coverage)} of the image` : null],
      ["The model said", model && words.value(model.kind) + modelVectors],
      [model ? "Its BIC ratio" : "BIC ratio", evidence(image)],
      [model ? "Its confidence" : "Confidence", certainty(image)],
    ]),
  );
}

/** @param {Details} image */
function recordSection({ record }) {
  const { metadata, facets } = catalogue.about;
  /** @type {[string, Child][]} */
  const rows = metadata.map((column, index) => {
    const value = record[index];
    const isFacet = value && facets.some((facet) => facet.column === column);
    return [words.label(column), isFacet ? filterLink({ where: `${column}=${value}` }, null, value) : value];
  });
  return record.some(Boolean) && section("Record", table(rows));
}

/** @param {Details} image */
function pageSection(image) {
  if (!image.piece) return null;
  const [x, y, width, height] = placeOf(image);
  const shares = [x / image.width, y / image.height, width / image.width, height / image.height];
  const links = image.pieces.map(([id]) => {
    const number = id.slice(id.lastIndexOf("#") + 1);
    const attributes = { href: address.after({ open: id }), "aria-current": id === image.id && "true" };
    return el("li", null, el("a", { ...attributes, "aria-label": `Piece ${number}` }, number));
  });
  return section(
    `Piece ${image.piece} of ${image.piece_count}`,
    el("ul", { id: "pieces" }, links),
    table([
      ["On its page", `${width} × ${height} px at ${x}, ${y}`],
      ["IIIF region", `pct:${shares.map((share) => Number((100 * share).toFixed(4)))}`],
    ]),
  );
}

/** @param {Details} image */
function colourSection(image) {
  const bands = (image.colours ?? []).map(({ hex, share }) => {
    const title = `${hex}, ${words.percent(share)}${hex === image.ground_colour ? ", the ground" : ""}`;
    const attributes = { title, "aria-label": title, style: { background: hex, flexGrow: String(share) } };
    return isLive() ? filterLink({ colour: hex }, attributes) : el("span", { role: "img", ...attributes });
  });
  return bands.length > 0 && section("Colours", el("div", { class: "palette" }, bands));
}

/** @param {Details} image */
function scale({ scale_ppi: ppi, scale_source: source }) {
  if (!ppi) return "Not known";
  return `${words.number(ppi, 1)} px to the inch of cloth${source ? `, from ${SCALE_SOURCES[source]}` : ""}`;
}

/** @param {Details} image */
function fileSection(image) {
  return section(
    image.piece ? "Page" : "Image",
    table([
      ["Size", `${words.number(image.width)} × ${words.number(image.height)} px`],
      ["Scale", scale(image)],
      ["Vectors", image.kind !== "irregular" && vectorsText(image)],
      ["Crop", `${image.crop_width} × ${image.crop_height} px at ${image.crop_x}, ${image.crop_y}`],
      [image.piece ? "The crop’s IIIF region" : "IIIF region", image.iiif_region],
    ]),
    isLive() && ruler(image),
  );
}

/** @param {Details} image */
export function factsOf(image) {
  return [
    pageSection(image),
    repeatSection(image),
    recordSection(image),
    colourSection(image),
    ...relativeLists(image).map(([title, body]) => section(title, body)),
    catalogue.about.hasMatches !== false && section("Most alike", matchList(image)),
    isLive() && image.kind !== "irregular" && section("Tile", tileMaker(image)),
    image.history?.length ? section("History", historyList(image)) : null,
    fileSection(image),
  ];
}
