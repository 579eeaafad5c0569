//! Long chains of products, in whichever form the kernel multiplies fastest.

use super::{Montgomery, Residue};
use crate::exp::Monoid;
use crate::kernel::{Aligned, DigitModulus, Finish, chain};
use crate::wipe::Wiped;
use crate::{Choice, Nat};

/// What a context needs to multiply in digits. Their Montgomery radix R' differs from the limbs' R.
#[derive(Clone)]
pub(super) struct DigitForm {
    modulus: DigitModulus,
    /// `R' mod m`, as a plain number.
    radix: Residue,
}

impl DigitForm {
    /// The form for `context`, if its kernel is faster in digits at this length.
    pub(super) fn new(context: &Montgomery) -> Option<Self> {
        let (limbs, bits) = (context.modulus.limbs(), context.modulus.bits());
        let layout = context.kernel.layout(limbs.len())?;
        let modulus = DigitModulus::new(limbs, bits, *context.inverse, layout)?;
        let r_bits = modulus.shape.r_bits();
        let mut power = Wiped::zeros(r_bits / 64 + 1);
        power[r_bits / 64] = 1 << (r_bits % 64);
        let mut radix = context.to_residue(&Nat::from_wiped(power, r_bits + 1));
        context.divide_by_r(&mut radix, &mut context.scratch());
        Some(Self { modulus, radix })
    }
}

/// A residue inside a chain of products: in limbs and below R, or in digits, above `-m` and at most
/// 58 bits longer than `m`.
pub struct Power(Aligned);

impl Clone for Power {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.copy_from_slice(&source.0);
    }
}

/// The [`Monoid`] of a context's residues, which every exponentiation strategy runs on.
pub struct Multiplier<'a> {
    context: &'a Montgomery,
    digits: Option<&'a DigitForm>,
    finish: Finish,
    work: Aligned,
}

impl<'a> Multiplier<'a> {
    /// A constant-time multiplier.
    pub fn new(context: &'a Montgomery) -> Self {
        let digits = context.digits.as_ref();
        let work = match digits {
            Some(form) => form.modulus.shape.work(),
            None => Aligned::zeros(2 * context.len()),
        };
        Self {
            context,
            digits,
            finish: Finish::BelowR,
            work,
        }
    }

    /// A multiplier that branches on whether a product of limbs needs its final subtraction.
    /// Products of digits never need one.
    pub fn new_vartime(context: &'a Montgomery) -> Self {
        Self {
            finish: Finish::BelowModulusVartime,
            ..Self::new(context)
        }
    }

    /// The context whose residues this multiplies.
    pub fn context(&self) -> &'a Montgomery {
        self.context
    }

    /// Converts `x` for a chain of products.
    pub fn enter(&mut self, x: &Residue) -> Power {
        match self.digits {
            Some(form) => {
                let mut x = x.clone();
                self.context
                    .mul_assign(&mut x, &form.radix, &mut self.context.scratch());
                self.lay_out(&x)
            }
            None => self.lay_out(x),
        }
    }

    /// Converts back, reducing fully.
    pub fn leave(&mut self, mut x: Power) -> Residue {
        let context = self.context;
        let mut out = context.zero();
        let Some(form) = self.digits else {
            out.limbs.copy_from_slice(&x.0);
            return self.reduced(out);
        };
        self.mul_assign(&mut x, &self.lay_out(&context.one));
        let top = form.modulus.shape.join(&mut out.limbs, &x.0);
        let negative = Choice::from_bit(top >> 63);
        let carry = chain::add_masked(&mut out.limbs, context.modulus.limbs(), negative.mask());
        // The top limb counts R times, which is its Montgomery form.
        let mut sum = context.to_residue(&Nat::from_u64(top.wrapping_add(carry)));
        context.add_assign(&mut sum, &self.reduced(out));
        sum
    }

    /// `x`, which may be anything below R, brought below the modulus.
    fn reduced(&self, mut x: Residue) -> Residue {
        let context = self.context;
        context.mul_assign(&mut x, &context.one, &mut context.scratch());
        x
    }

    /// The words that [`Multiplier::pack`] writes.
    pub fn packed_len(&self) -> usize {
        self.digits
            .map_or(self.context.len(), |form| form.modulus.shape.packed_len())
    }

    /// Writes `x` compactly to the start of `row`, for a table.
    pub fn pack(&self, row: &mut [u64], x: &Power) {
        match self.digits {
            Some(form) => form.modulus.shape.pack(row, &x.0),
            None => row[..x.0.len()].copy_from_slice(&x.0),
        }
    }

    /// Reads what [`Multiplier::pack`] wrote.
    pub fn unpack(&self, x: &mut Power, row: &[u64]) {
        match self.digits {
            Some(form) => form.modulus.shape.unpack(&mut x.0, row),
            None => x.0.copy_from_slice(&row[..self.context.len()]),
        }
    }

    /// The same number, in this multiplier's layout.
    fn lay_out(&self, x: &Residue) -> Power {
        Power(match self.digits {
            Some(form) => form.modulus.shape.split(&x.limbs),
            None => {
                let mut limbs = Aligned::zeros(self.context.len());
                limbs.copy_from_slice(&x.limbs);
                limbs
            }
        })
    }

    #[inline]
    fn product(&mut self, acc: &mut [u64], b: Option<&[u64]>) {
        match self.digits {
            Some(form) => self
                .context
                .kernel
                .digit_product(acc, b, &form.modulus, &mut self.work),
            None => self
                .context
                .limb_product(acc, b, self.finish, &mut self.work),
        }
    }
}

impl Monoid for Multiplier<'_> {
    type Element = Power;

    fn identity(&mut self) -> Power {
        self.lay_out(self.digits.map_or(&self.context.one, |form| &form.radix))
    }

    #[inline]
    fn mul_assign(&mut self, acc: &mut Power, b: &Power) {
        self.product(&mut acc.0, Some(&b.0));
    }

    #[inline]
    fn square_assign(&mut self, acc: &mut Power) {
        self.product(&mut acc.0, None);
    }

    #[inline]
    fn assign_if(&mut self, acc: &mut Power, b: &Power, choice: Choice) {
        chain::assign_if(&mut acc.0, &b.0, choice);
    }
}
