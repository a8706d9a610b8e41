//! Implications, and what follows from a set of them.

use super::AttributeSet;

/// "Whatever has all of the premise has all of the conclusion."
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Implication {
    /// What an object must have for the rule to apply.
    pub premise: AttributeSet,
    /// What it must then also have.
    pub conclusion: AttributeSet,
}

impl Implication {
    /// An implication whose conclusion does not repeat its premise.
    pub fn new(premise: impl Into<AttributeSet>, conclusion: impl Into<AttributeSet>) -> Self {
        let (premise, mut conclusion) = (premise.into(), conclusion.into());
        conclusion -= &premise;
        Self { premise, conclusion }
    }

    /// Whether an object with exactly the attributes of `set` respects the rule.
    pub fn holds_in(&self, set: &AttributeSet) -> bool {
        !self.premise.is_subset(set) || self.conclusion.is_subset(set)
    }
}

/// A list of implications, indexed for closures.
#[derive(Clone, Debug, Default)]
pub struct Implications {
    rules: Vec<Implication>,
    /// Slot 0 lists the rules without a premise, slot m + 1 those whose premise holds m.
    triggers: Vec<Vec<usize>>,
}

const NOTHING: &AttributeSet = &AttributeSet::new();

impl Implications {
    /// Appends a rule.
    pub fn push(&mut self, rule: Implication) {
        let slots = rule.premise.iter().map(|m| m + 1).chain(rule.premise.is_empty().then_some(0));
        for slot in slots {
            if self.triggers.len() <= slot {
                self.triggers.resize(slot + 1, Vec::new());
            }
            self.triggers[slot].push(self.rules.len());
        }
        self.rules.push(rule);
    }

    /// The rules in the order in which they were added.
    pub fn as_slice(&self) -> &[Implication] {
        &self.rules
    }

    /// The positions of the rules whose premise holds `attribute`.
    pub fn using(&self, attribute: usize) -> &[usize] {
        self.slot(attribute + 1)
    }

    fn slot(&self, slot: usize) -> &[usize] {
        self.triggers.get(slot).map_or(&[], Vec::as_slice)
    }

    /// Forward chaining from the attributes of `set` that are `fresh`. `admit` sees each rule
    /// that would add something, and may veto it. Ends early once `set` meets `goal`.
    fn chain(
        &self,
        set: &mut AttributeSet,
        mut fresh: AttributeSet,
        [blocked, goal]: [&AttributeSet; 2],
        mut admit: impl FnMut(usize, &AttributeSet) -> bool,
    ) {
        let mut slot = 0;
        loop {
            for &index in self.slot(slot) {
                let rule = &self.rules[index];
                if !rule.holds_in(set) {
                    let new = &(&rule.conclusion - set) - blocked;
                    if !new.is_empty() && admit(index, &new) {
                        *set |= &new;
                        if new.meets(goal) {
                            return;
                        }
                        fresh |= &new;
                    }
                }
            }
            let Some(next) = fresh.first() else { return };
            fresh.remove(next);
            slot = next + 1;
        }
    }

    fn closure_by(
        &self,
        set: &AttributeSet,
        limits: [&AttributeSet; 2],
        admit: impl FnMut(usize, &AttributeSet) -> bool,
    ) -> AttributeSet {
        let mut closure = set.clone();
        self.chain(&mut closure, set.clone(), limits, admit);
        closure
    }

    /// Everything that follows from `set`.
    pub fn closure(&self, set: &AttributeSet) -> AttributeSet {
        self.closure_avoiding(set, NOTHING)
    }

    /// Everything that follows from `set` when the attributes in `blocked` are never added.
    pub fn closure_avoiding(&self, set: &AttributeSet, blocked: &AttributeSet) -> AttributeSet {
        self.closure_by(set, [blocked, NOTHING], |_, _| true)
    }

    /// Everything that follows from `set`. `fired` gets the position of each rule that adds something.
    pub(crate) fn traced_closure(
        &self,
        set: &AttributeSet,
        mut fired: impl FnMut(usize),
    ) -> AttributeSet {
        self.closure_by(set, [NOTHING; 2], |index, _| (fired(index), true).1)
    }

    /// Whether adding `attribute` to the closed set `closed` leads to any of `goal`, when the
    /// attributes in `blocked` are never added.
    pub(crate) fn leads_to(
        &self,
        closed: &AttributeSet,
        attribute: usize,
        [blocked, goal]: [&AttributeSet; 2],
        mut fired: impl FnMut(usize),
    ) -> bool {
        let mut set = closed.with(attribute);
        self.chain(&mut set, [attribute].into(), [blocked, goal], |index, _| {
            (fired(index), true).1
        });
        set.meets(goal)
    }

