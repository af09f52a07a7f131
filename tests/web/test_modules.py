"""The page's pure functions, run in the real page."""

import json

import pytest


def test_momentum(app):
    dates = ["2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04", "2026-03-01", "2026-03-02"]
    scene = {"steps": [{"date": date} for date in dates], "evidence": [[[0, 1, 2]], [[4, 5]], [[0, 1, 4]]]}
    trends = app.module("momentum.js", f"[0, 1, 2].map(index => m.momentumAt({json.dumps(scene)}, 5)({{index}}))")
    assert [(t["lifetime"], t["recent"], t["trend"]) for t in trends] == [
        (3, 0, "fading"),
        (2, 2, "heating"),
        (3, 1, "steady"),
    ]


def test_a_shared_session_is_split_between_its_projects(app):
    projects = [{"dates": ["2026-03-02", "2026-03-08"]}, {"dates": ["2026-03-08", "2026-03-09"]}]
    weeks = app.module("controls/projects.js", f"m.weeklyShares({json.dumps(projects)})")
    assert [week["shares"] for week in weeks] == [[0.75, 0.25], [0, 1]]


@pytest.mark.parametrize(("weights", "start"), [([1] * 30 + [2], 1), ([1] * 30 + [2] * 8, 2), ([], 1)])
def test_the_line_filter_starts_at_all_where_twice_would_leave_little(app, weights, start):
    scene = {"groups": [], "evidence": [[list(range(weight))] for weight in weights]}
    assert app.module("visibility.js", f"m.defaultFilters({json.dumps(scene)}).leastWeight") == start


def test_the_fast_repulsion_is_close_to_the_exact_one(app):
    error = app.module(
        "layout/repulsion.js",
        """(() => {
            const bodies = [...Array(800)].map((_, n) => ({x: (n * 7919) % 1000, y: (n * n * 31) % 997, vx: 0, vy: 0}));
            m.repulsion(bodies, 1)(1);
            let [wrong, whole] = [0, 0];
            for (const a of bodies) {
                const squared = (b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + 25;
                const push = (axis) => d3.sum(bodies, (b) => (a[axis] - b[axis]) / squared(b));
                wrong += Math.hypot(a.vx - push("x"), a.vy - push("y"));
                whole += Math.hypot(push("x"), push("y"));
            }
            return wrong / whole;
        })()""",
    )
    assert error < 0.1
