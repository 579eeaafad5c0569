//! One key and input with the right answer, as plain data that another process can run.

use num_bigint::BigUint;

use crate::Error;

/// Which kind of key and input a case holds. Keys of every class have the same length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// A fresh key and a fresh input.
    Random,
    /// The key that costs a leaky backend most, and a fresh input.
    WorstCase,
    /// A fresh key with a sixteenth of its bits set, and a fresh input.
    LightKey,
    /// A fresh key with all but a sixteenth of its bits set, and a fresh input.
    HeavyKey,
    /// The generator's one fixed key, and its one fixed input. Any blinding is still fresh.
    FixedInput,
    /// The generator's one fixed key, and a fresh input.
    RandomInput,
    /// A fresh key with this many bits set, the top one included, and a fresh input.
    Weight(u32),
}

/// One key and input with the right answer, made by a [`Generator`](crate::Generator).
///
/// These are throwaway keys for measuring: they are neither hidden nor wiped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// In an order that only the workload knows.
    pub(crate) operands: Vec<BigUint>,
    /// What the operation must give.
    pub(crate) answers: Vec<BigUint>,
}

impl Case {
    /// The case as bytes, for [`from_bytes`](Self::from_bytes) in the same version of this crate.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for list in [&self.operands, &self.answers] {
            bytes.extend((list.len() as u32).to_le_bytes());
            for digits in list.iter().map(BigUint::to_bytes_le) {
                bytes.extend((digits.len() as u32).to_le_bytes());
                bytes.extend(digits);
            }
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        const CUT: Error = Error::BadCase("its bytes end too soon");
        fn length(bytes: &mut &[u8]) -> Result<usize, Error> {
            let (word, rest) = bytes.split_first_chunk().ok_or(CUT)?;
            *bytes = rest;
            Ok(u32::from_le_bytes(*word) as usize)
        }
        let (mut operands, mut answers) = (Vec::new(), Vec::new());
        for list in [&mut operands, &mut answers] {
            for _ in 0..length(&mut bytes)? {
                let digits = length(&mut bytes)?;
                list.push(BigUint::from_bytes_le(
                    bytes.split_off(..digits).ok_or(CUT)?,
                ));
            }
        }
        match bytes {
            [] => Ok(Self { operands, answers }),
            _ => Err(Error::BadCase("bytes follow its end")),
        }
    }
}

#[cfg(test)]
mod tests {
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
