//! The markers that enforce a body's boundary, and the points that weigh what it encloses. Lengths are in cells.

use glam::DVec2;

use super::{Figure, Polygon};

/// Points are processed this many at a time, so their lists are padded to a multiple of it.
pub const LANES: usize = 16;

/// How far inside the outline markers lie. The kernel rounds off the kink in the normal velocity, which moves a
/// wall outward by half the mean distance between two points drawn from the kernel.
pub const RETRACTION: f64 = 0.26;
/// Retraction sets in between these thicknesses. Below them the two faces' kinks overlap, and it would only shorten
/// a tail and pinch it.
const RETRACTED_THICKNESS: [f64; 2] = [2.0, 6.0];
/// The gap between two faces beyond which one's kink does not reach the other.
const KINK_RANGE: f64 = 1.7;
/// The most that a marker in a wedge is turned toward the opposite face, in radians. The reason for turning it holds
/// only in a slender wedge. Fitted once, to swimmers from 5 % to 30 % thick.
const LARGEST_TILT: f64 = 0.08;

const MARKER_SPACING: f64 = 1.0;
/// The outline has a corner where it turns by more than the angle with this cosine.
const CORNER_COSINE: f64 = 0.75;
const FINEST_INTERIOR_SPACING: f64 = 3.0;
/// Large bodies have about this many interior points.
const INTERIOR_POINTS: f64 = 128.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub position: DVec2,
    /// The direction in which it may slip: of unit length, counter-clockwise.
    pub tangent: DVec2,
    /// Its share of the outline.
    pub arc: f64,
    /// How far inside the outline it lies: at most [`RETRACTION`].
    pub depth: f64,
    /// The part of the opposite face's kink that reaches it.
    pub opposite_face: f64,
    /// The velocity that unit forces on all the body's markers make at this one.
    pub row_sum: f64,
}

/// A quadrature point of the body's area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parcel {
    pub position: DVec2,
    pub area: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub figure: Figure,
    pub markers: Vec<Marker>,
    pub parcels: Vec<Parcel>,
}

impl Mesh {
    pub fn new(figure: Figure) -> Self {
        Self { markers: markers(&figure.outline), parcels: parcels(&figure.outline), figure }
    }

    /// The number of markers, and of markers and parcels together, each list padded to whole vectors.
    pub fn padded(&self) -> [usize; 2] {
        let markers = self.markers.len().next_multiple_of(LANES);
        [markers, markers + self.parcels.len().next_multiple_of(LANES)]
    }

    /// The position and tangent of every point. Padding repeats the first of its list, and has no weight.
    pub fn points(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let [markers, points] = self.padded();
        let marker = |index| *self.markers.get(index).unwrap_or(&self.markers[0]);
        let parcel = |index| *self.parcels.get(index).unwrap_or(&self.parcels[0]);
        let markers_first = (0..markers).map(marker).map(|marker| (marker.position, marker.tangent));
        markers_first.chain((0..points - markers).map(parcel).map(|parcel| (parcel.position, DVec2::ZERO)))
    }
}

fn markers(outline: &Polygon) -> Vec<Marker> {
    let mut markers: Vec<Marker> = faces(outline).iter().flat_map(|face| face_markers(face, outline)).collect();
    // A Gaussian with the same peak and integral stands for the kernel's overlap with itself.
    let overlap = |distance_squared: f64| (-std::f64::consts::FRAC_PI_4 * distance_squared).exp() / 4.0;
    let positions: Vec<DVec2> = markers.iter().map(|marker| marker.position).collect();
    for marker in &mut markers {
        let distances = positions.iter().map(|other| other.distance_squared(marker.position));
        marker.row_sum = distances.filter(|&squared| squared < 16.0).map(overlap).sum();
    }
    // Neighbours write to the same cells, and a processor stalls on a load that overlaps a recent store.
    let stride = markers.len().div_ceil(LANES);
    (0..stride).flat_map(|first| markers.iter().copied().skip(first).step_by(stride)).collect()
}

