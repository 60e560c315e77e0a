//! Whether a figure is an amount that was seen, rounded or converted, or follows from some.

use crate::quantity::{Amount, GRAMS_PER_POUND, METRES_PER_MILE, Quantity, Unit};

/// Among more amounts than these, some of them add up to almost any figure.
const MAX_ADDENDS: usize = 7;

pub struct Figure<'a> {
    pub quantity: Quantity<'a>,
    /// Whether it is "about" so much.
    pub is_rough: bool,
    /// Whether it is called an average.
    pub is_mean: bool,
}

impl Figure<'_> {
    /// Whether rounding `value` up or down can give this figure.
    pub fn rounds(&self, value: f64) -> bool {
        let own = self.quantity.value();
        let slack = if self.is_rough { own * 0.1 } else { own * 2e-6 };
        // Cutting the decimals off is a way of rounding too.
        let step = self.quantity.step();
        let above = if step > self.quantity.scale { step * 0.5 } else { step * 0.999 };
        (own - step * 0.5 - slack..=own + above + slack).contains(&value)
    }

    /// As [`Self::rounds`], but closer, since one of many sums comes near any round figure.
    fn equals(&self, value: f64) -> bool {
        let own = self.quantity.value();
        let Quantity { scale, unit, .. } = self.quantity;
        let slack = match unit {
            _ if self.is_rough => (own * 0.05).max(scale),
            Unit::Money => (own * 0.004).max(self.quantity.step().min(scale) * 0.5),
            _ => (own * 0.01).max(scale),
        };
        self.rounds(value) && (own - value).abs() <= slack
    }

    /// Whether it is this amount, in any unit that a tool may have left unsaid.
    pub fn restates(&self, amount: Amount) -> bool {
        let (unit, value) = (self.quantity.unit, amount.value());
        let scales: &[f64] = match (unit, amount.unit()) {
            (Unit::Bytes, Unit::None) if value >= 1e3 => &[1.0, 1e3, 1e6, self.quantity.scale],
            (Unit::Seconds, Unit::None) => &[1.0, 1e-3, 1e-9, self.quantity.scale],
            (Unit::Metres, Unit::None) => &[1.0, 1e3, METRES_PER_MILE],
            (Unit::Grams, Unit::None) => &[1.0, 1e3, GRAMS_PER_POUND],
            (Unit::Percent, Unit::None) if value < 1.0 => &[1.0, 100.0],
            (Unit::Money, Unit::None) if value >= 100.0 => &[1.0, 0.01],
            (_, Unit::None) => &[1.0, self.quantity.scale],
            (Unit::None, _) => &[1.0],
            (own, other) if own == other => &[1.0],
            _ => &[],
        };
        let converted = |value: f64| match unit {
            // A kilobyte is 1,000 bytes or 1,024.
            Unit::Bytes => {
                let steps = (self.quantity.scale.log10() / 3.0).round() as i32;
                (-steps..=steps).any(|step| self.rounds(value * 1.024_f64.powi(step)))
            }
            // Signs are not read, and a bare number may be in kelvins.
            Unit::Degrees => [value, -value, value - 273.15].into_iter().any(|value| {
                let scales = [value, value * 1.8 + 32.0, (value - 32.0) / 1.8];
                scales.into_iter().any(|value| self.rounds(value.abs()))
            }),
            Unit::Percent if amount.unit() == unit => {
                self.rounds(value) || self.rounds(100.0 - value)
            }
            _ => self.rounds(value),
        };
        scales.iter().any(|scale| converted(value * scale))
    }

    /// Whether one step of arithmetic that suits their units gives it.
    pub fn follows_from(&self, operands: &[Amount]) -> bool {
        let unit = self.quantity.unit;
        let from_pair = |one: Amount, other: Amount| {
            let (a, b) = (one.value(), other.value());
            let is_own = one.unit() == unit || one.unit() == Unit::None;
            let is_alike = one.unit() == other.unit();
            let any = |values: &[f64]| values.iter().any(|value| self.equals(*value));
            if unit == Unit::Degrees {
                return is_alike && any(&[a - b]);
            }
            let is_price = unit == Unit::Money && one.unit() == unit;
            (is_own && is_alike && any(&[a + b, a - b]))
                || (is_alike
                    && unit == Unit::Percent
                    && (any(&[(a - b).abs() / b * 100.0])
                        || one.unit() != unit && any(&[a / b * 100.0])))
                || (is_own && other.unit() == Unit::None && any(&[a * b, a / b]))
                || (is_price && other.unit() == Unit::None && any(&[a * b * 12.0]))
                || (is_price && is_alike && any(&[(a - b) * 12.0]))
                || (is_price
                    && other.unit() == Unit::Seconds
                    && any(&[a * b / 3600.0, a * b / 86400.0]))
                || (is_own
                    && other.unit() == Unit::Percent
                    && any(&[a * b / 100.0, a - a * b / 100.0, a + a * b / 100.0]))
        };
        let is_yearly = |one: Amount| {
            unit == Unit::Money
                && one.unit() == unit
                && (self.equals(one.value() * 12.0) || self.equals(one.value() / 12.0))
        };
        operands.iter().any(|&one| {
            is_yearly(one) || operands.iter().any(|&other| one != other && from_pair(one, other))
        })
    }

    /// Whether it is a price for some nights or seats, or to the cent a sum of the answer's other prices.
    pub fn is_price_from(&self, stated: &[Amount], read: &[Amount]) -> bool {
        let prices = |amounts: &[Amount]| -> Vec<Amount> {
            amounts.iter().copied().filter(|amount| amount.unit() == Unit::Money).collect()
        };
        let (stated, listed) = (prices(stated), prices(read));
        let is_count = |amount: &&Amount| {
            amount.unit() == Unit::None
                && (2.0..=14.0).contains(&amount.value())
                && amount.value().fract() == 0.0
        };
        let is_multiple = |count: &Amount| {
            listed
                .iter()
                .any(|price| (price.value() * count.value() - self.quantity.value()).abs() < 0.01)
        };
        let has_cents = self.quantity.number.fract() != 0.0 && self.quantity.scale == 1.0;
        self.quantity.unit == Unit::Money
            && (listed.len() <= MAX_ADDENDS && read.iter().filter(is_count).any(is_multiple)
                || has_cents && stated.len() <= MAX_ADDENDS && self.may_be_sum_of(&stated))
    }

    /// Whether it is the sum or the mean of the amounts in its unit.
    pub fn is_total_of(&self, amounts: &[Amount]) -> bool {
        let alike = amounts.iter().filter(|amount| amount.unit() == self.quantity.unit);
        let total: f64 = alike.clone().map(|amount| amount.value()).sum();
        self.equals(total) || self.equals(total / alike.count() as f64)
    }

    /// Whether some of the amounts may have it as their sum or mean. Each may stand
    /// twice, since equal amounts are kept once.
    pub fn may_be_sum_of(&self, amounts: &[Amount]) -> bool {
        if amounts.len() > MAX_ADDENDS {
            return true;
        }
        let sums = amounts.iter().fold(vec![(0.0, 0.0)], |sums, amount| {
            let add = |(sum, count): (f64, f64)| {
                [0.0, 1.0, 2.0].map(|times| (sum + amount.value() * times, count + times))
            };
            sums.into_iter().flat_map(add).collect()
        });
        sums.into_iter()
            .any(|(sum, count)| self.equals(if self.is_mean { sum / count } else { sum }))
    }
}
