//! Listing backends, workloads and blindings, and finding one by the name that users type.

use std::str::FromStr;

use crate::{Backend, Blinding, Error, Workload};

macro_rules! names {
    ($type:ident, $kind:literal) => {
        impl $type {
            #[doc = concat!("Every ", $kind, ".")]
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name used on the command line and in files.
            pub fn name(self) -> &'static str {
                self.into()
            }

            #[doc = concat!("The ", $kind, " with exactly this name.")]
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.name() == name)
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                Self::from_name(name).ok_or_else(|| {
                    let names: Vec<_> = Self::ALL.iter().map(|item| item.name()).collect();
                    let (kind, names) = ($kind, names.join(", "));
                    Error::Unsupported(format!(
                        "there is no {kind} named {name:?}; choose one of {names}"
                    ))
                })
            }
        }
    };
}

names!(Backend, "backend");
names!(Workload, "workload");
names!(Blinding, "blinding");
