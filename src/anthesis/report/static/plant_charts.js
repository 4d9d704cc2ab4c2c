// A plant's charts. Each `show` returns the function that redraws it for the day on show.
"use strict";

const DAYS = distinct(IMAGES.map((image) => image.day));
const DAY_DOMAIN = extent(DAYS);
const ORGANS = rowsOf(DATA.organs);
const organName = (id) => `${capital(LABEL)} ${id}`;

/** FlowerPhenoNet's status graph. */
function showStatus(state, onDay) {
  const ordered = [...IMAGES].sort((a, b) => compare(a.view, b.view) || a.angle - b.angle);
  const views = groupBy(ordered, (image) => image.name);
  const most = extent(IMAGES.map((image) => image.count))[1];
  return responsive(byId("status"), (width) => {
    const [left, rowPx, nDays] = [64, views.size > 13 ? 14 : 20, DAY_DOMAIN[1] - DAY_DOMAIN[0] + 1];
    const columnPx = Math.min((width - left - 6) / nDays, 110);
    const [gap, bottom] = [columnPx > 5 ? 1 : 0, views.size * rowPx];
    const x = (day) => left + (day - DAY_DOMAIN[0]) * columnPx;
    const cell = (name, row) => ([day, images]) => {
      const count = images.some((image) => image.count != null) ? extent(images.map((image) => image.count))[1] : null;
      const tip = `Day ${day}, ${name}: ${count == null ? countText(images[0]) : `count ${count}`}`;
      const isDark = count == null || countDepth(count, most) > 0.46;
      return svg("g", { class: "cell", tip, onclick: () => onDay(day) },
        svg("rect", { x: x(day), y: row * rowPx, width: columnPx - gap, height: rowPx - 1, fill: count == null ? "#8f9a94" : countColour(count, most) }),
        count !== 0 && columnPx >= 15 && svg("text", {
          x: x(day + 0.5), y: (row + 0.5) * rowPx + 3, "text-anchor": "middle", style: `fill:${isDark ? "#fff" : INK}`,
        }, count ?? "×"));
    };
    return append(canvasFor(width, bottom + 44, "Counts by view and day"), [
      [...views].map(([name, own], row) => [
        svg("text", { x: left - 8, y: (row + 0.5) * rowPx + 3, "text-anchor": "end" }, capital(name)),
        [...groupBy(own, (image) => image.day)].map(cell(name, row)),
      ]),
      xAxis([DAY_DOMAIN[0] - 0.5, DAY_DOMAIN[1] + 0.5], [left, left + nDays * columnPx], bottom + 2, DAY_AXIS),
      svg("rect", { class: "chosen", x: x(state.day) - 1, y: -1, width: columnPx + 2 - gap, height: bottom + 1 }),
    ]);
  });
}

function showEvents(events) {
  if (!events.length) return fill(byId("events"), none("None is known."));
  const stage = ({ event }) => ["first_", "half_", "peak_", "end_"].findIndex((start) => event.startsWith(start));
  const ordered = [...events].sort((a, b) => (a.day ?? 1e9) - (b.day ?? 1e9) || stage(a) - stage(b));
  const [first, last] = extent([...DAY_DOMAIN, ...events.flatMap((event) => [event.day, event.after_day])]);
  const reach = Math.max((last - first) / 12, 1);
  const domain = [first - reach, last + reach];
  responsive(byId("events"), (width) => {
    const [x, rowPx] = [scale(domain, [2, width - 2]), 34];
    const row = (event, index) => {
      const [y, from, to] = [index * rowPx + 22, x(event.after_day ?? domain[0]), x(event.day ?? domain[1])];
      const colour = event.event.startsWith("first_") ? "#de8514" : event.day == null ? GREY : COLOURS[0];
      const arrow = (at, way) => svg("path", { d: `M${at} ${y}l${-8 * way} -5v10z`, fill: colour });
      const [start, end] = [from + (event.after_day == null ? 6 : 0), to - (event.day == null ? 6 : 0)];
      return svg("g", { class: "event" },
        svg("text", { x: 0, y: y - 10, style: `fill:${INK};font-size:12px` }, eventText(event.event), event.corrected && " (corrected)"),
        svg("text", { x: width, y: y - 10, "text-anchor": "end" }, intervalText(event)),
        svg("line", { class: "rule", x1: 0, x2: width, y1: y, y2: y }),
        svg("rect", { x: start, y: y - 2.5, width: Math.max(end - start, 2), height: 5, rx: 2, fill: colour }),
        event.after_day == null && arrow(from, -1),
        event.day == null && arrow(to, 1));
    };
    const bottom = ordered.length * rowPx;
    return append(canvasFor(width, bottom + 40, "Events"), [ordered.map(row), xAxis(domain, [2, width - 2], bottom, DAY_AXIS)]);
  });
}