    /// A chain of rules that leads from `set` to `goal`, as positions in the order in which they
    /// apply. No rule of it can be left out.
    pub fn derivation(
        &self,
        set: &AttributeSet,
        blocked: &AttributeSet,
        goal: &AttributeSet,
    ) -> Option<Vec<usize>> {
        let mut steps = Vec::new();
        let closure = self.closure_by(set, [blocked, NOTHING], |index, new| {
            steps.push((index, new.clone()));
            true
        });
        if !goal.is_subset(&closure) {
            return None;
        }
        let mut needed = goal - set;
        let mut chain = Vec::new();
        for (index, new) in steps.iter().rev() {
            if new.meets(&needed) {
                needed |= &self.rules[*index].premise;
                chain.push(*index);
            }
        }
        chain.reverse();
        // A rule can be redundant when a later one in the chain yields its attributes too.
        let reaches = |chain: &[usize]| {
            let rules: Self = chain.iter().map(|&index| self.rules[index].clone()).collect();
            let mut order = Vec::new();
            let closure = rules.closure_by(set, [blocked, NOTHING], |step, _| {
                order.push(chain[step]);
                true
            });
            goal.is_subset(&closure).then_some(order)
        };
        while let Some(shorter) = (0..chain.len())
            .filter(|_| chain.len() > 1)
            .find_map(|skip| reaches(&[&chain[..skip], &chain[skip + 1..]].concat()))
        {
            chain = shorter;
        }
        Some(chain)
    }

    /// The canonical basis of these rules, sorted (Day, 1992). The first `background` rules are
    /// taken for granted: the result leaves out whatever they alone give.
    pub fn canonical_basis(&self, background: usize) -> Vec<Implication> {
        let saturate = |(index, rule): (usize, &Implication)| match index < background {
            true => rule.clone(),
            false => Implication::new(rule.premise.clone(), self.closure(&rule.premise)),
        };
        let saturated: Self = self.rules.iter().enumerate().map(saturate).collect();
        let mut dropped = vec![false; self.rules.len()];
        let mut basis = Vec::new();
        for (index, rule) in saturated.rules.iter().enumerate().skip(background) {
            let others = |other: usize, _: &AttributeSet| other != index && !dropped[other];
            let premise = saturated.closure_by(&rule.premise, [NOTHING; 2], others);
            dropped[index] = rule.conclusion.is_subset(&premise);
            if !dropped[index] {
                basis.push(Implication::new(premise, rule.conclusion.clone()));
            }
        }
        basis.sort();
        basis
    }

    /// What remains of a canonical `basis` if these rules, which it entails, are taken for granted.
    pub(crate) fn complement(&self, basis: Vec<Implication>) -> Vec<Implication> {
        let all: Self = self.rules.iter().cloned().chain(basis).collect();
        let (mut dropped, mut rest) = (vec![false; all.rules.len()], Vec::new());
        for (index, rule) in all.rules.iter().enumerate().skip(self.rules.len()) {
            // No other rule of the basis applies to a premise of it, unless one of these does first.
            let mut premise = self.closure(&rule.premise);
            if premise != rule.premise {
                premise = all.closure_by(&premise, [NOTHING; 2], |other, _| {
                    other != index && !dropped[other]
                });
            }
            dropped[index] = rule.conclusion.is_subset(&premise);
            rest.extend(
                (!dropped[index]).then(|| Implication::new(premise, rule.conclusion.clone())),
            );
        }
        rest
    }

    /// `set` without the members that follow from its other members.
    pub fn generator(&self, set: &AttributeSet) -> AttributeSet {
        let mut generator = set.clone();
        for attribute in set.iter() {
            let rest = generator.without(attribute);
            if self.closure(&rest).contains(attribute) {
                generator = rest;
            }
        }
        generator
    }
}

impl FromIterator<Implication> for Implications {
    fn from_iter<I: IntoIterator<Item = Implication>>(rules: I) -> Self {
        let mut all = Self::default();
        rules.into_iter().for_each(|rule| all.push(rule));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::testing::{plain_basis, plain_closure, random_rule};

    #[test]
    fn closures_derivations_and_bases_match_the_definitions() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let rules: Vec<_> = (0..rng.usize(0..10)).map(|_| random_rule(&mut rng, 7)).collect();
            let indexed: Implications = rules.iter().cloned().collect();
            let claim = random_rule(&mut rng, 7);
            let follows = |rules: &[Implication]| {
                claim.conclusion.is_subset(&plain_closure(rules, &claim.premise))
            };
            assert_eq!(indexed.closure(&claim.premise), plain_closure(&rules, &claim.premise));
            assert_eq!(indexed.canonical_basis(0), plain_basis(7, |x| plain_closure(&rules, x)));

            let some = rules.len() / 2;
            let mut rest = Implications::from_iter(rules[..some].to_vec())
                .complement(indexed.canonical_basis(0));
            rest.sort();
            assert_eq!(rest, indexed.canonical_basis(some));

            let chain = indexed.derivation(&claim.premise, NOTHING, &claim.conclusion);
            assert_eq!(chain.is_some(), follows(&rules));
            let Some(chain) = chain else { continue };
            let chain: Vec<_> = chain.into_iter().map(|index| rules[index].clone()).collect();
            assert!(follows(&chain));
            for skip in 0..chain.len() {
                assert!(!follows(&[&chain[..skip], &chain[skip + 1..]].concat()));
            }
        }
    }
}
