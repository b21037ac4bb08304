// What every view's script uses.
"use strict";

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];
const shortGpu = (name) => name.replace(new RegExp(document.body.dataset.unspoken, "g"), "");
const shellWord = (word) => (/^[\w.=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function made(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className ? { className } : {});
  element.append(...children);
  return element;
}

function offer(select, values, wanted, blank, textOf = String) {
  select.replaceChildren(...(blank ? [new Option(blank, "")] : []), ...values.map((value) => new Option(textOf(value), value)));
  if (values.includes(wanted)) select.value = wanted;
  return select.value;
}

function tableOf(header, lines, otherwise) {
  if (!lines.length) return made("p", "quiet", otherwise);
  const head = made("thead", "", made("tr", "", ...header.map((text) => made("th", "", text))));
  return made("table", "", head, made("tbody", "", ...lines.map((cells) => made("tr", "", ...cells))));
}

// A phone shows no scroll bar, so a table that is cut off says so.
const widths = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => {
  const holder = target.closest(".scroll");
  holder?.classList.toggle("wide", holder.scrollWidth > holder.clientWidth + 1);
})));
const watchWidth = (holder) => [holder, ...holder.children].forEach((element) => widths.observe(element));

function replaceTable(holder, table) {
  for (const old of holder.children) widths.unobserve(old);
  holder.replaceChildren(table);
  watchWidth(holder);
}
