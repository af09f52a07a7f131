// The chart of each project's share of attention by week and, in an exported page, the list of projects.

import { utcMonday } from "../d3.js";
import { count, day, figure } from "../words.js";
import { byId, fill, make, svg, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Project } from "../scene.js" */

/**
 * Return each project's share of the sessions in each week that has any. A shared session is split evenly.
 * @param {Project[]} projects
 * @returns {{week: number, shares: number[]}[]}
 */
export function weeklyShares(projects) {
  const claims = projects.flatMap(({ dates }, project) => dates.map((date) => ({ date, project })));
  const byWeek = Map.groupBy(claims, ({ date }) => +utcMonday(new Date(date)));
  return [...byWeek]
    .sort(([a], [b]) => a - b)
    .map(([week, sessions]) => {
      const days = Map.groupBy(sessions, ({ date }) => date);
      const shares = projects.map(() => 0);
      for (const day of days.values()) for (const { project } of day) shares[project] += 1 / day.length / days.size;
      return { week, shares };
    });
}

/**
 * @param {Picture} picture
 * @param {boolean} listsThem False in the window, which has its own list.
 */
export function showProjects({ scene, palette }, listsThem) {
  const projects = scene.projects.toSorted((a, b) => b.dates.length - a.dates.length);
  const chosen = scene.project;
  byId("shares").hidden = !projects.length;
  byId("projects").hidden = !projects.length || !listsThem;
  if (!projects.length) return;
  const weeks = weeklyShares(projects);
  const bands = projects.map(({ id, label, color }, index) => {
    const bars = weeks.map(({ shares }, at) => {
      const below = shares.slice(0, index).reduce((sum, share) => sum + share, 0);
      return shares[index] ? `M${at} ${1 - below}h${weeks.length > 60 ? 1 : 0.85}v${-shares[index]}H${at}z` : "";
    });
    return svg(
      "path",
      { d: bars.join(""), fill: palette.ink(color), opacity: chosen && chosen !== id ? 0.2 : 0.9 },
      svg("title", {}, label),
    );
  });
  const rows = projects.map(({ id, label, color, dates }, index) => {
    const [lately, always] = [weeks.slice(-4), weeks].map((period) =>
      period.reduce((sum, { shares }) => sum + shares[index] / period.length, 0),
    );
    const isGrowing = dates.length > 2 && lately > 1.5 * always;
    const parts = [
      swatch("circle", palette.ink(color)),
      make("span.name", label),
      isGrowing && make("span.added", "↗"),
      make("span.quiet", figure(dates.length)),
    ];
    const row = make(id === chosen ? "b.row" : "p.row", ...parts);
    const growth = isGrowing ? " Its share has grown in the last four weeks." : "";
    row.title = `${label}: ${count(dates.length, "session")} from ${day(dates[0])} to ${day(dates[dates.length - 1])}.${growth}`;
    return row;
  });
  const [first, last] = [weeks[0], weeks[weeks.length - 1]].map(({ week }) => day(new Date(week).toISOString()));
  fill(
    byId("shares"),
    svg("svg", { viewBox: `0 0 ${weeks.length} 1`, preserveAspectRatio: "none" }, ...bands),
    make("p.ends.quiet", make("span", first), make("span", "Share of attention by week"), make("span", last)),
  );
  fill(byId("projects"), make("h2", "Projects", make("span.quiet", "sessions")), ...rows);
}
