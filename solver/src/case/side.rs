//! The conditions on the four sides of the domain.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SideKind {
    /// No slip. It may slide along itself.
    Wall,
    /// Nothing crosses it and it exerts no shear.
    Slip,
    Periodic,
    Inflow,
    /// Zero mean pressure; absorbs sound.
    Outflow,
    /// Still water beyond; absorbs sound.
    Open,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    #[default]
    Uniform,
    Parabolic,
}

/// One side, written as the name of its kind or as a table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Side {
    pub kind: SideKind,
    /// An inflow's mean speed into the domain, or a wall's speed toward +x or +y.
    #[serde(default)]
    pub speed: f64,
    #[serde(default)]
    pub profile: Profile,
    /// The time over which the speed rises from zero. By default an inflow into still fluid rises just slowly
    /// enough to make no sound, and any other side starts at once.
    pub ramp: Option<f64>,
}

impl From<SideKind> for Side {
    fn from(kind: SideKind) -> Self {
        Self { kind, speed: 0.0, profile: Profile::Uniform, ramp: None }
    }
}

impl Serialize for Side {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == self.kind.into() { self.kind.serialize(serializer) } else { Side::serialize(self, serializer) }
    }
}

impl<'de> Deserialize<'de> for Side {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrTable)
    }
}

struct NameOrTable;

impl<'de> Visitor<'de> for NameOrTable {
    type Value = Side;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(r#"a kind such as "wall", or a table such as { kind = "inflow", speed = 1.0 }"#)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Side, E> {
        SideKind::deserialize(StrDeserializer::new(name)).map(Side::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Side, A::Error> {
        Side::deserialize(MapAccessDeserializer::new(table))
    }
}
