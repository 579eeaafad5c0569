//! Montgomery arithmetic and constant-time exponentiation, against `num-bigint`.

mod arithmetic;
mod cases;
mod exponentiation;
