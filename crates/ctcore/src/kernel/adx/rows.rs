//! Rows of 64-bit products on two carry chains: ADCX adds the low halves, ADOX the high halves.

use std::arch::asm;

use crate::kernel::Kind;
use crate::kernel::schoolbook::Rows;

/// Up to nine limbs of a row, with the sums in registers. It is straight-line code: the compiler
/// owns the loops, and decides which sums stay in registers from one block to the next.
macro_rules! block {
    ($acc:ident, $a:ident, $factor:ident, $carry:ident; $($x:ident $i:literal)+) => {{
        let a = &$a[..[$($i),+].len()];
        // SAFETY: reads `a[i]` for each `i` listed, and `a` was just cut to that many limbs.
        unsafe {
            asm!(
                "xor {low:e}, {low:e}",
                $(
                    concat!("adox {", stringify!($x), "}, {high}"),
                    concat!("mulx {high}, {low}, [{a} + 8 * ", $i, "]"),
                    concat!("adcx {", stringify!($x), "}, {low}"),
                )+
                "mov {low:e}, 0",
                "adox {high}, {low}",
                "adcx {high}, {low}",
                $($x = inout(reg) $acc[$i],)+
                high = inout(reg) $carry,
                low = out(reg) _,
                a = in(reg) a.as_ptr(),
                in("rdx") $factor,
                options(pure, readonly, nostack),
            );
        }
    }};
}

pub(in crate::kernel) struct Loops;

impl Rows for Loops {
    const KIND: Kind = Kind::Adx;

    #[inline(always)]
    fn add_row(mut acc: &mut [u64], mut a: &[u64], factor: u64) -> u64 {
        let mut carry = 0;
        a = &a[..acc.len()];
        while acc.len() > 9 {
            block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4 x5 5 x6 6 x7 7);
            (acc, a) = (&mut acc[8..], &a[8..]);
        }
        match acc.len() {
            0 => {}
            1 => block!(acc, a, factor, carry; x0 0),
            2 => block!(acc, a, factor, carry; x0 0 x1 1),
            3 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2),
            4 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3),
            5 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4),
            6 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4 x5 5),
            7 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4 x5 5 x6 6),
            8 => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4 x5 5 x6 6 x7 7),
            _ => block!(acc, a, factor, carry; x0 0 x1 1 x2 2 x3 3 x4 4 x5 5 x6 6 x7 7 x8 8),
        }
        carry
    }
}
