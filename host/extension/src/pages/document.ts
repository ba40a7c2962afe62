export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

/** Draws now, and again whenever the settings or the sites change. */
export function keepDrawn(draw: () => unknown): void {
  chrome.storage.onChanged.addListener(draw);
  chrome.permissions.onAdded.addListener(draw);
  chrome.permissions.onRemoved.addListener(draw);
  draw();
}
