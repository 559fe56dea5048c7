//! Formulas mean what they mean on paper.

use finwake_solver::Expression;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn value(text: &str) -> f64 {
    let formula = Expression::parse(text).unwrap();
    let values: Vec<f64> = formula.names().iter().map(|name| if name == "fish.x" { 3.0 } else { 0.5 }).collect();
    formula.evaluate(&values)
}

#[test]
fn signs_powers_and_functions_bind_as_on_paper() {
    let formulas = [
        ("-fish.x^2", -9.0),
        ("2^-1", 0.5),
        ("2^-1 * -y^2", -0.125),
        ("2 ** 3 * 2", 16.0),
        ("6 / -fish.x * 2", -4.0),
        ("1 - 2 - 3 + 4", 0.0),
        ("12 / 2 / 3 * 4", 8.0),
        ("sqrt(fish.x + 1)^3", 8.0),
        ("cos(pi)^2", 1.0),
        ("-abs(-fish.x)^2", -9.0),
        ("4 * max((fish.x - 1)^2 + 1, 0.25)^2", 100.0),
        ("max(1, min(fish.x, 2))", 2.0),
        ("min(max(fish.x, 1), 2, 5)", 2.0),
        ("1e-1 + .4 == y", 1.0),
        ("fish.x > 1 and not y > 1 or 0", 1.0),
        ("{my-fish.x} * 2", 1.0),
    ];
    for (text, expected) in formulas {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn broken_formulas_are_refused() {
    for text in ["", "1 +", "(1", "1 2", "max(1)", "sin(1, 2)", "sine(1)", "1 = 1", "0 < y < 1", "2 y", "1,5", "2^3^2"]
    {
        assert!(Expression::parse(text).is_err(), "{text}");
    }
}

/// Text with no more brackets than it needs, how tightly its outer operator binds, and its value.
fn formulas() -> impl Strategy<Value = (String, u8, f64)> {
    let leaves = prop_oneof![
        (1..9_u8).prop_map(|digit| (digit.to_string(), 9, f64::from(digit))),
        Just(("fish.x".to_string(), 9, 3.0)),
        Just(("y".to_string(), 9, 0.5)),
    ];
    leaves.prop_recursive(5, 32, 2, |inner| {
        (0..9, inner.clone(), inner).prop_map(|(kind, a, b)| {
            let bound = |(text, rank, _): &(String, u8, f64), least| {
                if *rank < least { format!("({text})") } else { text.clone() }
            };
            match kind {
                0 => (format!("{} + {}", bound(&a, 1), bound(&b, 2)), 1, a.2 + b.2),
                1 => (format!("{} - {}", bound(&a, 1), bound(&b, 2)), 1, a.2 - b.2),
                2 => (format!("{} * {}", bound(&a, 2), bound(&b, 3)), 2, a.2 * b.2),
                3 => (format!("{} / {}", bound(&a, 2), bound(&b, 3)), 2, a.2 / b.2),
                4 => (format!("-{}", bound(&a, 3)), 3, -a.2),
                5 => (format!("{}^2", bound(&a, 5)), 4, a.2.powf(2.0)),
                6 => (format!("max({}, {})", a.0, b.0), 9, a.2.max(b.2)),
                7 => (format!("abs({})", a.0), 9, a.2.abs()),
                _ => (format!("sin({})", a.0), 9, a.2.sin()),
            }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_formula_has_the_value_of_its_tree((text, _, expected) in formulas()) {
        prop_assume!(expected.abs() < 1e6);
        prop_assert!((value(&text) - expected).abs() <= 1e-9 * (1.0 + expected.abs()), "{} gives {}", text, value(&text));
    }
}
