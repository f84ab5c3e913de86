// The dialog that shows one image.
"use strict";

const detail = (() => {
  const dialog = byId("detail");
  const latest = latestOnly();
  let openPath = "";

  function heading(image) {
    const trouble = {
      missing: "This file has left the archive.",
      failed: `This file can no longer be read: ${image.error}`,
    };
    return [
      el("img", { src: source.picture("thumbnail", image), alt: "The thumbnail" }),
      el(
        "div",
        null,
        el("h2", { id: "detail-title" }, words.name(image)),
        el("p", { class: "summary" }, words.summary(image)),
        el("p", { class: "path" }, image.path),
        image.status !== "ok" && source.isLive && el("p", { class: "error" }, trouble[image.status]),
      ),
    ];
  }

  async function load(path) {
    openPath = path;
    const image = await latest(source.details(path));
    if (openPath !== path) return;
    if (!dialog.open) dialog.showModal();
    fill(byId("heading"), heading(image));
    fill(byId("facts"), facts.of(image));
    byId("position").textContent = grid.position(path);
    review.show(image);
    byId("panel").scrollTop = dialog.scrollTop = 0;
  }

  /** Show the image that the address names, or close. */
  async function update() {
    const path = state.get("open");
    if (path === openPath) return;
    if (path) return load(path);
    dialog.close();
    grid.focus(openPath);
    review.forget();
    openPath = "";
  }

  /** Show an image afresh, even if it is the open one. */
  function goTo({ path }) {
    const loaded = load(path);
    state.set({ open: path }, { replace: true });
    return loaded;
  }

  async function step(by) {
    const image = await grid.neighbour(openPath, by);
    if (image) await goTo(image);
  }

  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("close").addEventListener("click", () => state.set({ open: null }));
  dialog.addEventListener("close", () => !dialog.open && state.get("open") && state.set({ open: null }));
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

  // A key presses the first button that names it; the review's own come first, so Escape drops a draft.
  addEventListener("keydown", (event) => {
    const activatesControl = event.key === "Enter" && event.target.matches("a, button:not(#stage-tools *)");
    if (!dialog.open || event.ctrlKey || event.metaKey || event.altKey || activatesControl) return;
    const key = CSS.escape(event.key.length === 1 ? event.key.toUpperCase().replace("=", "+") : event.key);
    const selector = `[aria-keyshortcuts="${key}"]`;
    const button = byId("review").querySelector(selector) ?? dialog.querySelector(selector);
    if (!button) return;
    event.preventDefault();
    if (!event.repeat || !byId("review").contains(button)) button.click(); // a held key must not decide a whole queue
  });

  return { update, goTo };
})();
