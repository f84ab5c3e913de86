// The panel of filters beside the grid.

/** @import { Section } from "./section.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { byId, fill } from "../dom.js";
import { onDecisions } from "../editions.js";
import { view } from "../views.js";
import { colourSection, folderSection, metadataSection, missingSection, valueSection } from "./options.js";
import { showsSection, yearSection } from "./questions.js";
import { ratioSection, sizeSection } from "./ranges.js";

/** @type {Section[]} */
let sections = [];

/** Build the sections that this edition of the catalogue calls for. They show once they have counts. */
export function layOutFilters() {
  sections = [
    showsSection(),
    ...["kind", "layout"].map(valueSection),
    colourSection(),
    yearSection(),
    ratioSection(),
    sizeSection(),
    folderSection(),
    ...catalogue.about.facets.flatMap(({ key, column }) => (column ? metadataSection(key, column) : [])),
    ...["wallpaper_group", "lattice_class", "mirror", "review"].map(valueSection),
    missingSection(),
  ];
  fill(byId("filters"));
}

function fetchCounts() {
  byId("filters").ariaBusy = "true";
  return catalogue.source.counts(address.filters());
}

export const filterPanel = view(
  () => [address.filters(), address.unit()],
  fetchCounts,
  (counts) => {
    const panel = byId("filters");
    for (const section of sections) section.draw(counts);
    if (!panel.firstChild)
      fill(
        panel,
        sections.map(({ element }) => element),
      );
    panel.ariaBusy = "false";
  },
);

onDecisions(filterPanel.refresh);
