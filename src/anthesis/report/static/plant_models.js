// What the further models say: each one's daily values, and its maps or masks on the day on show.
"use strict";

const PANEL_WORDS = {
  classify: ["Mean score", "Bright where the evidence for the chosen class lay."],
  regress: ["Mean estimate", "Bright where the evidence for the value lay."],
  segment: ["Share of the plant", ""],
};

function showPanel(state, { layer, name, kind, series: columns, classColumn, tints }) {
  const isArea = columns[0].endsWith("_area_px") && kind === "segment";
  const [measure, note] = PANEL_WORDS[kind];
  const unit = isArea ? "px^2" : kind === "segment" ? "%" : null;
  const short = (column) => capital(spaced(column.replace(/^predicted_|_(score|severity_percent|area_px)$/, "").replace(`${name}_`, "")));
  const days = rowsOf(DATA.days);
  const series = columns.map((column, index) => ({
    name: short(column),
    points: days.filter((day) => day[column] != null).map((day) => [day.day, day[column]]),
    colour: COLOURS[(index + (kind === "segment" ? 4 : 0)) % COLOURS.length],
    dash: DASHES[Math.floor(index / COLOURS.length) % DASHES.length],
    dots: true,
  }));
  const [chart, views] = [html("div"), html("div", { class: "views" })];
  const swatch = ([label, colour]) => html("span", {}, html("i", { class: "swatch", style: `background:${colour}` }), capital(label));
  byId("models").append(html("div", { class: "panel" },
    html("figure", {}, html("h3", {}, capital(spaced(name))), chart, html("div", { class: "legend" }, series.map(legendKey))),
    html("div", {}, views, html("div", { class: "legend" }, note || tints.map(swatch)))));
  const redraw = responsive(chart, (width) => series.some((own) => own.points.length)
    ? lineChart(width, series, { xDomain: DAY_DOMAIN, yTitle: withUnit(isArea ? "Area" : measure, unit), today: state.day })
    : none("It measured none of this plant's images."));

  function said(image) {
    const values = columns.map((column) => image[column]);
    if (values[0] == null) return image.count == null ? countText(image) : "not measured";
    if (kind === "classify") return `${image[classColumn]} ${Math.max(...values).toFixed(2)}`;
    return columns.map((column, index) => `${short(column).toLowerCase()} ${number(values[index])}${unit ? ` ${unitText(unit)}` : ""}`).join(", ");
  }

  return () => {
    const own = IMAGES.filter((image) => image.day === state.day && PICTURES_BY_ID[image.image_id]?.layers?.[layer]);
    views.style.setProperty("--columns", Math.min(Math.max(own.length, 3), 5));
    // A map is shown whole, since evidence on the wall is what gives a bad model away.
    const windowOf = (image) => (kind === "segment" ? windowAround([image], image) : wholeFrame(image));
    fill(views, own.length
      ? own.map((image) => picture({ ...image, layer, boxes: [] }, windowOf(image), html("span", {}, html("b", {}, capital(image.name)), " ", faint(said(image)))))
      : none("It saw none of this day's views."));
    redraw();
  };
}

/** Returns the functions that show a day. */
const showModels = (state) => DATA.panels.map((panel) => showPanel(state, panel));
