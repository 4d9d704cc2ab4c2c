// One image, cut from its snapshot's sheet, with the boxes and the outline drawn over it.
"use strict";

const WINDOW_ASPECT = 0.9;
const DIM_FRAME = 0.1; // a black chamber's mean brightness
const PICTURES_BY_ID = window.PICTURES ?? {};
const IMAGES = rowsOf(DATA.images).map((image) => ({ ...image, boxes: [] }));
for (const box of rowsOf(DATA.boxes)) IMAGES[box.image].boxes.push(box);

const cameraOf = (image) => `${image.view} ${image.width} ${image.height}`;

/** The part of the frame that holds the plant and its boxes in all of `images`, as x, y, width, height. */
function windowAround(images, frame) {
  const corners = images.flatMap((image) => [
    ...image.boxes.map((box) => [box.x_min, box.y_min, box.x_max, box.y_max]),
    [image.plant_x_min_px, image.plant_y_min_px, image.plant_x_max_px, image.plant_y_max_px],
  ]).filter(([left]) => left != null);
  if (!corners.length || !window.PICTURES) return wholeFrame(frame);
  const spans = [0, 1].map((axis) => extent(corners.flatMap((box) => [box[axis], box[axis + 2]])));
  // Never so close that the picture falls apart, nor so narrow that it is a strip.
  const [wide, tall] = spans.map(([low, high]) => 1.12 * (high - low));
  const fitted = Math.max(tall, wide / WINDOW_ASPECT, 0.4 * frame.height);
  const [[x, width], [y, height]] = spans.map(([low, high], axis) => {
    const room = axis ? frame.height : frame.width;
    const size = Math.min(axis ? fitted : fitted * WINDOW_ASPECT, room);
    return [Math.min(Math.max((low + high - size) / 2, 0), room - size), size];
  });
  return [x, y, width, height];
}

const wholeFrame = (image) => [0, 0, image.width, image.height];

function picture(image, windowPx, ...caption) {
  const isUnused = image.count == null;
  const drawn = image.width == null
    ? html("div", { class: "absent" }, capital(`${image.status}: ${image.reason}`))
    : svg("svg", { viewBox: windowPx.join(" "), role: "img", "aria-label": image.path },
      pixels(image), image.boxes.map(boxMarks));
  return html("figure", { class: `picture${isUnused ? " unused" : ""}` }, drawn, html("figcaption", {}, caption));
}

