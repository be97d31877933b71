// Everything from the server reaches the page through textContent, so none of it can be markup.
export function fill(root, values) {
  for (const element of root.querySelectorAll("[data-show]")) {
    const value = values[element.dataset.show];
    if (value !== undefined) element.textContent = value;
  }
}

export const percent = (share, digits = 0) => `${Math.abs(100 * share).toFixed(digits)}%`;

export const signed = (share) => `${share < 0 ? "−" : "+"}${percent(share)}`;

export const short = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
