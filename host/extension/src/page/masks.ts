const MASK = /(\[[A-Z][A-Z\d_]*])/;

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Masks are at the odd places, and the text around them at the even ones. */
export function splitAtMasks(masked: string): string[] {
  return masked.split(MASK);
}

/** Edits, in order, that make `masked` of `original`. They are small, so that a rich editor keeps its formatting. */
export function editsBetween(original: string, masked: string): Edit[] {
  const whole = [{ start: 0, end: original.length, text: masked }];
  const [first = "", ...parts] = splitAtMasks(masked);
  if (parts.length === 0 || !original.startsWith(first)) return whole;
  const edits: Edit[] = [];
  for (let place = 0, start = first.length; place < parts.length; place += 2) {
    const [text = "", kept = ""] = parts.slice(place, place + 2);
    const end = place + 2 === parts.length ? original.length - kept.length : original.indexOf(kept, start + 1);
    if (end <= start || !original.startsWith(kept, end)) return whole;
    if (original.slice(start, end) !== text) edits.push({ start, end, text });
    start = end + kept.length;
  }
  return edits;
}