function pixels(image) {
  const photograph = PICTURES_BY_ID[image.image_id];
  const entry = image.layer ? photograph.layers[image.layer] : photograph;
  if (!entry) return null;
  const { tile: [x, y, width, height], size, sheet, outline } = entry;
  return svg("svg", { width: image.width, height: image.height, viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" },
    svg("image", { href: `../${DATA.pictures}/${sheet}`, x: -x, y: -y, width: size[0], height: size[1] }),
    outline && svg("path", { class: "outline", d: outline, transform: "translate(.5 .5)" }));
}

function boxMarks({ x_min: x, y_min: y, x_max, y_max, organ_id, score, label }) {
  const name = `${capital(spaced(DATA.labels[label]))} ${organ_id ?? "without an id"}`;
  const tip = score == null ? name : `${name}\nScore ${score.toFixed(2)}`;
  const id = DATA.labels.length > 1 ? `${DATA.labels[label]} ${organ_id ?? ""}` : organ_id;
  return [
    svg("rect", { class: organ_id == null ? "box lone" : "box", x, y, width: x_max - x, height: y_max - y, tip }),
    id != null && svg("text", { x, y, dy: "-.25em" }, id),
  ];
}

/** A close-up of where `box` of the image `later` was, allowing for the plant's growth since. */
function inset(image, box, later) {
  const [x0, y0] = [(box.x_min + box.x_max) / 2, (box.y_min + box.y_max) / 2];
  const spanOf = (own) => [own.plant_y_min_px, own.plant_y_max_px];
  const isMeasured = image.plant_y_min_px != null && later.plant_y_min_px != null;
  const middleY = isMeasured && image.view === "side" ? scale(spanOf(later), spanOf(image))(y0) : y0;
  const side = Math.min(Math.max(2.4 * (box.x_max - box.x_min), 2.4 * (box.y_max - box.y_min), image.height / 8), image.width, image.height);
  const corner = (middle, room) => Math.min(Math.max(middle - side / 2, 0), room - side);
  const [x, y] = [corner(x0, image.width), corner(middleY, image.height)];
  const isRight = isMeasured && x0 > (later.plant_x_min_px + later.plant_x_max_px) / 2;
  return svg("svg", { class: isRight ? "inset left" : "inset", viewBox: `${x} ${y} ${side} ${side}`, "aria-hidden": "true" }, pixels(image), image.boxes.map(boxMarks));
}

/** Ids are drawn in the image's pixels, and should be of one size on the screen. */
function sizeIds() {
  for (const node of document.querySelectorAll(".picture > svg")) {
    node.style.fontSize = `${10.5 / (node.getScreenCTM().a || 1)}px`;
  }
}
addEventListener("resize", sizeIds);

const countText = (image) => (image.excluded ? "excluded" : image.count == null ? "not used" : `count ${image.count}`);

/** The last image without the first flower beside the first with it, from the view that shows it best. */
function showPair({ first_day, after_day, status }) {
  const usable = IMAGES.filter((image) => image.count != null);
  if (!usable.length) return fill(byId("pair"), none("None of this plant's images was analysed."));
  const worth = (box) => (box ? (box.score ?? 1) + (box.organ_id != null) : -1);
  const bestBox = (image) => image.boxes.filter((box) => box.label === 0).sort((a, b) => worth(b) - worth(a))[0];
  const evidence = (image) => worth(bestBox(image)) + (image.view === "side" ? 0.3 : 0);
  const bestOn = (day) => usable.filter((image) => image.day === day).sort((a, b) => evidence(b) - evidence(a))[0];
  const alikeOn = (day, other) => usable.findLast((image) => image.day === day && image.name === other?.name) ?? bestOn(day);
  // A day that a correction sets need not have been imaged.
  const after = bestOn(first_day == null ? usable.at(-1).day : usable.find((image) => image.day >= first_day)?.day);
  const before = first_day == null ? null : alikeOn(after_day, after);
  const shown = [[before, "Last without"], [after, first_day == null ? "Latest" : "First with"]].filter(([image]) => image);
  const figure = ([image, title]) => {
    const alike = shown.map(([other]) => other).filter((other) => cameraOf(other) === cameraOf(image));
    const link = html("a", { href: `#day=${image.day}` }, `day ${image.day}`);
    const box = first_day != null && image.name === after?.name && cameraOf(image) === cameraOf(after) && bestBox(after);
    const caption = [html("span", {}, html("b", {}, title), ": ", link), faint(image.name)];
    return append(picture(image, windowAround(alike, image), caption), [box && PICTURES_BY_ID[image.image_id] && inset(image, box, after)]);
  };
  const remark = { not_yet: `No ${LABEL} has been borne out yet.`, before_first_image: "It was there in the first image, so none shows the plant without it." };
  fill(byId("pair"), remark[status] && none(remark[status]), shown.map(figure));
}

/** Returns the function that shows a day. */
function showViews(onExclude) {
  const windows = new Map([...groupBy(IMAGES, cameraOf)].map(([camera, own]) => [camera, windowAround(own, own[0])]));
  const toggle = (text, checked, onChange) =>
    html("label", {}, html("input", { type: "checkbox", checked: checked && "", onchange: (event) => onChange(event.target.checked) }), text);
  const layer = (name, text) => toggle(text, true, (isOn) => document.body.classList.toggle(`without-${name}`, !isOn));
  const brighten = (isOn) => document.body.classList.toggle("brightened", isOn);
  const isDim = IMAGES.filter((image) => (image.frame_brightness ?? 1) < DIM_FRAME).length > IMAGES.length / 2;
  brighten(isDim);
  let [day, isZoomed, isLarge] = [null, true, false];
  fill(byId("layers"), layer("boxes", "Boxes"), layer("ids", "Ids"),
    window.PICTURES && [
      layer("outline", "Outline"),
      toggle("Brighten", isDim, brighten),
      toggle("Whole frame", false, (isOn) => show(day, (isZoomed = !isOn))),
    ],
    toggle("Large", false, (isOn) => show(day, (isLarge = isOn))));

  const mostViews = extent([...groupBy(IMAGES, (image) => image.day).values()].map((own) => own.length))[1];
  function show(chosen) {
    day = chosen;
    const own = IMAGES.filter((image) => image.day === day);
    const isRepeated = distinct(own.map((image) => image.name)).length < own.length;
    const columns = mostViews <= 6 ? Math.max(mostViews, 3) : 5;
    byId("views").style.setProperty("--columns", isLarge ? 2 : columns);
    byId("views").classList.toggle("large", isLarge);
    fill(byId("views"), own.map((image) => picture(
      image,
      isZoomed ? windows.get(cameraOf(image)) : wholeFrame(image),
      html("span", { title: image.path }, html("b", {}, capital(image.name)), " ",
        faint([isRepeated && image.time?.slice(11), countText(image)].filter(Boolean).join(", "))),
      !image.excluded && html("button", { class: "plain", onclick: () => onExclude(image) }, "Exclude…"))));
    sizeIds();
  }
  return show;
}