/// The outline cut at its corners, so that no marker lies on one. Each face includes both its ends.
fn faces(outline: &Polygon) -> Vec<Vec<DVec2>> {
    let count = outline.0.len();
    let vertex = |index: usize| outline.0[index % count];
    let direction = |index: usize| (vertex(index + 1) - vertex(index)).normalize();
    let is_corner = |&index: &usize| direction(index + count - 1).dot(direction(index)) < CORNER_COSINE;
    let mut corners: Vec<usize> = (0..count).filter(is_corner).collect();
    if corners.is_empty() {
        corners.push(0);
    }
    corners.push(corners[0] + count);
    corners.windows(2).map(|ends| (ends[0]..=ends[1]).map(vertex).collect()).collect()
}

fn face_markers(face: &[DVec2], outline: &Polygon) -> Vec<Marker> {
    let mut along = vec![0.0];
    for pair in face.windows(2) {
        along.push(along[along.len() - 1] + pair[0].distance(pair[1]));
    }
    let length = along[along.len() - 1];
    let at = |distance: f64| {
        let end = along.partition_point(|&a| a < distance).clamp(1, face.len() - 1);
        face[end - 1].lerp(face[end], (distance - along[end - 1]) / (along[end] - along[end - 1]))
    };
    // An even count keeps a mirror-symmetric outline's markers symmetric about both its axes.
    let pairs = length / MARKER_SPACING / 2.0;
    let count = if pairs < 0.75 { 1 } else { 2 * (pairs + 1e-6).round() as usize };
    let arc = length / count as f64;
    let marker = |index: usize| {
        let middle = (index as f64 + 0.5) * arc;
        let surface = at(middle);
        let tangent = (at(middle + arc / 2.0) - at(middle - arc / 2.0)).normalize();
        let inward = tangent.perp();
        let ahead = outline.hits(surface, inward).filter(|&(distance, _)| distance > 1e-6);
        let (across, opposite) = ahead.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, -tangent));
        let [thin, thick] = RETRACTED_THICKNESS;
        let depth = RETRACTION * ((across - thin) / (thick - thin)).clamp(0.0, 1.0);
        let opposite_face = (1.0 - across / KINK_RANGE).max(0.0).powi(3);
        // In a wedge the smoothed flow slips along both faces' tangents at once, and two normals that ignored this
        // would lock it and make the edge blunt. Pressure still acts along the true normal. One direction must serve
        // for both, or the forcing could feed energy to the flow, so it lies half way between them.
        let slip = (tangent - opposite_face * opposite).normalize();
        let half_wedge = tangent.angle_to(-opposite).abs() / 2.0;
        let tangent = tangent.lerp(slip, (LARGEST_TILT / half_wedge).min(0.5)).normalize();
        Marker { position: surface + depth * inward, tangent, arc, depth, opposite_face, row_sum: 0.0 }
    };
    (0..count).map(marker).collect()
}

/// The centroids of the pieces into which a square grid cuts the body, moved apart just enough to give the body's
/// exact moment of inertia.
fn parcels(outline: &Polygon) -> Vec<Parcel> {
    let [low, high] = outline.bounds();
    let spacing = (outline.area() / INTERIOR_POINTS).sqrt().max(FINEST_INTERIOR_SPACING);
    let counts = ((high - low) / spacing - 1e-6).ceil().max(DVec2::splat(2.0));
    let slices = |polygon: Polygon, axis: usize| {
        let (normal, width) = (DVec2::AXES[axis], (high - low)[axis] / counts[axis]);
        (0..counts[axis] as usize).map(move |index| {
            let start = low[axis] + index as f64 * width;
            polygon.clip(-normal, -start).clip(normal, start + width)
        })
    };
    let pieces = slices(outline.clone(), 0).flat_map(|column| slices(column, 1)).filter(|piece| piece.area() > 1e-6);
    let mut parcels: Vec<_> = pieces.map(|piece| Parcel { position: piece.centroid(), area: piece.area() }).collect();
    let centre = outline.centroid();
    let moment: f64 = parcels.iter().map(|parcel| parcel.area * parcel.position.distance_squared(centre)).sum();
    let stretch = (outline.second_moment(centre) / moment).sqrt();
    for parcel in &mut parcels {
        parcel.position = centre + stretch * (parcel.position - centre);
    }
    parcels
}