function showBlooming(state) {
  const days = rowsOf(DATA.days);
  const points = (column) => days.filter((day) => day[column] != null).map((day) => [day.day, day[column]]);
  const series = DATA.labels.flatMap((label, index) => {
    const colour = COLOURS[(index + 1) % COLOURS.length];
    const prefix = DATA.labels.length > 1 ? `${capital(spaced(label))}: ` : "";
    const inOneView = { name: `${prefix}Most in one view`, points: points(`${label}_count_max_view`), colour };
    if (!days.some((day) => day[`${label}_count_method`] === "3d")) return [{ ...inOneView, dots: true }];
    return [
      { ...inOneView, dash: DASHES[2], colour: prefix ? colour : INK },
      { name: `${prefix}Counted in 3D`, points: points(`${label}_count`), colour, dots: true },
    ];
  });
  fill(byId("blooming-legend"), series.map(legendKey));
  return responsive(byId("blooming"), (width) =>
    lineChart(width, series, { xDomain: DAY_DOMAIN, yTitle: "Count", isCount: true, today: state.day }));
}

/** The organs in the unit of the latest. A scale that was given for only some days makes two. */
function comparableOrgans() {
  const unit = ORGANS.reduce((latest, organ) => (organ.day > latest.day ? organ : latest), ORGANS[0])?.unit;
  return [ORGANS.filter((organ) => organ.unit === unit), unit];
}

function showOrganSizes(state) {
  const [organs, unit] = comparableOrgans();
  const lives = [...groupBy(organs.filter((organ) => organ.size != null), (organ) => organ.organ_id)];
  const series = lives.map(([id, own], index) => ({
    name: organName(id),
    points: own.map((organ) => [organ.day, organ.size]).sort((a, b) => a[0] - b[0]),
    colour: COLOURS[lives.length > COLOURS.length ? 0 : index],
    thin: lives.length > COLOURS.length,
  }));
  fill(byId("organ-legend"), lives.length <= COLOURS.length && series.map(legendKey));
  return responsive(byId("organ-sizes"), (width) => series.length
    ? lineChart(width, series, { xDomain: DAY_DOMAIN, yTitle: withUnit("Diameter", unit), today: state.day })
    : none(`No ${LABEL} was followed from day to day.`));
}

function showGrowth(state) {
  const curves = groupBy(rowsOf(DATA.curves), (row) => row.trait);
  const names = Object.keys(DATA.dailyUnits).filter((name) => curves.has(name));
  const epochs = new Map(rowsOf(DATA.days).map((day) => [day.day, day.scale_epoch]));
  const trait = menu("Plant trait", names.map((name) => [name, traitText(name)]), () => redraw());
  fill(byId("trait-controls"), trait.node);
  byId("growth-figure").hidden = !names.length;
  const redraw = responsive(byId("growth"), (width) => {
    const rows = curves.get(trait.value);
    const points = (own, column) => own.filter((row) => row[column] != null).map((row) => [row.day, row[column]]);
    // Pixels do not compare across a change of scale, so the curve breaks there.
    const stretches = groupBy(rows, (row) => (trait.value.endsWith("_px") ? epochs.get(row.day) : 0));
    const series = [
      ...[...stretches.values()].map((own) => ({ name: "Smoothed", points: points(own, "smooth"), colour: COLOURS[2] })),
      { name: "Measured", points: points(rows.filter((row) => !row.is_outlier), "value"), colour: INK, dots: true, line: false },
      { name: "Outlier", points: points(rows.filter((row) => row.is_outlier), "value"), colour: COLOURS[4], dots: "hollow", line: false },
    ].filter((own) => own.points.length);
    fill(byId("growth-legend"), [...groupBy(series, (own) => own.name).values()].map(([own]) => legendKey(own)));
    const yTitle = withUnit(traitText(trait.value), DATA.dailyUnits[trait.value]);
    return lineChart(width, series, { xDomain: DAY_DOMAIN, yTitle, today: state.day });
  });
  return redraw;
}

