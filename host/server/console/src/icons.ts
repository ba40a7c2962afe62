const SVG = "http://www.w3.org/2000/svg";

const PATHS = {
  shield: "M10 2.5 16.5 5v5c0 3.6-2.7 6.2-6.5 7.5C6.2 16.2 3.5 13.6 3.5 10V5z",
  play: "M6 4v12l10-6z",
  chart: "M4 16.5v-6M8 16.5v-12M12 16.5v-8M16 16.5v-4",
  funnel: "M3 4h14l-5.5 6.5V16l-3-1.5v-4z",
  tray: "M3 11l2.5-7h9l2.5 7v5H3zM3 11h4l1 2h4l1-2h4",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  alert: "M10 3l8 14H2zM10 8.5V12M10 14.4v.1",
  lock: "M4.5 9h11v8h-11zM7 9V6.5a3 3 0 0 1 6 0V9",
};

export type Icon = keyof typeof PATHS;

export function icon(name: Icon): SVGElement {
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.ariaHidden = "true";
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
