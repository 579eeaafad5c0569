//! OpenSSL's lists of named parameters, in which EVP takes keys and options.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr::null;

use ctopt_ctcore::Nat;

const OSSL_PARAM_UNSIGNED_INTEGER: c_uint = 2;
const OSSL_PARAM_UTF8_STRING: c_uint = 4;
const OSSL_PARAM_OCTET_STRING: c_uint = 5;

/// A named value. Its bytes are kept in words, as OpenSSL reads a short integer in place.
#[derive(Clone)]
pub(super) struct Parameter {
    name: &'static CStr,
    kind: c_uint,
    words: Vec<u64>,
    length: usize,
}

impl Parameter {
    pub(super) fn number(name: &'static CStr, value: &Nat) -> Self {
        let mut words = value.limbs().to_vec();
        if cfg!(target_endian = "big") {
            words.reverse();
        }
        let (kind, length) = (OSSL_PARAM_UNSIGNED_INTEGER, size_of_val(&words[..]));
        Self {
            name,
            kind,
            words,
            length,
        }
    }

    pub(super) fn text(name: &'static CStr, value: &str) -> Self {
        Self {
            kind: OSSL_PARAM_UTF8_STRING,
            ..Self::bytes(name, value.as_bytes())
        }
    }

    /// A zero follows the bytes, since OpenSSL reads some texts as C strings.
    pub(super) fn bytes(name: &'static CStr, value: &[u8]) -> Self {
        let padded = [value, &[0; 8]].concat();
        let words = padded.as_chunks().0.iter().copied().map(u64::from_ne_bytes);
        Self {
            name,
            kind: OSSL_PARAM_OCTET_STRING,
            words: words.collect(),
            length: value.len(),
        }
    }
}

/// `OSSL_PARAM`.
#[repr(C)]
pub(super) struct OsslParam {
    key: *const c_char,
    data_type: c_uint,
    data: *const u64,
    data_size: usize,
    return_size: usize,
}

/// The array that OpenSSL reads, with its end mark. It points into `parameters`.
pub(super) fn list(parameters: &[Parameter]) -> Vec<OsslParam> {
    let entries = parameters.iter().map(|parameter| OsslParam {
        key: parameter.name.as_ptr(),
        data_type: parameter.kind,
        data: parameter.words.as_ptr(),
        data_size: parameter.length,
        return_size: usize::MAX,
    });
    let end = OsslParam {
        key: null(),
        data_type: 0,
        data: null(),
        data_size: 0,
        return_size: 0,
    };
    entries.chain([end]).collect()
}
