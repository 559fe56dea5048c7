//! Arithmetic that users write: initial flows, observations and rewards.

use std::sync::LazyLock;

use exmex::{BinOp, Express, FlatEx, MakeOperators, Operator};
use regex::{Captures, Regex};

/// A formula over named values. It has `+ - * / ^`, comparisons and `and`, `or` and `not` (which give 1 or 0),
/// `pi`, and the functions `abs min max sqrt sin cos tan tanh atan2 exp ln floor sign`.
/// A name may hold dots; one with any other sign in it goes in braces, as in `{my-fish.x}`.
#[derive(Clone, Debug)]
pub struct Expression(FlatEx<f64, Operators>);

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        FlatEx::parse(&in_library_syntax(text))
            .map(Self)
            .map_err(|error| format!("`{text}` is not a formula that can be read ({})", error.msg()))
    }

    /// The names in the formula, each once.
    pub fn names(&self) -> &[String] {
        self.0.var_names()
    }

    /// Takes one value for each of [`Self::names`], in their order.
    pub fn evaluate(&self, values: &[f64]) -> f64 {
        self.0.eval(values).expect("one value for each name")
    }
}

/// exmex has no dotted names and no exponents in numbers, and would read `-x^2` as `(-x)^2`.
fn in_library_syntax(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"(?<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)";
        let name = r"\{[^}]*\}|(?<name>[\p{L}_][\w.]*)";
        Regex::new(&format!(r"{number}|{name}|\*\*|&&|\|\||\S")).expect("a valid pattern")
    });
    let operators = Operators::make();
    let (mut after_value, mut after_power) = (false, false);
    let rewritten = TOKEN.replace_all(text, |token: &Captures| {
        let text = &token[0];
        let (written, is_value) = match text {
            "-" if !after_value && !after_power => ("(-1)~".into(), false),
            "**" => ("^".into(), false),
            "&&" => (" and ".into(), false),
            "||" => (" or ".into(), false),
            ")" | "pi" => (text.into(), true),
            _ if operators.iter().any(|operator| operator.repr() == text) => (text.into(), false),
            _ if token.name("number").is_some() => (text.parse::<f64>().unwrap_or(f64::NAN).to_string(), true),
            _ if token.name("name").is_some() => (format!("{{{text}}}"), true),
            _ => (text.to_string(), text.starts_with('{')),
        };
        (after_value, after_power) = (is_value, written == "^");
        written
    });
    rewritten.into_owned()
}

#[derive(Clone, Debug, PartialEq)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let rank = |prio, apply| BinOp { apply, prio, is_commutative: false };
        let binary = |name, prio, apply| Operator::make_bin(name, rank(prio, apply));
        vec![
            binary("^", 7, f64::powf),
            binary("~", 6, |a, b| a * b),
            binary("*", 5, |a, b| a * b),
            binary("/", 5, |a, b| a / b),
            Operator::make_bin_unary("+", rank(4, |a, b| a + b), |a| a),
            Operator::make_bin_unary("-", rank(4, |a, b| a - b), |a| -a),
            binary("<", 3, |a, b| f64::from(a < b)),
            binary("<=", 3, |a, b| f64::from(a <= b)),
            binary(">", 3, |a, b| f64::from(a > b)),
            binary(">=", 3, |a, b| f64::from(a >= b)),
            binary("==", 3, |a, b| f64::from(a == b)),
            binary("!=", 3, |a, b| f64::from(a != b)),
            binary("and", 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
            binary("or", 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
            binary("min", 0, f64::min),
            binary("max", 0, f64::max),
            binary("atan2", 0, f64::atan2),
            Operator::make_unary("not", |a| f64::from(a == 0.0)),
            Operator::make_unary("abs", f64::abs),
            Operator::make_unary("sqrt", f64::sqrt),
            Operator::make_unary("sin", f64::sin),
            Operator::make_unary("cos", f64::cos),
            Operator::make_unary("tan", f64::tan),
            Operator::make_unary("tanh", f64::tanh),
            Operator::make_unary("exp", f64::exp),
            Operator::make_unary("ln", f64::ln),
            Operator::make_unary("floor", f64::floor),
            Operator::make_unary("sign", |a| if a == 0.0 { 0.0 } else { a.signum() }),
            Operator::make_constant("pi", std::f64::consts::PI),
        ]
    }
}
