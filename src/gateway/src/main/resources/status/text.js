// Figures as text. Whatever comes from the gateway is only ever set as text.

export const $ = (selector) => document.querySelector(selector);

export const number = (n) =>
  n == null ? '–' : n.toLocaleString('en', { maximumFractionDigits: n < 10 ? 1 : 0 });

// Rounded down, so that 100% means all.
export const percent = (part, whole = 1) => (whole ? `${Math.floor((1000 * part) / whole) / 10}%` : '–');

export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString('en-GB');

export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Left alone, text can be selected and copied, and a screen reader does not announce it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
