//! What a plan that picks leaky code relies on.

use ctopt_game::{Attack, Family, Game};

/// The assumptions, each as far as it applies to `game`.
pub fn of(game: &Game) -> [String; 6] {
    let keys = game.reference().keys();
    let (rsa, short_exponent) = (
        keys.family() == Family::Rsa,
        keys.family() == Family::Wiener || keys.modulus_bits().is_some(),
    );
    let on_curve = keys.family() == Family::PrimeOrder && !short_exponent;
    let attack = match game.terms().attack {
        _ if rsa => {
            "The number field sieve is the best attack on the key, and its usual cost estimate holds."
        }
        _ if on_curve => "The generic group model holds, relative to the reference key.",
        Attack::Generic => {
            "The generic group model holds, relative to the reference key. A leak that sped up the \
             number field sieve is not paid for."
        }
        _ => {
            "No attack is better than the generic ones and the number field sieve, whose usual cost estimate holds."
        }
    };
    let inputs = match rsa {
        true => "Inputs are checked to be below the modulus before the clock starts",
        false => "Inputs are checked to be in the group before the clock starts",
    };
    let factor = match short_exponent {
        true => " A blinding factor with a short exponent is taken to look uniform.",
        false => "",
    };
    let release = match game.enforcement() {
        Some(_) => {
            "Every reply, errors too, leaves at a boundary plus the dither, and depends on the work by \
             no more than the residual. No more kinds of machine than planned ever serve the key. The \
             boundaries were chosen without the deployed key."
        }
        None => {
            "Every reply, errors too, leaves exactly at a boundary, none overruns the last, and one kind \
             of machine serves the key. The boundaries were chosen without the deployed key."
        }
    };
    [
        attack.to_owned(),
        "The key is long-lived, and uniform at the plan's length. Passwords and per-message secrets, \
         such as a signature's nonce, are not covered."
            .to_owned(),
        format!("{inputs}, and blinded with fresh randomness. Blinding, unblinding and unpadding are constant-time.{factor}"),
        "Given the key, times are independent of each other and of inputs and outputs. A client who can \
         add time to an operation, by parsing, a lock or load, is not covered; nor are caches, power or \
         the content of replies."
            .to_owned(),
        "The access rate is enforced across all servers, and the key is retired after its lifetime.".to_owned(),
        release.to_owned(),
    ]
}
