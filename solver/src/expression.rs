//! Arithmetic that users write: initial flows, observations and rewards.

use std::sync::LazyLock;

use exmex::{BinOp, Express, FlatEx, MakeOperators, Operator};
use regex::Regex;

/// A formula over named values. It has `+ - * / ^`, comparisons and `and`, `or` and `not` (which give 1 or 0),
/// `pi`, and the functions `abs min max sqrt sin cos tan tanh atan2 exp ln floor sign`.
/// A name may hold dots; one with any other sign in it goes in braces, as in `{my-fish.x}`.
#[derive(Clone, Debug)]
pub struct Expression(FlatEx<f64, Operators>);

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parsed = in_library_syntax(text).and_then(|text| FlatEx::parse(&text).map_err(|error| error.msg().into()));
        parsed.map(Self).map_err(|cause| format!("`{text}` is not a formula that can be read ({cause})"))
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

/// What has been seen within one pair of brackets.
#[derive(Default)]
struct Level<'a> {
    /// The function of several values that they belong to.
    function: Option<&'a str>,
    commas: usize,
    compared: bool,
    raised: bool,
}

/// exmex has no dotted names and no exponents in numbers, misreads calls within calls, and would read `-x^2` as
/// `(-x)^2`. So calls become infix operators, signs become operators of the right rank, and what it would read in
/// another way than a person is refused.
fn in_library_syntax(text: &str) -> Result<String, String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"(?<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)";
        let name = r"\{[^}]*\}|(?<call>min|max|atan2)\s*\(|(?<name>[\p{L}_][\w.]*)";
        Regex::new(&format!(r"{number}|{name}|\*\*|&&|\|\||[<>=!]=|\S")).expect("a valid pattern")
    });
    let operators = Operators::make();
    let (mut written, mut level, mut outer) = (String::new(), Level::default(), Vec::new());
    let mut after_value = false;
    for token in TOKEN.captures_iter(text) {
        let word = match &token[0] {
            "**" => "^",
            "&&" => "and",
            "||" => "or",
            word => word,
        };
        let function = token.name("call").map(|call| call.as_str());
        let known = operators.iter().any(|operator| operator.repr() == word);
        let is_value = word == "pi"
            || word.starts_with('{')
            || token.name("number").is_some()
            || (token.name("name").is_some() && !known);
        if after_value && (is_value || word.ends_with('(')) {
            return Err(format!("`{word}` follows a value; put a sign between them, or check the function's name"));
        }
        let (raised, compared) = (level.raised, level.compared);
        if known && after_value {
            level.raised = word == "^";
        }
        written += &match word {
            _ if word.ends_with('(') => {
                outer.push(std::mem::replace(&mut level, Level { function, ..Level::default() }));
                "((".into()
            }
            "," => {
                level = Level { function: level.function, commas: level.commas + 1, ..Level::default() };
                format!(") {} (", level.function.ok_or("only min, max and atan2 take a comma; decimals have a point")?)
            }
            ")" => match std::mem::replace(&mut level, outer.pop().ok_or("a bracket closes that never opened")?) {
                Level { function: Some(name), commas, .. } if commas == 0 || (name == "atan2" && commas > 1) => {
                    return Err(format!("{name} takes two values"));
                }
                _ => "))".into(),
            },
            "^" if raised => return Err("a power of a power needs brackets".into()),
            "<" | "<=" | ">" | ">=" | "==" | "!=" if compared => return Err("join comparisons with `and`".into()),
            "<" | "<=" | ">" | ">=" | "==" | "!=" | "and" | "or" => {
                level.compared = !matches!(word, "and" | "or");
                word.into()
            }
            "-" if !after_value && !raised => "(-1)~".into(),
            "not" => "0 not".into(),
            _ if token.name("number").is_some() => word.parse::<f64>().unwrap_or(f64::NAN).to_string(),
            _ if token.name("name").is_some() && !known => format!("{{{word}}}"),
            _ => word.into(),
        };
        written.push(' ');
        after_value = is_value || word == ")";
    }
    Ok(written)
}

#[derive(Clone, Debug, PartialEq)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let rank = |prio, apply| BinOp { apply, prio, is_commutative: false };
        let binary = |name, prio, apply| Operator::make_bin(name, rank(prio, apply));
        vec![
            binary("^", 8, f64::powf),
            binary("~", 7, |a, b| a * b),
            binary("*", 6, |a, b| a * b),
            binary("/", 6, |a, b| a / b),
            Operator::make_bin_unary("+", rank(5, |a, b| a + b), |a| a),
            Operator::make_bin_unary("-", rank(5, |a, b| a - b), |a| -a),
            binary("<", 4, |a, b| f64::from(a < b)),
            binary("<=", 4, |a, b| f64::from(a <= b)),
            binary(">", 4, |a, b| f64::from(a > b)),
            binary(">=", 4, |a, b| f64::from(a >= b)),
            binary("==", 4, |a, b| f64::from(a == b)),
            binary("!=", 4, |a, b| f64::from(a != b)),
            binary("not", 3, |_, b| f64::from(b == 0.0)),
            binary("and", 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
            binary("or", 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
            binary("min", 0, f64::min),
            binary("max", 0, f64::max),
            binary("atan2", 0, f64::atan2),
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
