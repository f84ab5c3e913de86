// All that the page shows follows from its address: the filters, the view, the order and the open image.
"use strict";

const state = (() => {
  const current = () => new URLSearchParams(location.hash.slice(1));

  /** The address after some changes, each a value or a list of them. An empty one is removed. */
  function address(changes) {
    const parameters = current();
    for (const [name, values] of Object.entries(changes)) {
      parameters.delete(name);
      for (const value of [values].flat().filter(Boolean)) parameters.append(name, value);
    }
    return `#${parameters}`;
  }

  /** With `replace`, the Back button skips this step. */
  function set(changes, { replace = false } = {}) {
    if (replace) location.replace(address(changes));
    else location.assign(address(changes));
  }

  const all = (name) => current().getAll(name);

  function toggle(name, ...values) {
    const isOn = values.some((value) => all(name).includes(value));
    set({ [name]: isOn ? all(name).filter((value) => !values.includes(value)) : [...all(name), values[0]] });
  }

  /** The filters that the user chose, as [name, value] pairs. */
  const chosen = () =>
    [...current()].filter(([name, value]) => value && Object.hasOwn(source.about.filters, name));

  const isReviewing = () => source.isLive && current().get("view") === "review";

  /** The filters in force. The review queue is the gallery's unreviewed images, least confident first. */
  function filters() {
    const pairs = chosen();
    const queue = isReviewing() && !all("review").length ? [["review", "unreviewed"]] : [];
    return new URLSearchParams([...pairs, ...queue]);
  }

  return {
    address,
    set,
    all,
    toggle,
    chosen,
    filters,
    isReviewing,
    get: (name) => current().get(name) ?? "",
    sort: () => current().get("sort") || (isReviewing() ? "confidence" : source.about.sorts[0][0]),
  };
})();
