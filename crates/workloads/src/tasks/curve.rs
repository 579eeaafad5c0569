//! The NIST prime curves, with the complete projective formulas of Renes, Costello and Batina,
//! "Complete addition formulas for prime order elliptic curves", for `y^2 = x^3 - 3x + b`.

use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Choice, Kernel, Modulus, Montgomery, Nat, Residue, Scratch};
use ctopt_leaky::blinding::Packed;

use crate::convert::public_modulus;

/// The prime, `b`, and the base point's `x` and `y`.
type Parameters = [&'static str; 4];

const P256: Parameters = [
    "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
    "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
    "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
];

const P384: Parameters = [
    "ffffffffffffffffffffffffffffffffffffffffffffffff\
     fffffffffffffffeffffffff0000000000000000ffffffff",
    "b3312fa7e23ee7e4988e056be3f82d19181d9c6efe814112\
     0314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef",
    "aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b98\
     59f741e082542a385502f25dbf55296c3a545e3872760ab7",
    "3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147c\
     e9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f",
];

const P521: Parameters = [
    "01ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff\
     ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
    "0051953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109\
     e156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00",
    "00c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3d\
     baa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66",
    "011839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e66\
     2c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650",
];

/// `(X : Y : Z)`; the identity has `Z = 0`.
pub(super) struct Point([Residue; 3]);

impl Clone for Point {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        for (to, from) in self.0.iter_mut().zip(&source.0) {
            to.assign(from);
        }
    }
}

/// A curve's group, written multiplicatively. Its operations are constant-time and don't allocate.
pub(super) struct Curve {
    field: Montgomery,
    prime: Modulus,
    b: Residue,
    generator: [Nat; 2],
    /// `X1 X2`, `Y1 Y2` and `Z1 Z2`.
    like: [Residue; 3],
    /// `X1 Y2 + X2 Y1`, and likewise for `YZ` and `ZX`.
    cross: [Residue; 3],
    spare: [Residue; 3],
    scratch: Scratch,
}

impl Curve {
    /// P-256, P-384, or for any other size P-521.
    pub(super) fn new(bits: usize, kernel: Kernel) -> Self {
        let parameters = match bits {
            256 => P256,
            384 => P384,
            _ => P521,
        };
        let parse = |hex| {
            Nat::from_hex(hex)
                .expect("the constants are hex")
                .resized(bits)
        };
        let [prime, b, x, y] = parameters.map(parse);
        let field = Montgomery::new_odd(&prime, kernel);
        let zeros = || [(); 3].map(|()| field.zero());
        Self {
            prime: public_modulus(&prime, kernel),
            b: field.to_residue(&b),
            generator: [x, y],
            like: zeros(),
            cross: zeros(),
            spare: zeros(),
            scratch: field.scratch(),
            field,
        }
    }

    pub(super) fn field(&self) -> &Montgomery {
        &self.field
    }

    pub(super) fn generator(&self) -> Point {
        point(&self.field, &self.generator)
    }

    /// `x` and `y`; both zero for the identity.
    pub(super) fn affine(&mut self, Point([x, y, z]): &Point) -> [Nat; 2] {
        let (inverse, _) = self.prime.invert(&self.field.to_nat(z));
        let inverse = self.field.to_residue(&inverse);
        [x, y].map(|coordinate| {
            let product = &mut self.spare[0];
            self.field
                .mul(product, coordinate, &inverse, &mut self.scratch);
            self.field.to_nat(product)
        })
    }

    /// Whether a point made by [`point`], whose `Z` is 1, is on the curve. Each curve has prime
    /// order, so that is all there is to being in its group.
    pub(super) fn contains(&mut self, Point([x, y, one]): &Point) -> Choice {
        let (f, [left, right, _]) = (&self.field, &mut self.spare);
        f.square(left, y, &mut self.scratch);
        f.square(right, x, &mut self.scratch);
        (0..3).for_each(|_| f.sub_assign(right, one));
        f.mul_assign(right, x, &mut self.scratch);
        f.add_assign(right, &self.b);
        left.ct_eq(right)
    }

    pub(super) fn negated(&self, mut point: Point) -> Point {
        let y = std::mem::replace(&mut point.0[1], self.field.zero());
        self.field.sub_assign(&mut point.0[1], &y);
        point
    }

    /// Sets `X` and `Y` from the six products, which addition and doubling do alike:
    ///
    /// ```text
    /// u = 3 (zx - b zz)    v = 3 (b zx - 3 zz - xx)    w = 3 (xx - zz)
    /// X = (yy + u) xy - v yz    Y = (yy + u) (yy - u) + v w
    /// ```
    ///
    /// It leaves `yy`, `xy` and `yz` alone, `yy - u` in place of `zz`, and `w` in place of `xx`.
    fn combine(&mut self, x: &mut Residue, y: &mut Residue) {
        let (f, scratch) = (&self.field, &mut self.scratch);
        let ([xx, yy, zz], [xy, yz, zx]) = (&mut self.like, &mut self.cross);
        let [u, v, t] = &mut self.spare;
        let triple = |out: &mut Residue, value: &Residue| {
            f.add(out, value, value);
            f.add_assign(out, value);
        };

        f.mul(v, &self.b, zz, scratch);
        f.sub(t, zx, v);
        triple(u, t);
        f.mul_assign(zx, &self.b, scratch);
        triple(t, zz);
        f.sub_assign(zx, t);
        f.sub_assign(zx, xx);
        triple(v, zx);
        f.sub(t, xx, zz);
        triple(xx, t);

        f.sub(zz, yy, u);
        f.add_assign(u, yy);
        f.mul(x, u, xy, scratch);
        f.mul(t, v, yz, scratch);
        f.sub_assign(x, t);
        f.mul(y, u, zz, scratch);
        f.mul(t, v, xx, scratch);
        f.add_assign(y, t);
    }
}

