//! Numbers each combination of a verdict and rules. There are few, so a search tests each once and not each record.

use std::collections::HashMap;

use safety_stack_engine::Verdict;

/// Another host's records can name anything. Past these bounds, rules are counted together as [`OTHER`].
const MAX_SHAPES: usize = 100_000;
const MAX_RULES: usize = 10_000;
const MAX_RULES_IN_A_SHAPE: usize = 100;
const MAX_RULE_BYTES: usize = 200;
const OTHER: &str = "(other)";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub verdict: Verdict,
    /// Positions in [`Shapes::rules`], in order.
    pub rules: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// The first has the number 1.
    pub all: Vec<Shape>,
    pub rules: Vec<String>,
    numbers: HashMap<Shape, u32>,
    positions: HashMap<String, usize>,
}

impl Shapes {
    pub fn number(&mut self, verdict: Verdict, rules: &[String]) -> u32 {
        let position =
            |(count, rule): (usize, &String)| self.position(if count < MAX_RULES_IN_A_SHAPE { rule } else { OTHER });
        let mut shape = Shape { verdict, rules: rules.iter().enumerate().map(position).collect() };
        shape.rules.sort_unstable();
        shape.rules.dedup();
        if self.all.len() >= MAX_SHAPES && !self.numbers.contains_key(&shape) {
            shape.rules = vec![self.position(OTHER)];
        }
        *self.numbers.entry(shape).or_insert_with_key(|shape| {
            self.all.push(shape.clone());
            self.all.len() as u32
        })
    }

    fn position(&mut self, rule: &str) -> usize {
        if let Some(position) = self.positions.get(rule) {
            return *position;
        }
        if rule != OTHER && (rule.len() > MAX_RULE_BYTES || self.rules.len() >= MAX_RULES) {
            return self.position(OTHER);
        }
        self.positions.insert(rule.into(), self.rules.len());
        self.rules.push(rule.into());
        self.rules.len() - 1
    }
}
