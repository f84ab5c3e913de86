// The histogram of BIC ratios. Clicking a bar, or dragging across several, filters by them.
"use strict";

function histogram(counts) {
  const { edges } = source.about;
  const bins = edges.length - 1;
  const heights = new Map(counts);
  const tallest = Math.max(1, ...heights.values());
  const least = Number(state.get("min_bic_ratio") || -Infinity);
  const most = Number(state.get("max_bic_ratio") || Infinity);

  const bars = edges.slice(0, -1).map((edge, bin) => {
    const count = heights.get(bin) ?? 0;
    const bar = el(
      "div",
      { title: `${edge} to ${edges[bin + 1]}: ${words.count(count, "image")}` },
      // The square root keeps the tails in view beside a tall peak.
      el("span", { style: { height: `${count && 4 + 96 * Math.sqrt(count / tallest)}%` } }),
    );
    bar.classList.toggle("repeating", edge >= 1);
    bar.classList.toggle(
      "left-out",
      (bin < bins - 1 && edges[bin + 1] <= least) || (bin > 0 && edge >= most),
    );
    return bar;
  });

  function brush(down) {
    const { left, width } = down.currentTarget.getBoundingClientRect();
    const binAt = (event) => clamp(Math.floor(((event.clientX - left) / width) * bins), 0, bins - 1);
    const span = (event) => [binAt(down), binAt(event)].sort((a, b) => a - b);
    drag(
      down,
      (move) => {
        const [first, last] = span(move);
        bars.forEach((bar, bin) => bar.classList.toggle("left-out", bin < first || bin > last));
      },
      (up) => {
        const [first, last] = span(up);
        state.set({
          min_bic_ratio: first > 0 && edges[first],
          max_bic_ratio: last < bins - 1 && edges[last + 1],
        });
      },
    );
  }

  const axis = [edges[0]?.toFixed(2), "Repeats are above 1", edges.at(-1)?.toFixed(2)];
  return [
    el("div", { class: "histogram", "aria-hidden": "true", onpointerdown: brush }, bars),
    el("p", { class: "axis" }, axis.map((text) => el("span", null, text))),
  ];
}
