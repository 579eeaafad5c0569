//! Uses every documented item of the libraries as commit 6b401dc released it: each function with
//! its signature, each field and variant, and each trait that a type implements.
//!
//! The check is that this compiles. If it stops compiling, mend the library, not this client.

#![allow(dead_code, reason = "nothing here is meant to run")]
#![allow(
    clippy::all,
    reason = "the signatures are spelt out as they were released"
)]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// The traits that a type can lose by gaining a private field.
trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

/// The type implements these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$type>()
        };
    };
}

/// The struct has these public fields, and may have more.
macro_rules! fields {
    ($type:ty { $($name:ident: $field:ty),+ }) => {
        $(const _: for<'a> fn(&'a mut $type) -> &'a mut $field = |this| &mut this.$name;)+
    };
}

/// The enum starts with these variants in this order, which a cast to a number shows.
macro_rules! numbered {
    ($type:ty: $($variant:ident),+) => {
        const _: () = {
            enum Released { $($variant),+ }
            $(assert!(<$type>::$variant as isize == Released::$variant as isize);)+
        };
    };
}

mod bucketing;
mod ctcore;
mod game;
mod leaky;
mod measure;
mod timings;
mod workloads;
