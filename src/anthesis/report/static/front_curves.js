// Cumulative flowering and mean growth, by genotype and treatment.
"use strict";

/** The Kaplan-Meier percentage that have flowered, as steps. */
function cumulativeSteps(plants) {
  const known = plants.filter((plant) => (plant.first_day ?? plant.after_day) != null);
  if (!known.length) return [];
  const [firstDay, lastDay] = extent(known.flatMap((plant) => [plant.days[0], plant.days.at(-1), plant.first_day]));
  const ends = groupBy(known, (plant) => plant.first_day ?? plant.after_day);
  const steps = [[firstDay, 0]];
  let [bare, waiting] = [1, known.length];
  for (const day of [...ends.keys()].sort(compare)) {
    const flowered = ends.get(day).filter((plant) => plant.first_day != null).length;
    if (flowered) {
      steps.push([day, 100 * (1 - bare)]);
      bare *= 1 - flowered / waiting;
      steps.push([day, 100 * (1 - bare)]);
    }
    waiting -= ends.get(day).length;
  }
  return [...steps, [lastDay, 100 * (1 - bare)]];
}

/** Gaps are bridged, or the mean would jump with whichever plants were imaged that day. */
function meanCurve(plants, trait) {
  const measured = plants.map((plant) =>
    plant.days.map((day, index) => [day, plant[trait][index]]).filter(([, value]) => value != null));
  const days = distinct(measured.flat().map(([day]) => day)).sort(compare);
  const [sums, counts] = [days.map(() => 0), days.map(() => 0)];
  for (const points of measured) {
    let next = 0;
    days.forEach((day, index) => {
      while (next < points.length && points[next][0] < day) next++;
      const [before, after] = [points[next - 1], points[next]];
      if (!after || (!before && after[0] > day)) return;
      sums[index] += after[0] === day ? after[1] : scale([before[0], after[0]], [before[1], after[1]])(day);
      counts[index]++;
    });
  }
  // A mean of the last few plants would pass for the group's.
  const enough = extent(counts)[1] / 2;
  return days.map((day, index) => [day, sums[index] / counts[index]]).filter((_, index) => counts[index] >= enough);
}

const levelOf = (plant, factor) => plant[factor] ?? `No ${factor}`;
const levelsOf = (plants, factor) => distinct(plants.map((plant) => levelOf(plant, factor))).sort(compare);

/** The first factor sets the colour and the second the dashes. Too many levels are all grey but one. */
function curveGroups(plants, factors, marked) {
  const [hues, patterns] = factors.map((factor) => levelsOf(plants, factor));
  if (!hues) return { groups: [{ name: "All plants", plants, colour: COLOURS[0] }], keys: [] };
  const isCrowded = hues.length > COLOURS.length;
  const colourOf = (level) => (isCrowded ? (level === marked ? COLOURS[0] : GREY) : COLOURS[hues.indexOf(level)]);
  const dashOf = (level) => DASHES[patterns.indexOf(level) % DASHES.length];
  const cells = groupBy(plants, (plant) => JSON.stringify(factors.map((factor) => levelOf(plant, factor))));
  const groups = [...cells].map(([key, own]) => {
    const levels = JSON.parse(key);
    const thin = isCrowded && levels[0] !== marked;
    const name = `${levels.join(", ")} (${counted(own.length, "plant")})`;
    return { name, plants: own, thin, colour: colourOf(levels[0]), dash: patterns && dashOf(levels[1]) };
  });
  const keys = hues.filter((level) => !isCrowded || level === marked).map((name) => ({ name, colour: colourOf(name) }));
  if (isCrowded) keys.push({ name: `Every other ${factors[0]}`, colour: GREY });
  keys.push(...(patterns ?? []).map((name) => ({ name, colour: INK, dash: dashOf(name) })));
  return { groups: groups.sort((a, b) => b.thin - a.thin), keys, isCrowded };
}

/** `onTrait` hears which daily trait is on show. */
function showCurves(allPlants, onTrait) {
  const plants = allPlants.filter((plant) => plant.n_days);
  const design = designOf(plants);
  const groupings = design.map((factor) => [[factor], capital(factor)]);
  if (design.length === 2) groupings.push([design, "Genotype and treatment"]);
  groupings.push([[], "All plants"]);
  const traits = Object.entries(DATA.dailyUnits).filter(([trait]) => plants.some((plant) => plant[trait].some(Boolean)));
  const grouping = menu("By", groupings, () => update());
  // A hundred grey lines are for looking up one genotype, not for a first glance.
  [grouping.value] = groupings.find(([[factor]]) => levelsOf(plants, factor).length <= COLOURS.length);
  const trait = menu("Trait", [...traits.map(([name]) => [name, traitText(name)]), ["counts", `${capital(LABEL)} count`]], () => update());
  const marked = new Map(design.map((factor) =>
    [factor, menu("Highlight", levelsOf(plants, factor).map((level) => [level, level]), () => update())]));
  fill(byId("curve-controls"), grouping.node, [...marked.values()].map((own) => own.node), trait.node);

  let groups = [];
  const xDomain = extent(plants.flatMap((plant) => [plant.days[0], plant.days.at(-1)]));
  const draw = (id, seriesOf, options) => responsive(byId(id), (width) =>
    lineChart(width, groups.map((group, index) => ({ ...group, ...seriesOf(group, index) })), { xDomain, ...options() }));
  // Steps often coincide, and would hide each other.
  const nudge = (index) => (groups.length <= COLOURS.length ? 1.5 * (index - (groups.length - 1) / 2) : 0);
  const steps = (group, index) => ({ points: cumulativeSteps(group.plants), nudgePx: nudge(index) });
  const charts = [
    draw("cumulative", steps, () => ({ yDomain: [0, 100], yTitle: "Share of plants (%)" })),
    draw("growth", (group) => ({ points: meanCurve(group.plants, trait.value) }), () => ({
      yTitle: trait.value === "counts" ? "Count per plant" : withUnit(traitText(trait.value), DATA.dailyUnits[trait.value]),
    })),
  ];
  function update() {
    const [factor] = grouping.value;
    const chosen = curveGroups(plants, grouping.value, marked.get(factor)?.value);
    groups = chosen.groups;
    for (const [name, own] of marked) own.node.hidden = !(chosen.isCrowded && name === factor);
    for (const id of ["curve-legend", "growth-legend"]) fill(byId(id), chosen.keys.map(legendKey));
    fill(byId("growth-title"), trait.value === "counts" ? `Mean ${LABEL} count` : DATA.growthTraits.includes(trait.value) ? "Mean growth" : `Mean ${traitText(trait.value).toLowerCase()}`);
    onTrait(trait.value === "counts" ? `${DATA.labels[0]}_count` : trait.value);
    for (const redraw of charts) redraw();
  }
  update();
}
