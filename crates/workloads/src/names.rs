//! What every enum of the catalogue shares: a list, names, look-up and serde by name.

/// Declares a public enum whose variants have the names that users type.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $type:ident, $kind:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            #[doc = concat!("Every ", $kind, ".")]
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name used on the command line and in files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            #[doc = concat!("The ", $kind, " with exactly this name.")]
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.name() == name)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::from_name(name).ok_or_else(|| {
                    $crate::Error::Unsupported(format!(
                        "there is no {} named {name:?}; choose one of {}",
                        $kind,
                        [$($name),+].join(", "),
                    ))
                })
            }
        }
    };
}

pub(crate) use named_enum;
