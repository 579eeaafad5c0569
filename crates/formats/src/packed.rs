//! The samples of a cost table, as they are held in memory.

use std::fmt;
use std::sync::Arc;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::lenient::Item;

/// The bit that is set in each byte of a sample but its last.
const MORE: u8 = 0x80;

/// A list of samples at seven bits to a byte, which its clones share.
///
/// A table is read whole, though a command may need few of its cells. Packed, a sample takes at most
/// half the bytes that it does in the file, where a `u64` would take up to four times as many.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackedSamples {
    count: usize,
    bytes: Arc<Vec<u8>>,
}

impl PackedSamples {
    /// How many samples there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The samples, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u64> + Clone {
        let mut bytes = self.bytes.iter();
        (0..self.count).map(move |_| {
            let (mut sample, mut shift) = (0, 0);
            for &byte in &mut bytes {
                sample |= u64::from(byte & !MORE) << shift;
                shift += 7;
                if byte & MORE == 0 {
                    break;
                }
            }
            sample
        })
    }

    /// Their mean.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.iter().map(u128::from).sum::<u128>() as f64 / self.count as f64
    }
}

impl FromIterator<u64> for PackedSamples {
    fn from_iter<I: IntoIterator<Item = u64>>(samples: I) -> Self {
        let (mut count, mut bytes) = (0, Vec::new());
        for mut sample in samples {
            while sample >= MORE.into() {
                bytes.push(sample as u8 | MORE);
                sample >>= 7;
            }
            bytes.push(sample as u8);
            count += 1;
        }
        bytes.shrink_to_fit();
        let bytes = Arc::new(bytes);
        Self { count, bytes }
    }
}

/// The list is written on one line, which keeps a pretty-printed table to a few lines a cell.
impl Serialize for PackedSamples {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct List<'a>(&'a PackedSamples);
        impl Serialize for List<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.iter())
            }
        }
        serde_json::value::to_raw_value(&List(self))
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PackedSamples {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Packer)
    }
}

struct Packer;

impl<'de> Visitor<'de> for Packer {
    type Value = PackedSamples;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of whole numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<PackedSamples, A::Error> {
        let items = std::iter::from_fn(|| list.next_element::<Item<u64>>().transpose());
        items.map(|item| Ok(item?.0)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_of_any_length_comes_back_from_half_its_text() {
        let edges = (0..64).flat_map(|bits| [(1 << bits) - 1, 1 << bits]);
        for sample in edges.chain([u64::MAX]) {
            let packed = PackedSamples::from_iter([sample, 0, sample]);
            assert_eq!(Vec::from_iter(packed.iter()), [sample, 0, sample]);
            let text = format!("{sample},0,{sample},");
            assert!(2 * packed.bytes.len() <= text.len(), "{sample}");
        }
    }
}
