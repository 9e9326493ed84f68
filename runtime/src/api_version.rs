//! The versions of the SDK's API that still run.

use std::fmt;

use serde::{Serialize, Serializer};

/// Each version has the entry `vN.ts` in the SDK. In JSON a version is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ApiVersion {
    V3,
    V4,
    V5,
}

impl ApiVersion {
    pub const ALL: [Self; 3] = [Self::V3, Self::V4, Self::V5];

    pub fn number(self) -> u8 {
        match self {
            Self::V3 => 3,
            Self::V4 => 4,
            Self::V5 => 5,
        }
    }

    /// Whether a detector of this version sees `event.removed`, and may point at those lines.
    pub fn has_removed_lines(self) -> bool {
        self >= Self::V4
    }
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(out)
    }
}

impl Serialize for ApiVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number().serialize(serializer)
    }
}