/// The point with these coordinates, which must be on the field's curve.
pub(super) fn point(field: &Montgomery, [x, y]: &[Nat; 2]) -> Point {
    Point([field.to_residue(x), field.to_residue(y), field.one()])
}

impl Monoid for Curve {
    type Element = Point;

    fn identity(&mut self) -> Point {
        Point([self.field.zero(), self.field.one(), self.field.zero()])
    }

    fn mul_assign(&mut self, Point(p): &mut Point, Point(q): &Point) {
        let (f, [s, t, _]) = (&self.field, &mut self.spare);
        for i in 0..3 {
            f.mul(&mut self.like[i], &p[i], &q[i], &mut self.scratch);
        }
        for (i, cross) in self.cross.iter_mut().enumerate() {
            let j = (i + 1) % 3;
            f.add(s, &p[i], &p[j]);
            f.add(t, &q[i], &q[j]);
            f.mul(cross, s, t, &mut self.scratch);
            f.sub_assign(cross, &self.like[i]);
            f.sub_assign(cross, &self.like[j]);
        }
        let [x, y, z] = p;
        self.combine(x, y);
        // Z = (yy - u) yz + w xy
        let (f, [w, _, yy_less_u], [xy, yz, _]) = (&self.field, &self.like, &mut self.cross);
        f.mul(z, yy_less_u, yz, &mut self.scratch);
        f.mul_assign(xy, w, &mut self.scratch);
        f.add_assign(z, xy);
    }

    fn square_assign(&mut self, Point(p): &mut Point) {
        let (f, t) = (&self.field, &mut self.spare[0]);
        for i in 0..3 {
            f.square(&mut self.like[i], &p[i], &mut self.scratch);
            f.mul(t, &p[i], &p[(i + 1) % 3], &mut self.scratch);
            f.add(&mut self.cross[i], t, t);
        }
        let [x, y, z] = p;
        self.combine(x, y);
        // Z = 4 yy yz, by the curve's equation.
        let (f, t) = (&self.field, &mut self.spare[0]);
        f.mul(z, &self.like[1], &self.cross[1], &mut self.scratch);
        f.add(t, z, z);
        f.add(z, t, t);
    }

    #[inline]
    fn assign_if(&mut self, acc: &mut Point, b: &Point, choice: Choice) {
        for (to, from) in acc.0.iter_mut().zip(&b.0) {
            to.assign_if(from, choice);
        }
    }
}

impl Packed for Curve {
    fn words(&self) -> usize {
        3 * self.b.limbs().len()
    }

    fn store(&self, row: &mut [u64], point: &Point) {
        for (to, from) in row.chunks_mut(self.b.limbs().len()).zip(&point.0) {
            to.copy_from_slice(from.limbs());
        }
    }

    fn load(&self, point: &mut Point, row: &[u64]) {
        for (to, from) in point.0.iter_mut().zip(row.chunks(self.b.limbs().len())) {
            to.limbs_mut().copy_from_slice(from);
        }
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;
    use crate::convert::big;

    #[test]
    fn the_formulas_are_complete_and_stay_on_the_curve() {
        for bits in [256, 384, 521] {
            let mut curve = Curve::new(bits, Kernel::detect());
            let (g, identity) = (curve.generator(), curve.identity());
            let (minus_g, mut doubled) = (curve.negated(g.clone()), g.clone());
            curve.square_assign(&mut doubled);
            let (p, b) = (
                big(curve.field.modulus()),
                big(&curve.field.to_nat(&curve.b)),
            );
            let mut sum = |terms: &[&Point]| {
                let mut acc = terms[0].clone();
                terms[1..]
                    .iter()
                    .for_each(|term| curve.mul_assign(&mut acc, term));
                curve.affine(&acc).map(|coordinate| big(&coordinate))
            };
            assert_eq!(sum(&[&g, &g]), sum(&[&doubled]));
            assert_eq!(sum(&[&doubled, &minus_g]), sum(&[&g]));
            assert_eq!(sum(&[&identity, &identity, &g, &identity]), sum(&[&g]));
            assert_eq!(sum(&[&g, &minus_g]), [BigUint::ZERO; 2]);
            assert_eq!(sum(&[&g, &minus_g, &doubled]), sum(&[&doubled]));
            let [x, y] = sum(&[&doubled, &g]);
            assert_eq!((&y * &y + 3u8 * &x) % &p, (x.pow(3) + b) % &p);
        }
    }
}
