// What the detail view says of an image: its repeat in plain words, colours, tile, matches and record.
"use strict";

const facts = (() => {
  const SAME_DESIGN = 0.35; // a distance under which two images nearly always show one design
  const NARROW_RATIO = 0.005; // from 1; an image with no trace of a repeat is three times as far
  // Confidence ranks images and is no probability. About a tenth of them fall under 0.8.
  const CERTAINTIES = [
    [0.8, "well ahead of any other answer"],
    [0.5, "less sure than most, so worth a look"],
    [0, "a close call"],
  ];
  let likeness = "design";
  let tileAddress;

  const section = (title, ...body) => el("section", null, el("h3", null, title), ...body);
  const table = (rows) =>
    el(
      "dl",
      null,
      rows.filter(([, value]) => value).map(([name, value]) => [el("dt", null, name), el("dd", null, value)]),
    );
  const vector = (x, y) => x != null && `(${words.number(x, 1)}, ${words.number(y, 1)})`;
  const vectors = (image, prefix = "") =>
    ["t1", "t2"]
      .filter((t) => image[`${prefix}${t}_x`] != null)
      .map((t) => `${t} ${vector(image[`${prefix}${t}_x`], image[`${prefix}${t}_y`])}`)
      .join(", ");

  /** Close the image and show the others that share a value with it. */
  const filterLink = (name, value, attributes, ...children) =>
    el("a", { href: `#${new URLSearchParams({ [name]: value })}`, ...attributes }, ...children);

  function layout(image) {
    const { repeat_layout: name, repeat_drop: drop } = image;
    if (name === "drop") return `Each column drops by ${words.percent(drop)} of the height`;
    const [other, across, down] = source.about.equivalentLayouts[name] ?? [];
    if (!other) return name && words.value(name);
    const renamed = {};
    for (const unit of ["px", "cm"]) {
      renamed[`repeat_width_${unit}`] = image[`repeat_width_${unit}`] * across;
      renamed[`repeat_height_${unit}`] = image[`repeat_height_${unit}`] * down;
    }
    const size = words.size(renamed, state.get("unit") || "cm") ?? words.size(renamed, "px");
    return `${words.value(name)}, the same as a ${words.value(other).toLowerCase()} of ${size}`;
  }

  /** The ratio is the model's, whatever a curator has decided since. */
  function evidence({ bic_ratio: ratio, kind, model_kind: modelKind }) {
    if (ratio == null) return null;
    const rival = (modelKind ?? kind) === "one_way" ? "a stripe or border" : "no repeat";
    const best = ratio > 1 ? "a two-way repeat" : rival;
    const margin = Math.abs(ratio - 1) < NARROW_RATIO ? ", but only just" : "";
    return `${ratio.toFixed(3)}: the best explanation is ${best}${margin}`;
  }

  function certainty(confidence) {
    if (confidence == null) return null;
    const [, meaning] = CERTAINTIES.find(([least]) => confidence >= least);
    return `${confidence.toFixed(2)}: ${meaning}`;
  }

  function repeatSection(image) {
    const inView = [
      [image.repeats_across, "across"],
      [image.repeats_down, "down"],
    ].filter(([count]) => count);
    const skew = Math.abs(image.skew_degrees);
    const modelVectors = image.model_kind !== "irregular" && vectors(image, "model_");
    return section(
      "Repeat",
      table([
        ["Kind", words.value(image.kind)],
        ["Layout", layout(image)],
        [
          "Size",
          ["cm", "in", "px"]
            .map((unit) => words.size(image, unit))
            .filter(Boolean)
            .join(" · "),
        ],
        ["In view", inView.map(([count, way]) => `${words.number(count, 1)} ${way}`).join(", ")],
        [
          "Symmetry",
          image.wallpaper_group && `${image.wallpaper_group}: ${words.symmetry(image.wallpaper_group)}`,
        ],
        ["Mirror repeat", image.is_mirror_repeat && "Yes"],
        ["Lattice", image.lattice_class && words.value(image.lattice_class)],
        [
          "Lies askew",
          skew >= 0.5 &&
            `${words.number(skew, 1)}° ${image.skew_degrees > 0 ? "clockwise" : "anticlockwise"}`,
        ],
        ["Traced", image.mesh_coverage && `${words.percent(image.mesh_coverage)} of the image`],
        [
          "The model said",
          image.corrected && [words.value(image.model_kind), modelVectors].filter(Boolean).join(": "),
        ],
        [image.corrected ? "Its BIC ratio" : "BIC ratio", evidence(image)],
        [image.corrected ? "Its confidence" : "Confidence", certainty(image.confidence)],
      ]),
    );
  }

  function colourSection(image) {
    const bands = (image.colours ?? []).map(({ hex, share }) => {
      const title = `${hex}, ${words.percent(share)}${hex === image.ground_colour ? ", the ground" : ""}`;
      const attributes = { title, "aria-label": title, style: { background: hex, flexGrow: share } };
      return source.isLive ? filterLink("colour", hex, attributes) : el("span", attributes);
    });
    return bands.length > 0 && section("Colours", el("div", { class: "palette" }, bands));
  }

  function tileSection(image) {
    const body = el("div", { id: "tile" });
    async function make() {
      fill(body, el("p", { role: "status" }, "Combining the repeats…"));
      try {
        const blob = await source.tile(image);
        if (!body.isConnected) return;
        const { width, height } = await createImageBitmap(blob);
        URL.revokeObjectURL(tileAddress);
        tileAddress = URL.createObjectURL(blob);
        const style = {
          backgroundImage: `url(${tileAddress})`,
          backgroundSize: width >= height ? "33.34% auto" : "auto 33.34%",
        };
        const download = `${image.path
          .split("/")
          .pop()
          .replace(/\.[^.]*$/, "")}-tile.png`;
        fill(
          body,
          el(
            "p",
            null,
            el("a", { href: tileAddress, download }, "Download the tile"),
            ` (PNG, ${width} × ${height} px)`,
          ),
          el("p", null, `${words.summary(image)}. Lay the tile in straight rows, as here.`),
          el("div", { class: "tiled", role: "img", "aria-label": "The tile, laid edge to edge", style }),
        );
      } catch (error) {
        fill(body, el("p", { class: "error", role: "alert" }, error.message));
      }
    }
    fill(body, el("button", { onclick: make }, "Make a seamless tile"));
    return source.isLive && image.kind !== "irregular" && section("Tile", body);
  }

  function matchCards(matches, by) {
    const caption = (match) =>
      by === "design" && match.distance < SAME_DESIGN ? "Same design" : words.summary(match);
    return matches.length ? matches.map((match) => card(match, caption(match))) : el("li", null, "None.");
  }

  function similarSection(image) {
    const [list, choices, latest] = [
      el("ul", { class: "cards small", id: "matches" }),
      el("div", { class: "switch" }),
      latestOnly(),
    ];
    const hasCell = ["regular", "deformed"].includes(image.kind);
    function search(by) {
      const choice = (one) =>
        el(
          "button",
          {
            "aria-pressed": String(one === by),
            "data-key": one,
            onclick: () => search((likeness = one)),
          },
          `By ${one}`,
        );
      fill(choices, choice("design"), choice("geometry")).hidden = !hasCell;
      latest(source.similar(image, by)).then(
        (matches) => fill(list, matchCards(matches, by)),
        (error) => fill(list, el("li", { class: "error" }, error.message)),
      );
    }
    search(hasCell ? likeness : "design");
    return source.about.hasMatches !== false && section("Most alike", choices, list);
  }

  function recordSection(image) {
    const rows = source.about.metadata.map((column, index) => {
      const value = image.record[index];
      const isFacet = value && source.about.facets.some((facet) => facet.column === column);
      return [words.label(column), isFacet ? filterLink("where", `${column}=${value}`, null, value) : value];
    });
    return rows.some(([, value]) => value) && section("Record", table(rows));
  }

  function fileSection(image) {
    return section(
      "Image",
      table([
        ["Size", `${words.number(image.width)} × ${words.number(image.height)} px`],
        [
          "Scale",
          image.scale_ppi ? `${words.number(image.scale_ppi, 1)} px to the inch of cloth` : "Not known",
        ],
        ["Vectors", image.kind !== "irregular" && vectors(image)],
        ["Crop", `${image.crop_width} × ${image.crop_height} px at ${image.crop_x}, ${image.crop_y}`],
        ["IIIF region", image.iiif_region],
      ]),
    );
  }

  const sections = [repeatSection, recordSection, colourSection, similarSection, tileSection, fileSection];
  return { of: (image) => sections.map((make) => make(image)), matchCards };
})();
