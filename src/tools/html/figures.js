// Numbers and places, written as in the text report.
const LINE_BYTES = 64;

const threeDigits = (value) => value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function count(value) {
  if (value < 9999.5) return value.toFixed(0);
  let scale = 0;
  for (value /= 1000; value >= 999.5 && scale < 5; scale++) value /= 1000;
  return `${threeDigits(value)} ${"kMGTPE"[scale]}`;
}

function bytes(value) {
  let scale = 0;
  for (; value >= 1024 && scale < 6; scale++) value /= 1024;
  return `${Number(threeDigits(value))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][scale]}`;
}

function seconds(value) {
  if (value === 0) return "0 s";
  let scale = 0;
  for (; value < 0.9995 && scale < 3; scale++) value *= 1000;
  return `${threeDigits(value)} ${["s", "ms", "µs", "ns"][scale]}`;
}

function percent(share) {
  if (share < 0.00005) return share > 1e-12 ? "<0.01%" : "0%";
  return `${(100 * share).toFixed(share >= 0.9995 ? 0 : share >= 0.00995 ? 1 : 2)}%`;
}

const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const lineText = (spot) => `${baseName(spot.file)}:${spot.line}`;
const spotText = (spot) => (spot.file ? `${lineText(spot)} in ${spot.function}` : spot.function);
const cacheName = (cache) => `L${cache.level}`;
