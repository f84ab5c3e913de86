// The open image, with its lattice or mesh and its crop drawn over it, and the arrows that a curator drags.
// Coordinates are pixels of the original.
"use strict";

const stage = (() => {
  const MOST_LINES = 150; // each way; more would hide the cloth
  const ZOOM_STEP = 2;
  const SMALLEST_VIEW = 48; // pixels of the original
  const root = byId("stage");
  const [pictures, marks, arrows] = ["pictures", "marks", "arrows"].map((id) => svg("g", { id }));
  root.append(pictures, marks, arrows);

  let image, origin, view;
  let vectors = []; // t1 and t2, t1 alone, or none
  let isDraft = false;
  let onDrag = null;
  let sharpening;

  const plus = ([x, y], [u, v], times = 1) => [x + times * u, y + times * v];
  const pointAt = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      root.getScreenCTM().inverse(),
    );
    return [x, y];
  };
  const picture = (href, [x, y, width, height], more) =>
    svg("image", { href, x, y, width, height, preserveAspectRatio: "none", ...more });

  /** The lines along one vector, a step of the other apart, that cross the view. */
  function lines(along, step) {
    const reach = Math.hypot(view[2], view[3]) + Math.hypot(origin[0] - view[0], origin[1] - view[1]);
    const length = Math.hypot(...along);
    const gap = Math.abs(along[0] * step[1] - along[1] * step[0]) / length;
    const count = Math.ceil(reach / gap);
    if (!(count <= MOST_LINES)) return "";
    return Array.from({ length: 2 * count + 1 }, (_, line) => {
      const middle = plus(origin, step, line - count);
      const far = (reach + Math.abs(line - count) * Math.hypot(...step)) / length;
      return `M${plus(middle, along, -far)}L${plus(middle, along, far)}`;
    }).join("");
  }

  function latticePath() {
    const [t1, t2] = vectors;
    if (!isDraft && image.mesh) return image.mesh;
    if (!t1) return "";
    return t2 ? lines(t1, t2) + lines(t2, t1) : lines([-t1[1], t1[0]], t1);
  }

  /** A dot that the pointer or the arrow keys move. */
  function handle(name, label, at, moveTo, radius) {
    const move = (point) => {
      moveTo(point);
      draw();
    };
    const onkeydown = (event) => {
      const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
        event.key
      ];
      if (!direction) return;
      event.preventDefault();
      event.stopPropagation();
      move(plus(at, direction, event.shiftKey ? 10 : 1));
    };
    const onpointerdown = (event) => {
      event.stopPropagation();
      drag(event, (moved) => move(pointAt(moved)));
    };
    const listeners = onDrag && {
      tabindex: 0,
      role: "button",
      "aria-label": `${label}: drag, or use the arrow keys`,
      onkeydown,
      onpointerdown,
    };
    return svg(
      "g",
      {
        class: `handle ${name}`,
        "data-key": name,
        transform: `translate(${at}) scale(${radius})`,
        ...listeners,
      },
      svg("circle", { r: 2, class: "reach" }),
      svg("circle", { r: name === "origin" ? 0.6 : 1 }),
      name !== "origin" && svg("text", null, name),
    );
  }

  function draw() {
    const radius = 12 / (root.getScreenCTM()?.a || 1);
    const d = latticePath();
    const crop = { x: image.crop_x, y: image.crop_y, width: image.crop_width, height: image.crop_height };
    root.classList.toggle("draft", isDraft);
    fill(
      marks,
      svg(
        "svg",
        { width: image.width, height: image.height },
        svg("path", { d, class: "shadow" }),
        svg("path", { d, class: "lattice" }),
        !isDraft && image.kind !== "irregular" && svg("rect", { ...crop, class: "crop" }),
      ),
    );

    const shown = !isDraft && image.mesh ? [] : vectors;
    const setVector = (index) => (point) => onDrag(vectors.with(index, plus(point, origin, -1)));
    fill(
      arrows,
      shown.map((vector, index) => svg("path", { d: `M${origin}l${vector}`, class: `arrow t${index + 1}` })),
      shown.length > 0 &&
        handle(
          "origin",
          "Starting point",
          origin,
          (point) => {
            origin = point;
          },
          radius,
        ),
      shown.map((vector, index) =>
        handle(`t${index + 1}`, `Arrow t${index + 1}`, plus(origin, vector), setVector(index), radius),
      ),
    );
  }

  /** Look at a part of the image, and once it comes to rest fetch that part in more detail. */
  function look([x, y], width, height) {
    view = [
      clamp(x - width / 2, 0, image.width - width),
      clamp(y - height / 2, 0, image.height - height),
      width,
      height,
    ];
    root.setAttribute("viewBox", view.join(" "));
    root.classList.toggle("zoomed", isZoomed());
    byId("zoom-out").disabled = !isZoomed();
    draw();
    clearTimeout(sharpening);
    const region = view.map(Math.floor);
    const href = isZoomed() && source.large(image, region);
    if (href)
      sharpening = setTimeout(
        () => fill(pictures, [...pictures.children].slice(0, 2), picture(href, region)),
        200,
      );
  }

  const isZoomed = () => view[2] < image.width || view[3] < image.height;
  const centre = () => [view[0] + view[2] / 2, view[1] + view[3] / 2];

  function zoom(steps) {
    const shape = root.clientWidth / root.clientHeight;
    const widest = Math.max(image.width, image.height * shape);
    const width = clamp(Math.max(view[2], view[3] * shape) / ZOOM_STEP ** steps, SMALLEST_VIEW, widest);
    const cell = vectors.reduce((point, vector) => plus(point, vector, 0.5), origin);
    look(isZoomed() ? centre() : cell, Math.min(width, image.width), Math.min(width / shape, image.height));
  }

  /** Put the cell in the middle of the crop, or of the view if that is closer in. */
  function centreCell() {
    const middle = isZoomed()
      ? centre()
      : [image.crop_x + image.crop_width / 2, image.crop_y + image.crop_height / 2];
    origin = vectors.reduce((point, vector) => plus(point, vector, -0.5), middle);
  }

  const vectorsOf = (cell) =>
    [
      [cell.t1_x, cell.t1_y],
      [cell.t2_x, cell.t2_y],
    ].filter(([x]) => x != null);

  /** `dragged` gets the new vectors whenever an arrow is moved; without it they stay put. */
  function show(shown, dragged) {
    [image, onDrag, isDraft] = [shown, dragged, false];
    vectors = image.kind === "irregular" ? [] : vectorsOf(image);
    view = [0, 0, image.width, image.height];
    const large = source.large(image);
    const onerror = ({ target }) => {
      if (target.isConnected)
        byId("stage-note").textContent = "The original is out of reach, so this is a small preview.";
      target.remove();
    };
    byId("stage-note").textContent = "";
    fill(
      pictures,
      picture(source.picture("preview", image), view),
      large && picture(large, view, { onerror }),
    );
    centreCell();
    look(centre(), image.width, image.height);
  }

  /** Draw a curator's vectors in place of the image's own. */
  function propose(proposed, { isNew = false } = {}) {
    [vectors, isDraft] = [proposed, true];
    if (isNew) centreCell();
    setOverlay(true);
    draw();
  }

  function setOverlay(isOn) {
    root.classList.toggle("bare", !isOn);
    byId("show-overlay").ariaPressed = String(isOn);
  }

  root.addEventListener("pointerdown", (down) => {
    if (!isZoomed()) return;
    const grabbed = pointAt(down);
    drag(down, (move) => look(plus(centre(), plus(grabbed, pointAt(move), -1)), view[2], view[3]));
  });
  byId("zoom-in").addEventListener("click", () => zoom(1));
  byId("zoom-out").addEventListener("click", () => zoom(-1));
  byId("show-overlay").addEventListener("click", () => setOverlay(root.classList.contains("bare")));
  new ResizeObserver(() => image && draw()).observe(byId("view"));

  return { show, propose, vectorsOf, vectors: () => vectors, viewSide: () => Math.min(view[2], view[3]) };
})();
