//! `Debug` shows shapes, never values.

use ctopt_ctcore::{Choice, Int, Modulus};

use crate::inputs::Secrets;

fn shown(mut secrets: Secrets) -> String {
    let (nat, choice) = (secrets.nat(200), Choice::from_bit(secrets.word()));
    let modulus = Modulus::new(&secrets.modulus(130, true)).unwrap();
    let context = modulus.montgomery().unwrap();
    let (mut residue, mut scratch) = (context.to_residue(&nat), context.scratch());
    context.square_assign(&mut residue, &mut scratch);
    let int = Int::new(choice, nat.clone());
    let all = (nat, int, choice, &modulus, context, residue, scratch);
    format!("{all:?} {all:#x?}")
}

#[test]
fn the_output_is_the_same_for_every_value() {
    let text = shown(Secrets::seeded(1));
    assert!(text.starts_with("(Nat { bits: 200, .. }, Int { bits: 200, .. }, Choice { .. }"));
    assert_eq!(text, shown(Secrets::Constant(0)));
    assert_eq!(text, shown(Secrets::Constant(u64::MAX)));
}
