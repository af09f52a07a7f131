// D3 ships as a script that sets a global. This gives the parts in use to modules, with their types.

import "./vendor/d3.min.js";

export const {
  curveCatmullRomClosed,
  drag,
  easeCubicInOut,
  forceCollide,
  forceLink,
  forceSimulation,
  forceX,
  forceY,
  hcl,
  line,
  packEnclose,
  packSiblings,
  path,
  pointer,
  polygonHull,
  scaleUtc,
  schemeTableau10,
  select,
  timer,
  utcDay,
  utcFormat,
  utcMonday,
  zoom,
  zoomIdentity,
} = /** @type {typeof import("d3")} */ (Reflect.get(globalThis, "d3"));
