// The catalogue's names and numbers in plain words.
"use strict";

const words = (() => {
  const FACETS = {
    kind: "Kind",
    layout: "Layout",
    lattice_class: "Lattice",
    wallpaper_group: "Symmetry",
    mirror: "Mirror repeat",
    colour: "Colour",
    bic_ratio: "BIC ratio",
    text: "Search",
  };
  const VALUES = {
    regular: "Repeating",
    deformed: "Repeating, draped",
    one_way: "Stripe or border",
    irregular: "No repeat",
    half_drop: "Half-drop",
    drop: "Other drop",
    unreviewed: "Not reviewed",
  };
  const SYMMETRIES = {
    p1: "no turn or mirror",
    p2: "half turns",
    pm: "parallel mirrors",
    pg: "glides: flipped and shifted",
    cm: "staggered mirrors",
    pmm: "mirrors both ways",
    pmg: "mirrors one way, glides the other",
    pgg: "glides both ways",
    cmm: "staggered mirrors both ways",
    p4: "quarter turns",
    p4m: "quarter turns on mirrors",
    p4g: "quarter turns between mirrors",
    p3: "third turns",
    p3m1: "third turns, all on mirrors",
    p31m: "third turns, some between mirrors",
    p6: "sixth turns",
    p6m: "sixth turns on mirrors",
  };

  const label = (name) => (name[0].toUpperCase() + name.slice(1)).replaceAll("_", " ");
  const value = (name) => VALUES[name] ?? (name in SYMMETRIES ? name : label(name));
  const number = (amount, digits = 0) => amount.toLocaleString("en", { maximumFractionDigits: digits });
  const percent = (share) => `${number(100 * share)}%`;
  const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

  /** The repeat's size in px, cm or in; null if it is not known in that unit. */
  function size(image, unit) {
    const stored = unit === "px" ? "px" : "cm";
    const [width, height] = ["width", "height"].map((side) => {
      const length = image[`repeat_${side}_${stored}`];
      return (
        length && (unit === "px" ? number(length) : number(length / source.about.centimetresIn[unit], 1))
      );
    });
    if (width && height) return [width, "×", height, unit].join("\u00a0");
    return width || height ? `every ${width || height} ${unit}` : null;
  }

  /** A line such as "Half-drop · 12 × 18 cm". */
  function summary(image) {
    if (!image.repeat_layout) return value(image.kind);
    const layout = image.repeat_layout === "drop" ? "Drop" : value(image.repeat_layout);
    const unit = state.get("unit") || "cm";
    return `${layout} · ${size(image, unit) ?? size(image, "px")}`;
  }

  return {
    label,
    value,
    number,
    percent,
    count,
    size,
    summary,
    facet: (name) => FACETS[name] ?? label(name),
    symmetry: (group) => SYMMETRIES[group],
    name: (image) => image.title || image.path.split("/").pop(),
  };
})();
