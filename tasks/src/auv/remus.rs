//! The REMUS 100 in six degrees of freedom (Prestero 2001), with the buoyancy and the cross-flow drag of Sgarioto (2006).
//!
//! Units are SI. The axes are x forward, y to starboard and z down, from the centre of buoyancy. A coefficient is named
//! for its force or moment and for the velocities that it multiplies, and `_DOT` marks an added mass.

use glam::{DMat3, DQuat, EulerRot, dvec3};

use crate::runge_kutta;

/// The position `x y z`, the angles `roll pitch yaw`, the velocities `u v w` and the rates `p q r`.
pub type Motion = [f64; 12];

/// Where thrust balances drag.
pub const CRUISE: f64 = 1.5436;
pub const GREATEST_PITCH: f64 = 30_f64.to_radians();
/// Well inside the 0.15 s at which the cross-flow drag of a hard turn would make the steps unstable.
const LONGEST_STEP: f64 = 0.025;

const WEIGHT: f64 = 299.0;
const BUOYANCY: f64 = 302.34;
const MASS: f64 = 30.4791;
/// The depth of the centre of gravity.
const Z_G: f64 = 0.0196;
const I_XX: f64 = 0.177;
const X_PROP: f64 = 3.86;
const K_PROP: f64 = -0.543;
const X_UU: f64 = -1.62;
const X_U_DOT: f64 = -0.93;
const K_PP: f64 = -0.13;
const K_P_DOT: f64 = -0.0704;

// The hull and the fins are alike in heave and sway, and in pitch and yaw, so the terms in y and in yaw follow from these.
const I_YY: f64 = 3.45;
const Z_W_DOT: f64 = -35.5;
const Z_Q_DOT: f64 = -1.93;
const M_Q_DOT: f64 = -4.88;
const Z_WW: f64 = -1310.0;
const Z_QQ: f64 = -0.632;
const Z_UW: f64 = -28.6;
const Z_UQ: f64 = -5.22;
const Z_UU_FIN: f64 = -9.64;
const M_WW: f64 = 3.18;
const M_QQ: f64 = -188.0;
const M_UW: f64 = 24.0;
const M_UQ: f64 = -2.0;
const M_RP: f64 = 4.86;
const M_UU_FIN: f64 = -6.15;
/// The one exception.
const N_RR: f64 = -94.0;

/// `fins` are the angles of the stern plane and the rudder, and `moments` act from outside in pitch and yaw.
pub fn advance(mut motion: Motion, fins: [f64; 2], moments: [f64; 2], time: f64) -> Motion {
    let steps = (time / LONGEST_STEP).ceil();
    for _ in 0..steps as usize {
        motion = runge_kutta::step(motion, time / steps, |motion| rates(motion, fins, moments));
        if motion[4].abs() > GREATEST_PITCH {
            motion[4] = GREATEST_PITCH.copysign(motion[4]);
            motion[10] = if motion[10] * motion[4] > 0.0 { 0.0 } else { motion[10] };
        }
    }
    motion
}

/// The forces along x, y and z, and the moments about them.
fn loads(motion: Motion, [stern, rudder]: [f64; 2], moments: [f64; 2]) -> [f64; 6] {
    let [_, _, _, roll, pitch, _, u, v, w, p, q, r] = motion;
    let ((sin_roll, cos_roll), (sin_pitch, cos_pitch)) = (roll.sin_cos(), pitch.sin_cos());
    let [uu, vv, ww, pp, qq, rr] = [u, v, w, p, q, r].map(|speed| speed * speed.abs());
    let (net_weight, offset) = (WEIGHT - BUOYANCY, MASS * Z_G);

    let x = -net_weight * sin_pitch + X_UU * uu + (Z_W_DOT - MASS) * (w * q - v * r) + Z_Q_DOT * (q * q + r * r)
        - offset * p * r
        + X_PROP;
    let y = net_weight * cos_pitch * sin_roll + Z_WW * vv - Z_QQ * rr + Z_UW * u * v + (MASS - Z_W_DOT) * w * p
        - (Z_UQ + MASS) * u * r
        - offset * q * r
        - Z_Q_DOT * p * q
        - Z_UU_FIN * u * u * rudder;
    let z = net_weight * cos_pitch * cos_roll
        + Z_WW * ww
        + Z_QQ * qq
        + Z_UW * u * w
        + (Z_UQ + MASS) * u * q
        + (Z_W_DOT - MASS) * v * p
        + offset * (p * p + q * q)
        - Z_Q_DOT * r * p
        + Z_UU_FIN * u * u * stern;
    let k = -Z_G * WEIGHT * cos_pitch * sin_roll + K_PP * pp + offset * (u * r - w * p) + K_PROP;
    let m = -Z_G * WEIGHT * sin_pitch
        + M_WW * ww
        + M_QQ * qq
        + (M_RP + I_YY - I_XX) * r * p
        + offset * (v * r - w * q)
        + M_UQ * u * q
        + M_UW * u * w
        + Z_Q_DOT * v * p
        + M_UU_FIN * u * u * stern
        + moments[0];
    let n = -M_WW * vv + N_RR * rr - M_UW * u * v - (M_RP + I_YY - I_XX) * p * q
        + Z_Q_DOT * w * p
        + M_UQ * u * r
        + M_UU_FIN * u * u * rudder
        + moments[1];
    [x, y, z, k, m, n]
}

