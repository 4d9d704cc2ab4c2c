// Sends the images one at a time, and keeps their results.
"use strict";

const [files, number, results, status, problem, clear, download] = [
  "files", "number", "results", "status", "problem", "clear", "download",
].map((id) => document.getElementById(id));
const NO_SERVER = "the server does not answer. Check that `anthesis serve` is still running";

// Each has `rows`, and `doneFor`: the field's value that they were worked out with.
let images = [];
let isWorking = false;

const setting = () => number?.value ?? "";
const isValid = () => number?.validity.valid ?? true;
const waiting = () => images.filter((image) => image.doneFor !== setting());

function add(chosen) {
  for (const file of chosen) {
    // Files from two folders may share a name, and the table must tell them apart.
    let path = file.name;
    for (let copy = 2; images.some((image) => image.path === path); copy++) path = `${file.name} (${copy})`;
    const figure = document.getElementById("result").content.firstElementChild.cloneNode(true);
    figure.querySelector("h3").textContent = path;
    figure.querySelector(".picture").onclick = () => figure.classList.toggle("large");
    results.append(figure);
    images.push({ file, path, figure, rows: [] });
  }
  work();
}

async function work() {
  showProgress();
  if (isWorking) return;
  isWorking = true;
  while (isValid() && waiting().length) {
    const [image, value] = [waiting()[0], setting()];
    const reply = await analyse(image.file, value).catch((error) => ({ warning: `not analysed: ${error.message}` }));
    Object.assign(image, { doneFor: value, rows: reply.rows ?? [] });
    showReply(image.figure, reply);
    showProgress();
  }
  isWorking = false;
}

async function analyse(file, value) {
  if (file.size > Number(files.dataset.maxBytes)) throw new Error(files.dataset.tooLarge);
  const body = await file.arrayBuffer().catch(() => {
    throw new Error("this is a folder, or a file that has changed since it was chosen");
  });
  return (await post(`/analyse?number=${encodeURIComponent(value)}`, body, "application/octet-stream")).json();
}

async function post(address, body, type) {
  const response = await fetch(address, { method: "POST", body, headers: { "Content-Type": type } }).catch(() => {
    throw new Error(NO_SERVER);
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

function showReply(figure, { picture, warning, facts = [] }) {
  figure.querySelector(".picture").hidden = !picture;
  if (picture) figure.querySelector("img").src = picture;
  say(figure.querySelector(".alert"), warning);
  const cell = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
  figure.querySelector("dl").replaceChildren(...facts.flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
}

function showProgress() {
  const left = new Set(waiting());
  for (const image of images) image.figure.setAttribute("aria-busy", left.has(image));
  const absent = images.filter((image) => !image.rows.length).length;
  const total = `${images.length} image${images.length === 1 ? "" : "s"}`;
  if (left.size) status.textContent = `${images.length - left.size} of ${total} done`;
  else status.textContent = images.length ? total + (absent ? `, ${absent} left out of the CSV` : "") : "";
  say(problem, !isValid() && `Give a number from ${number.min} to ${number.max}, or leave the field empty.`);
  clear.disabled = !images.length;
  download.disabled = !isValid() || left.size > 0 || absent === images.length;
}

function say(element, text) {
  element.hidden = !text;
  element.textContent = text || "";
}

async function saveTable() {
  const rows = images.flatMap(({ path, rows }) => rows.map((row) => ({ ...row, path })));
  const table = await (await post("/table.csv", JSON.stringify(rows), "application/json")).blob();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(table), download: "anthesis.csv" }).click();
}

files.onchange = () => {
  add([...files.files]);
  files.value = "";
};
number?.addEventListener("input", work);
download.onclick = () => saveTable().catch((error) => say(problem, `No table was saved: ${error.message}.`));
clear.onclick = () => {
  images = [];
  results.replaceChildren();
  showProgress();
};
// The whole page takes a drop, since the browser would open a file that misses the box.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") add([...event.dataTransfer.files]);
  });
}
