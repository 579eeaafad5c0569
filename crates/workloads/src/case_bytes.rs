//! A case as bytes, to hand to another process.

use crate::{Case, Error};

impl Case {
    /// The case as bytes, for [`from_bytes`](Self::from_bytes) in the same version of this crate.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(&(&self.operands, &self.answers))
            .expect("lists of numbers have known lengths")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match postcard::take_from_bytes(bytes) {
            Ok(((operands, answers), [])) => Ok(Self { operands, answers }),
            Ok(_) => Err(Error::BadCase("bytes follow its end")),
            Err(_) => Err(Error::BadCase("its bytes are damaged, or end too soon")),
        }
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    #[test]
    fn bytes_round_trip_and_damage_is_refused() {
        let case = Case {
            operands: vec![BigUint::ZERO, BigUint::from(7u8) << 300u32],
            answers: vec![9u8.into()],
        };
        let mut bytes = case.to_bytes();
        assert_eq!(Case::from_bytes(&bytes), Ok(case));
        for cut in 0..bytes.len() {
            assert!(Case::from_bytes(&bytes[..cut]).is_err());
        }
        bytes.push(0);
        assert!(Case::from_bytes(&bytes).is_err());
        assert!(Case::from_bytes(&[0xff; 12]).is_err());
    }
}