fn rates(motion: Motion, fins: [f64; 2], moments: [f64; 2]) -> Motion {
    let ([_, _, _, roll, pitch, yaw, u, v, w, p, q, r], [x, y, z, k, m, n]) = (motion, loads(motion, fins, moments));
    let ((sin_roll, cos_roll), (sin_pitch, cos_pitch)) = (roll.sin_cos(), pitch.sin_cos());

    // The mass matrix falls into two symmetric blocks.
    let (across, turning, offset) = (MASS - Z_W_DOT, I_YY - M_Q_DOT, MASS * Z_G);
    let vertical = [[MASS - X_U_DOT, 0.0, offset], [0.0, across, -Z_Q_DOT], [offset, -Z_Q_DOT, turning]];
    let lateral = [[across, -offset, Z_Q_DOT], [-offset, I_XX - K_P_DOT, 0.0], [Z_Q_DOT, 0.0, turning]];
    let [du, dw, dq] = (DMat3::from_cols_array_2d(&vertical).inverse() * dvec3(x, z, m)).to_array();
    let [dv, dp, dr] = (DMat3::from_cols_array_2d(&lateral).inverse() * dvec3(y, k, n)).to_array();

    let travel = DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll) * dvec3(u, v, w);
    let yawing = (q * sin_roll + r * cos_roll) / cos_pitch;
    let (rolling, pitching) = (p + yawing * sin_pitch, q * cos_roll - r * sin_roll);
    [travel.x, travel.y, travel.z, rolling, pitching, yawing, du, dv, dw, dp, dq, dr]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where one part of the motion comes to rest if it alone gives way to its load.
    fn settle(part: usize, load: usize) -> f64 {
        let mut motion = [0.0; 12];
        for _ in 0..1000 {
            motion[part] += 0.05 * loads(motion, [0.0; 2], [0.0; 2])[load];
        }
        motion[part]
    }

    #[test]
    fn surge_alone_settles_at_the_cruising_speed() {
        assert!((settle(6, 0) - 1.5436).abs() < 1e-4);
    }

    #[test]
    fn the_propeller_rolls_the_hull_by_five_degrees() {
        assert!((settle(3, 3).to_degrees() + 5.3).abs() < 0.05);
    }

    #[test]
    fn the_vehicle_leaves_its_course_without_control() {
        let mut motion = [0.0; 12];
        motion[6] = CRUISE;
        let [.., pitch, yaw] = *advance(motion, [0.0; 2], [0.0; 2], 20.0).first_chunk::<6>().unwrap();
        assert!(pitch.abs().max(yaw.abs()) > 20_f64.to_radians(), "{pitch} {yaw}");
    }

    /// From a separate transcription of the equations, which has every coefficient and one 6 × 6 mass matrix.
    #[test]
    fn accelerations_agree_with_the_full_table_of_coefficients() {
        let motion = [0.0, 0.0, 0.0, -0.2, 0.3, 0.4, 1.4, 0.05, -0.08, 0.3, -0.15, 0.2];
        let expected = [0.0453754, -0.2508162, 0.0092253, 2.3821841, -0.0699514, -0.4404466];
        for (ours, expected) in rates(motion, [0.1, -0.2], [0.0; 2])[6..].iter().zip(expected) {
            assert!((ours - expected).abs() < 1e-6, "{ours} is not {expected}");
        }
    }
}
