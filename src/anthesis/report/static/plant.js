// A plant's page: FlowerPhenoNet's flower status report, with the pictures behind it.
"use strict";

const PLANT = DATA.plant;
const EVENTS = rowsOf(DATA.events);
const FLAGS = rowsOf(DATA.flags);

function showHeading() {
  const design = ["genotype", "treatment", "replicate"].filter((name) => PLANT[name] != null);
  fill(byId("subtitle"), design.map((name) => `${capital(name)} ${PLANT[name]}`).join(" · "), PLANT.corrected && correctedTag());
  byId("no-pixels").hidden = Boolean(window.PICTURES);
  append(byId("neighbours"), [[DATA.previous, "‹ Previous"], [DATA.next, "Next ›"]]
    .map(([page, text]) => page && html("a", { href: `../${page}` }, text)));
}

function showGlance() {
  const { first_day, after_day, status, peak_count, peak_day, total_count, n_days } = PLANT;
  const isSet = rowsOf(DATA.corrections).some((row) => row.event === `first_${DATA.labels[0]}`);
  const since = after_day == null ? first_day != null && "Or before: it is in the first image" : `Last imaged without one on day ${after_day}`;
  const nUsed = IMAGES.filter((image) => image.count != null).length;
  fill(byId("glance"),
    tile(`First ${LABEL}`, status == null ? "–" : first_day == null ? "Not yet" : `Day ${first_day}`, isSet ? "Set by a correction" : since),
    tile("Peak count", number(peak_count), peak_day != null && `First reached on day ${peak_day}`),
    tile("Total count", number(total_count), total_count == null ? "Needs views matched in 3D" : `Each ${LABEL} once, over all days`),
    tile("Days imaged", number(n_days), `${number(nUsed)} of ${counted(IMAGES.length, "image")} analysed`));
}

function showFlags() {
  const item = (own) => flagItem(own[0], distinct(own.map((flag) => flag.day)).filter((day) => day != null)
    .map((day, index) => [index ? ", " : "day ", html("a", { href: `#day=${day}` }, day)]));
  const alike = [...groupBy(FLAGS, (flag) => flag.reason).values()];
  fill(byId("flags"), alike.length ? alike.map(item) : nothingFlagged());
}

const nearestDay = (day) => DAYS.reduce((a, b) => (Math.abs(b - day) < Math.abs(a - day) ? b : a));

function showDays() {
  const slider = byId("slider");
  const state = { day: nearestDay(PLANT.first_day ?? DAYS.at(-1)), show };
  const form = showCorrectionForm(state, EVENTS);
  const showViewsOf = showViews(form.exclude);
  const followers = [showStatus(state, show), showBlooming(state), showOrganSizes(state), showGrowth(state), showPositions(state), ...showModels(state), form.update];
  const counts = new Map(rowsOf(DATA.days).map((day) => [day.day, day[`${DATA.labels[0]}_count`]]));

  function show(day) {
    state.day = day;
    slider.value = DAYS.indexOf(day);
    slider.setAttribute("aria-valuetext", `Day ${day}`);
    const date = IMAGES.find((image) => image.day === day).time?.slice(0, 10);
    const detail = [date, counts.get(day) != null && `${LABEL} count ${counts.get(day)}`].filter(Boolean);
    fill(byId("day"), `Day ${day}`, faint(detail.map((text) => ` · ${text}`).join("")));
    showViewsOf(day);
    for (const redraw of followers) redraw();
  }

  function followLink(hash) {
    const asked = /^#day=(-?\d+)$/.exec(hash);
    if (!asked) return;
    show(nearestDay(Number(asked[1])));
    byId("days").scrollIntoView();
  }

  const step = (by) => () => show(DAYS[DAYS.indexOf(state.day) + by] ?? state.day);
  slider.max = DAYS.length - 1;
  slider.oninput = () => show(DAYS[slider.value]);
  [byId("earlier").onclick, byId("later").onclick] = [step(-1), step(1)];
  // A click counts too, as a link to the day in the address changes nothing there.
  addEventListener("click", (event) => followLink(event.target.getAttribute("href")));
  addEventListener("hashchange", () => followLink(location.hash));
  show(state.day);
  followLink(location.hash);
}

showHeading();
showGlance();
showPair(PLANT);
showEvents(EVENTS);
showFlags();
showDays();
