// The grid of thumbnails, which grows as it is scrolled.
"use strict";

function badgeOf(image) {
  if (image.status !== "ok") return image.status === "missing" ? "Missing" : "Damaged";
  if (image.review) return image.corrected ? "Corrected" : "Confirmed";
  return image.kind === "deformed" ? "Draped" : null;
}

/** One image in a list. It is a link, so that it can be opened in another tab. */
function card(image, caption = words.summary(image)) {
  const isWhole = state.get("show") === "whole";
  const picture = el("img", { alt: "", style: { backgroundColor: isWhole ? "" : image.ground_colour } });
  const badge = badgeOf(image);
  source.show(picture, isWhole ? "preview" : "thumbnail", image);
  return el(
    "li",
    { "data-path": image.path },
    el(
      "a",
      { href: state.address({ open: image.path }), title: image.path, class: isWhole && "whole" },
      picture,
      badge && el("span", { class: "badge" }, badge),
      el("strong", null, words.name(image)),
      el("small", null, caption),
    ),
  );
}

const grid = (() => {
  const latest = latestOnly();
  let images = [];
  let total = 0;
  let loading = null;

  const passesNoMore = (image) =>
    state.filters().has("review") &&
    !state
      .filters()
      .getAll("review")
      .includes(image.review ? (image.corrected ? "corrected" : "confirmed") : "unreviewed");

  function cardOf(image) {
    const hasConfidence = state.sort() === "confidence" && image.confidence != null;
    return hasConfidence
      ? card(image, `Confidence ${image.confidence.toFixed(2)}`)
      : card(image);
  }

  function drawTotal() {
    byId("total").textContent = words.count(total, "image") + (state.isReviewing() ? " to review" : "");
  }

  function emptyNotice() {
    if (state.chosen().some(([name, value]) => name.includes("repeat") && /(cm|in)$/.test(value))) {
      return "No image matches. Sizes in cm and inches find only images whose scale is known.";
    }
    return state.isReviewing() && !state.chosen().length
      ? "Every image has been reviewed."
      : "No image matches.";
  }

  async function update() {
    loading = latest(source.search(state.filters(), state.sort(), 0));
    ({ total, cards: images } = await loading);
    loading = null;
    fill(byId("grid"), images.map(cardOf));
    drawTotal();
    notify(total ? "" : emptyNotice());
    watchForEnd();
  }

  /** Reviewed images stay in the grid, though the server no longer counts them among the answers. */
  function more() {
    const offset = images.filter((image) => !passesNoMore(image)).length;
    if (offset >= total) return null;
    loading ??= latest(source.search(state.filters(), state.sort(), offset)).then((found) => {
      const known = new Set(images.map((image) => image.path));
      const fresh = found.cards.filter((image) => !known.has(image.path));
      images.push(...fresh);
      byId("grid").append(...fresh.map(cardOf));
      [total, loading] = [found.total, null];
      if (fresh.length) watchForEnd();
    });
    return loading;
  }

  const end = new IntersectionObserver(([entry]) => entry.isIntersecting && more(), { rootMargin: "400px" });
  function watchForEnd() {
    end.disconnect();
    end.observe(byId("more"));
  }

  const indexOf = (path) => images.findIndex((image) => image.path === path);

  /** The image some steps on from this one, if there is one. */
  async function neighbour(path, step) {
    const index = indexOf(path);
    if (index >= 0 && index + step >= images.length) await more();
    return index < 0 ? undefined : images[index + step];
  }

  /** Show a curator's decision. */
  function replace(image) {
    const index = indexOf(image.path);
    if (index < 0) return;
    total += passesNoMore(images[index]) - passesNoMore(image);
    images[index] = image;
    byId("grid").children[index].replaceWith(cardOf(image));
    drawTotal();
  }

  function position(path) {
    const index = indexOf(path);
    if (state.isReviewing()) return `${words.number(total)} to review`;
    return index < 0 ? "" : `${words.number(index + 1)} of ${words.number(total)}`;
  }

  const focus = (path) => byId("grid").children[indexOf(path)]?.firstChild.focus();

  byId("grid").addEventListener("keydown", (event) => {
    const columns = getComputedStyle(byId("grid")).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    focus(images[indexOf(event.target.parentElement.dataset.path) + step]?.path);
  });

  return { update, neighbour, replace, position, focus, first: () => images[0] };
})();

/** Say something above the grid; nothing, to take it away. */
function notify(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}
