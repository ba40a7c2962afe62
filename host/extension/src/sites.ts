// A site is on exactly when the extension may read it, so the browser's permissions are the only list.

import { readPolicy } from "./settings.js";

/** The match pattern of an address's site, on every port. With no scheme, HTTPS is meant. */
export function siteOf(address: string): string | undefined {
  const whole = address.includes("://") ? address.trim() : `https://${address.trim()}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  const isSite = url && /^https?:$/.test(url.protocol) && /^([\w.-]+|\[.+])$/.test(url.hostname);
  return isSite ? `${url.protocol}//${url.hostname}/*` : undefined;
}

export function nameOf(site: string): string {
  return site.replace(/^https:\/\/|\/\*$/g, "");
}

export async function enabledSites(): Promise<string[]> {
  return (await chrome.permissions.getAll()).origins ?? [];
}

export function isEnabled(site: string): Promise<boolean> {
  return chrome.permissions.contains({ origins: [site] });
}

/** The browser asks the person, so this must be called on their click. */
export function enable(...sites: string[]): Promise<boolean> {
  return chrome.permissions.request({ origins: sites });
}

export function disable(site: string): Promise<boolean> {
  return chrome.permissions.remove({ origins: [site] });
}

export async function requiredSites(): Promise<string[]> {
  return ((await readPolicy()).sites ?? []).map((address) => {
    const site = siteOf(address);
    if (!site) throw new Error(`Your organisation's policy lists “${address}”, which is not a site's address.`);
    return site;
  });
}

/** Those that the policy requires and the person has not yet allowed. */
export async function missingSites(): Promise<string[]> {
  const required = await requiredSites();
  const areEnabled = await Promise.all(required.map(isEnabled));
  return required.filter((_, index) => !areEnabled[index]);
}
