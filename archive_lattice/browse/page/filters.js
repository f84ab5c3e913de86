// The filters beside the grid, and the chips that say which are in force.
"use strict";

const filterPanel = (() => {
  const FEW = 6; // values of a facet shown until more are asked for
  const ORDER = [
    "kind",
    "layout",
    "colour",
    "bic_ratio",
    "size",
    "folder",
    "where",
    "wallpaper_group",
    "lattice_class",
    "mirror",
    "review",
  ];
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
  const SIDES = { repeat: "Longer side", repeat_width: "Width", repeat_height: "Height" };
  const expanded = new Set();
  const folded = new Set(["lattice_class", "mirror"]);
  const latest = latestOnly();
  let counts = {};

  function section(key, title, ...body) {
    const remember = ({ target }) => (target.open ? folded.delete(key) : folded.add(key));
    return el(
      "details",
      { open: !folded.has(key), "data-facet": key, ontoggle: remember },
      el("summary", { "data-key": key }, title),
      ...body,
    );
  }

  function option(key, label, count, isOn, onclick, hint) {
    return el(
      "button",
      {
        class: "option",
        "aria-pressed": String(isOn),
        "data-key": `${key} ${label}`,
        title: hint ?? label,
        onclick,
      },
      el("span", null, label),
      el("span", { class: "count" }, words.number(count)),
    );
  }

  function list(key, title, options) {
    if (!options.length) return null;
    const isCut = options.length > FEW + 1 && !expanded.has(key);
    const shown = isCut ? options.filter((one, place) => place < FEW || one.ariaPressed === "true") : options;
    const expand = () => {
      expanded.add(key);
      draw();
    };
    return section(
      key,
      title,
      shown,
      isCut && el("button", { class: "link", onclick: expand }, `${options.length - shown.length} more`),
    );
  }

  function valueFacet(key) {
    const tally = new Map(counts[key]);
    if (key === "layout" && (tally.has("brick") || tally.has("half_drop"))) {
      tally.set("half_drop", (tally.get("half_drop") ?? 0) + (tally.get("brick") ?? 0)).delete("brick");
    }
    return list(
      key,
      words.facet(key),
      [...tally].map(([value, count]) => {
        const names = value === "half_drop" ? [value, "brick"] : [value];
        const isOn = names.some((name) => state.all(key).includes(name));
        const label = value === "half_drop" ? "Half-drop or brick" : words.value(value);
        const meaning = words.symmetry(value);
        return option(key, meaning ? `${label} · ${meaning}` : label, count, isOn, () =>
          state.toggle(key, ...names),
        );
      }),
    );
  }

  function metadataFacet({ key, column }) {
    return list(
      key,
      words.label(column),
      counts[key].map(([value, count]) => {
        const condition = `${column}=${value}`;
        return option(key, value, count, state.all("where").includes(condition), () =>
          state.toggle("where", condition),
        );
      }),
    );
  }

  function folderFacet() {
    const current = state.get("folder");
    const parent = current.split("/").slice(0, -1).join("/");
    const up =
      current &&
      el(
        "button",
        { class: "link", "data-key": "up", onclick: () => state.set({ folder: parent }) },
        `← ${parent || "All folders"}`,
      );
    const inside = counts.folder.map(([folder, count]) =>
      option("folder", folder.split("/").pop(), count, false, () => state.set({ folder })),
    );
    return list(
      "folder",
      current ? `Inside ${current.split("/").pop()}` : "Folder",
      [up, ...inside].filter(Boolean),
    );
  }

  function colourFacet() {
    const tally = new Map(counts.colour);
    const swatches = Object.entries(SWATCHES).map(([name, background]) => {
      const [count, isOn] = [tally.get(name) ?? 0, state.all("colour").includes(name)];
      return el(
        "button",
        {
          class: "swatch",
          title: words.label(name),
          "aria-label": `${words.label(name)}, ${count}`,
          "data-key": name,
          "aria-pressed": String(isOn),
          disabled: !count && !isOn,
          onclick: () => state.toggle("colour", name),
        },
        el("span", { class: "dot", style: { background } }),
        words.number(count),
      );
    });
    const picker = el("input", {
      type: "color",
      value: "#8a3b3b",
      onchange: ({ target }) => state.toggle("colour", target.value),
    });
    return section(
      "colour",
      "Colour",
      el("div", { class: "swatches" }, swatches),
      el("label", { class: "live-only picker" }, picker, "Like this colour"),
    );
  }

  function range(name, label, unit = "") {
    const input = (end, placeholder) =>
      el("input", {
        type: "number",
        min: 0,
        step: "any",
        placeholder,
        "aria-label": `${label}, ${placeholder}`,
        "data-key": `${end}_${name}`,
        value: state.get(`${end}_${name}`).replace(/[^\d.]/g, ""),
        onchange: ({ target }) => state.set({ [`${end}_${name}`]: target.value && target.value + unit }),
      });
    return el("div", { class: "range" }, el("span", null, label), input("min", "from"), input("max", "to"));
  }

  function sizeFacet() {
    const names = Object.keys(SIDES).flatMap((side) => [`min_${side}`, `max_${side}`]);
    const inUse = names.map((name) => state.get(name).match(/[a-z]+$/)?.[0]).find(Boolean);
    const unit = source.about.hasScale ? inUse || state.get("unit") || "cm" : "px";
    const choose = (next) =>
      state.set({
        unit: next,
        ...Object.fromEntries(names.map((name) => [name, state.get(name).replace(/(?<=\d)[a-z]*$/, next)])),
      });
    const units = ["cm", "in", "px"].map((one) =>
      el(
        "button",
        { "aria-pressed": String(one === unit), "data-key": one, onclick: () => choose(one) },
        one,
      ),
    );
    return section(
      "size",
      source.about.hasScale ? "Repeat size" : "Repeat size in px",
      source.about.hasScale && el("div", { class: "switch", role: "group", "aria-label": "Unit" }, units),
      Object.entries(SIDES).map(([name, label]) => range(name, label, unit)),
    );
  }

  function ratioFacet() {
    return (
      source.about.edges.length > 1 &&
      section(
        "bic_ratio",
        "BIC ratio",
        histogram(counts.bic_ratio),
        range("bic_ratio", "Ratio"),
        range("confidence", "Confidence"),
      )
    );
  }

  function missingSwitch() {
    const isOn = state.all("status").includes("missing");
    const flip = () => state.set({ status: isOn ? [] : ["ok", "failed", "missing"] });
    return (
      source.about.missing > 0 && option("status", "Include missing files", source.about.missing, isOn, flip)
    );
  }

  function draw() {
    const special = {
      size: sizeFacet,
      colour: colourFacet,
      folder: folderFacet,
      bic_ratio: ratioFacet,
      where: () => source.about.facets.filter(({ column }) => column).map(metadataFacet),
    };
    // What someone is typing must outlast the counts that arrive meanwhile.
    const typing = document.activeElement.closest("#filters input[type=number]");
    fill(
      byId("filters"),
      ORDER.map((key) => (special[key] ?? valueFacet)(key)),
      missingSwitch(),
    );
    if (typing && document.activeElement.matches("input")) document.activeElement.replaceWith(typing);
    typing?.focus({ preventScroll: true });
  }

  function chipText(name, value) {
    if (name === "where") return value.replace(/^([^=<>~!]+)=/, (_, column) => `${words.label(column)}: `);
    const [, end, what] = name.match(/^(min|max)_(.*)/) ?? [];
    if (end) return `${words.facet(what)} ${end === "min" ? "≥" : "≤"} ${value}`;
    return `${words.facet(name)}: ${["text", "folder"].includes(name) ? value : words.value(value)}`;
  }

  function drawChips() {
    const chosen = state.chosen();
    const clear = () => state.set(Object.fromEntries(chosen.map(([name]) => [name, null])));
    fill(
      byId("chips"),
      chosen.map(([name, value]) =>
        el(
          "button",
          { class: "chip", title: "Remove this filter", onclick: () => state.toggle(name, value) },
          /^#[0-9a-f]{6}$/i.test(value) && el("span", { class: "dot", style: { background: value } }),
          chipText(name, value),
          " ✕",
        ),
      ),
      chosen.length > 1 && el("button", { class: "link", onclick: clear }, "Clear all"),
    );
  }

  async function update() {
    drawChips();
    counts = await latest(source.counts(state.filters()));
    draw();
  }

  return { update };
})();
