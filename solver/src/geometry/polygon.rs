//! Simple polygons.

use glam::DVec2;

/// Vertices in counter-clockwise order, the first not repeated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polygon(pub Vec<DVec2>);

impl Polygon {
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    pub fn map(&self, change: impl Fn(DVec2) -> DVec2) -> Self {
        Self(self.0.iter().copied().map(change).collect())
    }

    /// Negative if the vertices run clockwise.
    pub fn area(&self) -> f64 {
        self.edges().map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 2.0
    }

    pub fn centroid(&self) -> DVec2 {
        self.edges().map(|(a, b)| (a + b) * a.perp_dot(b)).sum::<DVec2>() / (6.0 * self.area())
    }

    /// The integral of squared distance from `centre`.
    pub fn second_moment(&self, centre: DVec2) -> f64 {
        let triangle = |a: DVec2, b: DVec2| a.perp_dot(b) * (a.dot(a) + a.dot(b) + b.dot(b)) / 12.0;
        self.edges().map(|(a, b)| triangle(a - centre, b - centre)).sum()
    }

    /// The lowest and the highest corner of the bounding box.
    pub fn bounds(&self) -> [DVec2; 2] {
        self.0.iter().fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], &p| [low.min(p), high.max(p)])
    }

    /// The distances from `start` along the unit vector `direction` at which the outline is crossed.
    pub fn crossings(&self, start: DVec2, direction: DVec2) -> impl Iterator<Item = f64> {
        self.hits(start, direction).map(|(distance, _)| distance)
    }

    /// Each of the [`Self::crossings`], with the outline's unit tangent there.
    pub fn hits(&self, start: DVec2, direction: DVec2) -> impl Iterator<Item = (f64, DVec2)> {
        self.edges().filter_map(move |(a, b)| {
            let (from, to) = (direction.perp_dot(a - start), direction.perp_dot(b - start));
            let hit = || (direction.dot(a.lerp(b, from / (from - to)) - start), (b - a).normalize());
            ((from > 0.0) != (to > 0.0)).then(hit)
        })
    }

    /// The part where `normal · p <= limit` (Sutherland and Hodgman).
    pub fn clip(&self, normal: DVec2, limit: f64) -> Self {
        let mut kept = Vec::new();
        for (a, b) in self.edges() {
            let (from, to) = (normal.dot(a) - limit, normal.dot(b) - limit);
            if from <= 0.0 {
                kept.push(a);
            }
            if (from <= 0.0) != (to <= 0.0) {
                kept.push(a.lerp(b, from / (from - to)));
            }
        }
        Self(kept)
    }

    /// A place where the outline crosses itself.
    pub fn self_crossing(&self) -> Option<DVec2> {
        let mut edges: Vec<_> = self.edges().map(|(a, b)| if a.x <= b.x { (a, b) } else { (b, a) }).collect();
        edges.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        edges.iter().enumerate().find_map(|(index, &(a, b))| {
            edges[index + 1..].iter().take_while(|(c, _)| c.x <= b.x).find_map(|&(c, d)| {
                let (from, to) = ((b - a).perp_dot(c - a), (b - a).perp_dot(d - a));
                let straddled = (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) < 0.0;
                (straddled && from * to < 0.0).then(|| c.lerp(d, from / (from - to)))
            })
        })
    }
}
