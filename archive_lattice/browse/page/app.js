// Starts the page, and keeps it in step with its address.
"use strict";

(() => {
  const TYPING_PAUSE = 150; // milliseconds before a search starts
  const drawn = {};

  /** Whether something differs from when this was last asked. */
  function hasChanged(name, value) {
    const isNew = drawn[name] !== value;
    drawn[name] = value;
    return isNew;
  }

  function drawControls() {
    const view = source.isLive ? state.get("view") : "";
    for (const [name, value] of [
      ["view", view],
      ["show", state.get("show")],
    ]) {
      for (const button of document.querySelectorAll(`[data-${name}]`))
        button.ariaPressed = String(button.dataset[name] === value);
    }
    byId("gallery").hidden = view === "problems";
    byId("problems").hidden = view !== "problems";
    byId("sort").value = state.sort();
    const text = state.all("text").join(" ");
    if (hasChanged("text", text)) byId("search").value = text;
  }

  async function draw() {
    const filters = `${state.filters()} ${state.get("unit")}`;
    const work = [];
    drawControls();
    byId("lookalikes").close();
    if (hasChanged("grid", `${filters} ${state.sort()} ${state.get("show")} ${state.get("view")}`)) {
      work.push(grid.update().then(() => scrollTo(0, 0)));
    }
    if (hasChanged("filters", filters)) work.push(filterPanel.update());
    await work[0];
    if (state.isReviewing() && drawn.startsQueue && grid.first()) state.set({ open: grid.first().path });
    drawn.startsQueue = false;
    if (source.isLive && hasChanged("problems", state.get("view") === "problems"))
      work.push(problems.update());
    await Promise.all([...work, detail.update()]);
  }

  async function searchByPicture(file) {
    const [dialog, list] = [byId("lookalikes"), el("ul", { class: "cards" }, el("li", null, "Looking…"))];
    const close = el("button", { "aria-label": "Close", onclick: () => dialog.close() }, "✕");
    fill(dialog, el("header", null, el("h2", null, `Most like ${file.name}`), close), list).showModal();
    try {
      fill(list, facts.matchCards(await source.similarToFile(file), "design"));
    } catch (error) {
      fill(list, el("li", { class: "error" }, error.message));
    }
  }

  function listen() {
    let typing;
    byId("search").addEventListener("input", ({ target }) => {
      clearTimeout(typing);
      typing = setTimeout(() => {
        drawn.text = target.value.trim(); // the box already shows it, and may have run ahead
        state.set(
          { text: drawn.text, view: state.isReviewing() && "review" },
          { replace: Boolean(state.get("text")) },
        );
      }, TYPING_PAUSE);
    });
    byId("search").addEventListener(
      "keydown",
      ({ key }) => key === "ArrowDown" && grid.focus(grid.first()?.path),
    );
    byId("sort").addEventListener("change", ({ target }) => state.set({ sort: target.value }));
    for (const button of document.querySelectorAll("[data-show]")) {
      button.addEventListener("click", () => state.set({ show: button.dataset.show }));
    }
    for (const button of document.querySelectorAll("[data-view]")) {
      button.addEventListener("click", () => {
        drawn.startsQueue = button.dataset.view === "review";
        state.set({ view: button.dataset.view, sort: null });
      });
    }
    byId("show-filters").addEventListener("click", ({ target }) => {
      target.ariaExpanded = String(byId("filters").classList.toggle("open"));
    });
    byId("by-picture").addEventListener("click", () => byId("picture-file").click());
    byId("picture-file").addEventListener("change", ({ target }) => {
      if (target.files[0]) searchByPicture(target.files[0]);
      target.value = "";
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input") || byId("detail").open) return;
      event.preventDefault();
      byId("search").focus();
    });
    addEventListener("hashchange", draw);
  }

  async function start() {
    document.body.classList.toggle("exported", !source.isLive);
    await source.start();
    document.title = byId("title").textContent = source.about.title || "Archive Lattice";
    fill(
      byId("sort"),
      source.about.sorts.map(([value, label]) => el("option", { value }, label ?? words.label(value))),
    );
    listen();
    await draw();
  }

  addEventListener("unhandledrejection", (event) => {
    if (event.reason.constructor === Error) event.preventDefault(); // a refusal, not a fault in this page
    notify(event.reason.message);
  });
  start();
})();
