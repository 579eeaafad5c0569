//! Decimal numbers as people write them, held exactly.

use ctopt_bucketing::Samples;

/// Which character starts the fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

/// A cost in ten-thousandths of a nanosecond or count, rounded down. So it rounds exactly, half up,
/// both to whole units and to thousandths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FineCost(pub u64);

impl FineCost {
    /// `number · 10^shift`; `None` above the largest sample.
    #[inline]
    pub(crate) fn new(number: Decimal, shift: i64) -> Option<Self> {
        let fits = |&parts: &u64| parts < Samples::MAX_VALUE * 10_000 + 5000;
        number.floor(shift + 4).filter(fits).map(Self)
    }

    pub(crate) fn rounded(self) -> u64 {
        (self.0 + 5000) / 10_000
    }

    pub(crate) fn thousandths(self) -> u64 {
        (self.0 + 5) / 10
    }
}

/// `digits · 10^exponent`, with the first 19 significant digits. The largest sample has 16, and
/// rounding half up looks at just one more, so the digits cut off never change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    digits: u64,
    exponent: i64,
}

impl Decimal {
    pub(crate) fn new(digits: u64, exponent: i64) -> Self {
        Self { digits, exponent }
    }

    /// The whole part of `self · 10^shift`, if it fits.
    #[inline]
    pub(crate) fn floor(self, shift: i64) -> Option<u64> {
        let exponent = self.exponent + shift;
        let power = u32::try_from(exponent.unsigned_abs()).ok();
        match power.and_then(|power| 10u64.checked_pow(power)) {
            scale if exponent < 0 || self.digits == 0 => {
                Some(scale.map_or(0, |by| self.digits / by))
            }
            scale => self.digits.checked_mul(scale?),
        }
    }

    /// The number, if it is whole and short enough to have kept every digit.
    pub(crate) fn whole(self) -> Option<u64> {
        let digits = self.floor(0).filter(|&whole| whole < 10u64.pow(19))?;
        let cut = Self::new(digits, 0).floor(-self.exponent);
        (self.exponent >= 0 || cut == Some(self.digits)).then_some(digits)
    }

    /// The nearest float, which may be infinite.
    pub(crate) fn real(self) -> f64 {
        let text = format!("{}e{}", self.digits, self.exponent);
        text.parse().unwrap_or(f64::INFINITY)
    }

    /// Reads an unsigned number, such as `1,234.5` or `3.1e-3`, from the whole of `text`.
    pub(crate) fn parse(text: &str, mark: Mark) -> Option<Self> {
        let (point, separator) = match mark {
            Mark::Point => ('.', ','),
            Mark::Comma => (',', '.'),
        };
        let mut number = Self::new(0, 0);
        let mut rest = text;
        let mut count = number.take_digits(&mut rest);

        let grouper = rest.chars().next();
        if let Some(grouper) = grouper.filter(|&c| c == separator || groups_digits(c)) {
            if !(1..=3).contains(&count) || text.starts_with('0') {
                return None;
            }
            // Indian grouping has pairs before the last three digits: 12,34,567.
            let (mut last, mut pairs) = (0, count < 3);
            while let Some(after) = rest.strip_prefix(grouper) {
                rest = after;
                pairs &= last != 3 && grouper == ',';
                if last == 2 && !pairs {
                    return None;
                }
                last = number.take_digits(&mut rest);
                if !(2..=3).contains(&last) {
                    return None;
                }
            }
            // In `2.048e3`, the mark can only start a fraction.
            if last != 3 || rest.starts_with(['e', 'E']) {
                return None;
            }
        }
        if let Some(after) = rest.strip_prefix(point) {
            rest = after;
            let fraction = number.take_digits(&mut rest);
            number.exponent -= fraction as i64;
            count += fraction;
        }
        if let Some(power) = rest.strip_prefix(['e', 'E']) {
            number.exponent += i64::from(power.parse::<i32>().ok()?);
            rest = "";
        }
        (count > 0 && rest.is_empty()).then_some(number)
    }

    /// Appends the digits that start `text`, and says how many there were.
    fn take_digits(&mut self, text: &mut &str) -> usize {
        let mut count = 0;
        for digit in text.bytes().take_while(u8::is_ascii_digit) {
            match self.digits < 10u64.pow(18) {
                true => self.digits = self.digits * 10 + u64::from(digit - b'0'),
                false => self.exponent += 1,
            }
            count += 1;
        }
        *text = &text[count..];
        count
    }
}

/// Whether a character groups thousands under either mark.
pub(crate) fn groups_digits(c: char) -> bool {
    // U+FFFD is how the no-break space of Windows-1252 arrives.
    matches!(c, '_' | '\'' | '\u{2019}' | '\u{FFFD}') || (c.is_whitespace() && !c.is_control())
}
