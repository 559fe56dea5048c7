//! Sixteen plane vectors at once. The count is fixed so that sums have one order on every processor.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x16, prelude::*};
use glam::{Vec2, Vec3};

use crate::geometry::LANES;

pub type Lanes<S> = f32x16<S>;
/// [`Lanes`] at rest in memory.
pub type Stored = [f32; LANES];

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Lanes<S>,
    pub y: Lanes<S>,
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], first: usize) -> Lanes<S> {
    Lanes::from_slice(simd, &values[first..first + LANES])
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec2) -> Self {
        Self { x: Lanes::splat(simd, vector.x), y: Lanes::splat(simd, vector.y) }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y]: &[Stored; 2]) -> Self {
        Self { x: load(simd, x, 0), y: load(simd, y, 0) }
    }

    #[inline(always)]
    pub fn stored(self) -> [Stored; 2] {
        [self.x.into(), self.y.into()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        self.x.mul_add(other.x, self.y * other.y)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Lanes<S> {
        self.x.mul_sub(other.y, self.y * other.x)
    }

    /// A quarter turn counter-clockwise.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn rotated(self, by: Vec2) -> Self {
        Self { x: self.x.mul_sub(by.x, self.y * by.y), y: self.y.mul_add(by.x, self.x * by.y) }
    }

    #[inline(always)]
    pub fn sum(self) -> Vec2 {
        Vec2::new(self.x.reduce_sum(), self.y.reduce_sum())
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<Lanes<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// A running sum of forces or momenta, and of their moments about the pivot.
#[derive(Clone, Copy)]
pub struct Resultant<S: Simd> {
    linear: Vectors<S>,
    moment: Lanes<S>,
}

impl<S: Simd> Resultant<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { linear: Vectors::splat(simd, Vec2::ZERO), moment: Lanes::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, arm: Vectors<S>, vector: Vectors<S>) {
        (self.linear, self.moment) = (self.linear + vector, self.moment + arm.cross(vector));
    }

    #[inline(always)]
    pub fn sum(self) -> Vec3 {
        self.linear.sum().extend(self.moment.reduce_sum())
    }
}
