//! The macro behind the tables of backends and of workloads.

/// Declares a public enum from a table. Each line has a variant, the name that users type, its
/// definition and a one-line summary. New lines go last, as the order of variants is public.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $type:ident: $definition_type:ty {
            $($variant:ident, $name:literal, $definition:path, $summary:literal;)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $summary] #[serde(rename = $name)] #[strum(serialize = $name)] $variant,)+
        }

        impl $type {
            /// One line that describes it, for help and completions.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)+
                }
            }

            pub(crate) fn definition(self) -> &'static $definition_type {
                match self {
                    $(Self::$variant => &$definition,)+
                }
            }
        }
    };
}

pub(crate) use table;
