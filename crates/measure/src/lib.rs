//! Meters and an interleaved sampling loop for any operation.
