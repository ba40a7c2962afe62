import type { Access } from "./types";

export const DAY: Intl.DateTimeFormatOptions = { month: "short", day: "numeric" };
export const MINUTE: Intl.DateTimeFormatOptions = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const SECOND: Intl.DateTimeFormatOptions = { ...MINUTE, second: "2-digit" };

/** From Unix seconds, in the browser's zone. */
export function time(seconds: number, parts = { ...DAY, ...SECOND }): string {
  const date = new Date(seconds * 1000);
  const isOld = parts.day !== undefined && date.getFullYear() !== new Date().getFullYear();
  return date.toLocaleString("en", { ...parts, ...(isOld && { year: "numeric" }) });
}

/** Such as "5 minutes ago" or "in 2 hours". */
export function relative(seconds: number): string {
  const ahead = seconds - Date.now() / 1000;
  const units = [["day", 86_400], ["hour", 3600], ["minute", 60]] as const;
  const unit = units.find(([, length]) => Math.abs(ahead) >= length);
  if (!unit) return ahead > 5 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(ahead / unit[1]), unit[0]);
}

export function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 0)} ms`;
}

export function number(count: number): string {
  return count.toLocaleString("en");
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

export function keyName({ names }: Access, id: string): string {
  return (Object.hasOwn(names, id) && names[id]) || id || "No key";
}
