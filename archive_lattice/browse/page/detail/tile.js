// The seamless tile of the open image, made on request.

/** @import { Details, Tile } from "../types.js" */

import { showAlert } from "../alerts.js";
import { studio } from "../catalogue.js";
import { el, fill } from "../dom.js";
import { messageOf } from "../errors.js";
import { words } from "../words.js";

let tileAddress = "";

/**
 * @param {Details} image
 * @param {Tile} tile
 */
async function tileView(image, { file, caption, only }) {
  const { width, height } = await createImageBitmap(file);
  URL.revokeObjectURL(tileAddress);
  tileAddress = URL.createObjectURL(file);
  const download = `${words.fileName(image.path).replace(/\.[^.]*$/, "")}${image.piece ? `-${image.piece}` : ""}-tile.png`;
  const style = {
    backgroundImage: `url(${tileAddress})`,
    backgroundSize: width >= height ? "33.34% auto" : "auto 33.34%",
    backgroundRepeat: only ? { across: "repeat-x", down: "repeat-y" }[only] : "repeat",
    backgroundPosition: "center",
  };
  return [
    el(
      "p",
      null,
      el("a", { href: tileAddress, download }, "Download the tile"),
      ` (PNG, ${width} × ${height} px)`,
    ),
    el("p", null, caption),
    el("div", { class: "tiled", role: "img", "aria-label": "The tile, laid edge to edge", style }),
  ];
}

/** @param {Details} image */
export function tileMaker(image) {
  const button = el("button", { onclick: make }, "Make a seamless tile");
  const status = el("p", { role: "status" });
  const body = el("div", { id: "tile" }, button, status);

  async function make() {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    fill(status, "Combining the repeats…");
    try {
      const tile = await studio().tile(image);
      if (body.isConnected) fill(body, await tileView(image, tile));
    } catch (error) {
      showAlert(`No tile was made of ${words.name(image)}. ${messageOf(error)}`);
      button.ariaDisabled = "false";
      fill(status);
    }
  }
  return body;
}