/** Two projections, each to one scale along both axes. */
function showPositions(state) {
  const [organs, unit] = comparableOrgans();
  const placed = organs.filter((organ) => organ.x != null);
  if (!placed.length) {
    byId("space").hidden = true;
    byId("positions").append(none(`No ${LABEL} was located. That takes two views of it, and a calibrated camera.`));
    return () => {};
  }
  const lives = [...groupBy(placed, (organ) => organ.organ_id).values()];
  const radius = extent(placed.map((organ) => Math.hypot(organ.x, organ.y) + organ.size / 2))[1] * 1.15 || 1;
  const heights = extent(placed.flatMap((organ) => [organ.z - organ.size, organ.z + organ.size]));
  const turn = html("input", { type: "range", min: 0, max: 360, value: 0, oninput: () => redraw() });
  fill(byId("turn-controls"), html("label", {}, "Turn", turn));

  const projection = (id, [low, high], yTitle, upOf) => responsive(byId(id), (width) => {
    const [height, angle] = [320, (turn.value * Math.PI) / 180];
    const [wide, tall] = [width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom];
    const perPx = Math.max((2 * radius) / wide, (high - low) / tall);
    const around = (middle, px) => [middle - (perPx * px) / 2, middle + (perPx * px) / 2];
    const { node, x, y } = axes(width, {
      height, xDomain: around(0, wide), yDomain: around((low + high) / 2, tall),
      xTitle: withUnit("Across, from the turntable's axis", unit), yTitle: withUnit(yTitle, unit),
    });
    const shown = lives.map((own) => own.reduce((a, b) => (Math.abs(b.day - state.day) < Math.abs(a.day - state.day) ? b : a)));
    return append(node, shown.sort((a, b) => (a.day === state.day) - (b.day === state.day)).map((organ) => {
      const across = organ.x * Math.cos(angle) - organ.y * Math.sin(angle);
      const along = organ.x * Math.sin(angle) + organ.y * Math.cos(angle);
      const [cx, cy, isOpen] = [x(across), y(upOf(organ, along)), organ.day === state.day];
      const tip = `${organName(organ.organ_id)}, day ${organ.day}\nx ${organ.x}, y ${organ.y}, z ${organ.z} ${unit}`;
      return [
        svg("circle", { cx, cy, tip, r: Math.max(organ.size / 2 / perPx, 3), fill: isOpen ? "#f7c955cc" : "#fff0", stroke: isOpen ? "#964010" : GREY }),
        isOpen && svg("text", { x: cx, y: cy + 4, "text-anchor": "middle", style: `fill:${INK};pointer-events:none` }, organ.organ_id),
      ];
    }));
  });
  const charts = [
    projection("from-side", heights, "Height above the frame's middle", (organ) => organ.z),
    projection("from-above", [-radius, radius], "Depth, from the axis", (_, along) => along),
  ];
  function redraw() {
    for (const chart of charts) chart();
    fill(byId("space-legend"), [
      { name: `On day ${state.day}, to scale`, colour: "#de8514", dots: true, line: false },
      { name: "Seen only on other days", colour: GREY, dots: "hollow", line: false },
    ].map(legendKey));
  }
  return redraw;
}
