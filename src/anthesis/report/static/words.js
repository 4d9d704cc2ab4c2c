// The wording that both kinds of page share.
"use strict";

const spaced = (name) => name.replaceAll("_", " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const LABEL = spaced(DATA.labels[0]);
const DAY_AXIS = DATA.dayMeaning.startsWith("days since") && !DATA.dayMeaning.includes(";")
  ? capital(DATA.dayMeaning)
  : "Day";

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const number = (value) =>
  value == null ? "–" : (Math.abs(value) >= 1000 ? wholeFormat : smallFormat).format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const unitText = (unit) => unit.replace("^2", "²").replace("^3", "³");

/** The unit is given apart, so it leaves the name. */
const traitText = (trait) => capital(spaced(trait.replace(/_(px|mm[23]?|ml|percent)(?=_|$)/, "").replace("_audpc", "_AUDPC")));
const withUnit = (text, unit) => (unit && unit !== "none" ? `${text} (${unitText(unit)})` : text);

const eventText = (event) =>
  capital(spaced(event.replace(/^end_(.*)/, "last_$1_gone").replace(/peak_.*/, "$&_count").replace(/^half_/, "half_of_")));

function intervalText({ day, after_day, status }) {
  if (status === "not_yet") return after_day == null ? "Not yet" : `Not by day ${after_day}`;
  if (status === "before_first_image") return `By day ${day}, its first image`;
  return after_day === day - 1 ? `Day ${day}` : `After day ${after_day}, by day ${day}`;
}

function flagItem(flag, where) {
  return html("li", {},
    html("span", { class: `severity ${flag.severity}` }, capital(flag.severity)),
    html("b", {}, DATA.flagTitles[flag.flag]), " ", where,
    html("p", {}, flag.reason));
}

const nothingFlagged = () => html("li", {}, none("Nothing is flagged."),
  html("p", {}, "Every run checks for lost images, bad frames, empty pots, jumps in size and doubtful sightings."));

function correctionText({ action, day, path, event }) {
  if (action === "set") return `${eventText(event)} set to ${day == null ? "not yet" : `day ${day}`}`;
  if (path != null) return `Image excluded: ${path}`;
  return day == null ? "Plant excluded" : `Day ${day} excluded`;
}

const CORRECTION_COLUMNS = [
  { title: "Correction", class: "wraps", cell: correctionText },
  { title: "Note", class: "wraps", cell: (row) => row.note },
];
