//! From a key to an answer, asking for whatever the key leaves open.

use crate::app::{ConflictCard, Error, Submission};
use crate::explore::{Answer, Attribution};
use crate::model::{AnswerNumber, Attribute, Rule, split_list};
use anyhow::Result;

use super::card::letter;
use super::screen::Terminal;

/// Ends the function with "no answer" when the user backs out of a prompt.
macro_rules! or_cancel {
    ($reply:expr) => {
        match $reply {
            Some(reply) => reply,
            None => return Ok(None),
        }
    };
}

impl Terminal<'_> {
    /// A line that is not empty.
    pub(super) fn prompt(&mut self, prompt: &str) -> Result<Option<String>> {
        Ok(self.input.line(prompt)?.filter(|line| !line.is_empty()))
    }

    fn pick_lacking(
        &mut self,
        offered: &[Attribute],
        all: &[Attribute],
    ) -> Result<Option<Vec<String>>> {
        self.pick("Which does it truly lack?", offered, all)
    }

    /// Some of `offered`, by their letters among `all` or by name. One alone needs no asking.
    pub(super) fn pick(
        &mut self,
        prompt: &str,
        offered: &[Attribute],
        all: &[Attribute],
    ) -> Result<Option<Vec<String>>> {
        if offered.len() <= 1 {
            return Ok(Some(Attribute::ids(offered)));
        }
        let lettered: Vec<_> = all
            .iter()
            .enumerate()
            .filter(|(_, a)| offered.contains(a))
            .map(|(i, a)| (letter(i), a))
            .collect();
        let choices: Vec<_> = lettered
            .iter()
            .map(|(key, a)| format!("[{key}] {}", self.snapshot().label(a)))
            .collect();
        self.list("  ", &choices.join("  "))?;
        let reply = or_cancel!(self.prompt(&format!("{prompt} Letters, or * for all:"))?);
        if reply == "*" {
            return Ok(Some(Attribute::ids(offered)));
        }
        let by_key = |key: &str| {
            lettered
                .iter()
                .find(|entry| entry.0.eq_ignore_ascii_case(key))
                .map(|entry| entry.1.to_string())
        };
        let words = reply.split([' ', ',']).filter(|word| !word.is_empty());
        let keyed = words.map(|word| {
            by_key(word)
                .map(|id| vec![id])
                .or_else(|| word.chars().map(|c| by_key(&c.to_string())).collect())
        });
        let names = split_list(&reply);
        // A whole word that names an attribute is not read as letters.
        let named = reply.len() > 1
            && names
                .iter()
                .all(|name| self.dialogue.exploration().view().find_attribute(name).is_ok());
        Ok(Some(
            keyed.collect::<Option<Vec<_>>>().filter(|_| !named).map_or(names, |ids| ids.concat()),
        ))
    }

    /// An item by its key on the screen, or as typed, and what it may lack of the conclusion.
    fn pick_item(&mut self, rule: &Rule, keyed: bool) -> Result<Option<(String, Vec<Attribute>)>> {
        let reply = or_cancel!(self.prompt(if keyed {
            "Which item? Its number above, id or label:"
        } else {
            "Which item? Its id, link or label:"
        })?);
        let listed = reply
            .parse::<usize>()
            .ok()
            .filter(|_| keyed)
            .and_then(|key| self.examples.get(key.wrapping_sub(1)));
        Ok(Some(listed.map_or((reply, rule.conclusion.clone()), |example| {
            (example.item.name(), example.lacks.clone())
        })))
    }

    pub(super) fn read_answer(&mut self, key: char) -> Result<Option<Answer>> {
        Ok(Some(
            match (key, self.question.as_ref().map(|question| question.evidence.rule.clone())) {
                ('u', _) => Answer::Undo { number: None },
                ('h', _) => {
                    let exploration = self.dialogue.exploration();
                    for entry in exploration.in_force() {
                        self.list(&format!("{:>4}  ", entry.number), &self.words().entry(entry))?;
                    }
                    let reply = or_cancel!(self.prompt("Undo which number? Enter for none:")?);
                    let number = reply
                        .parse()
                        .map_err(|_| Error::Usage(format!("{reply:?} is not a number").into()))?;
                    Answer::Undo { number: Some(AnswerNumber(number)) }
                }
                ('v', _) => Answer::Revisit {},
                ('d', _) => Answer::Value {
                    item: or_cancel!(self.prompt("Which item? Its id, link or label:")?),
                    attribute: or_cancel!(self.prompt("Which property?")?),
                    value: or_cancel!(self.prompt("Which value? An item's id, or an identifier:")?),
                },
                ('r', _) => {
                    Answer::rule(&or_cancel!(self.prompt("Your rule, such as P1, P2 -> P3:")?))
                }
                ('a', _) => Answer::Add {
                    attributes: split_list(&or_cancel!(
                        self.prompt("Which attributes? Separate them with commas:")?
                    )),
                },
                (_, Some(rule)) => return self.answer_question(key, &rule),
                (_, None) => return self.unknown_key(),
            },
        ))
    }

    fn answer_question(&mut self, key: char, rule: &Rule) -> Result<Option<Answer>> {
        let conclusion = &rule.conclusion;
        let accept = |part| Answer::Accept { premise: None, conclusion: Some(part), rule: None };
        let against = |item, has, lacks| Answer::Counterexample {
            item,
            value: None,
            has,
            lacks,
            premise: None,
        };
        let listed = key
            .to_digit(10)
            .and_then(|digit| self.examples.get((digit as usize).wrapping_sub(1)))
            .cloned();
        let part = (0..conclusion.len())
            .find(|&index| conclusion.len() > 1 && letter(index) == key.to_string());
        Ok(Some(match (key, listed, part) {
            (_, Some(example), _) => {
                let lacks = or_cancel!(self.pick_lacking(&example.lacks, conclusion)?);
                against(Some(example.item.name()), None, Some(lacks))
            }
            (_, _, Some(index)) => accept(Attribute::ids(&conclusion[index..=index])),
            ('y', ..) => Answer::accept(),
            ('p', ..) => accept(or_cancel!(self.pick("Which hold?", conclusion, conclusion)?)),
            ('n', ..) => against(
                None,
                None,
                Some(or_cancel!(self.pick("Which do not hold?", conclusion, conclusion)?)),
            ),
            ('g', ..) if !rule.premise.is_empty() && !rule.is_about_pairs() => Answer::Accept {
                premise: self.question.as_ref().map(|question| Attribute::ids(&question.class)),
                conclusion: Some(or_cancel!(self.pick(
                    "Which hold for the whole class?",
                    conclusion,
                    conclusion
                )?)),
                rule: None,
            },
            ('s', ..) => Answer::Skip { conclusion: None },
            ('x', ..) => Answer::Mute {
                attributes: Some(or_cancel!(self.pick(
                    "Stop asking about which?",
                    conclusion,
                    conclusion
                )?)),
            },
            ('i', ..) => {
                let (item, _) = or_cancel!(self.pick_item(rule, false)?);
                against(
                    Some(item),
                    None,
                    Some(or_cancel!(self.pick_lacking(conclusion, conclusion)?)),
                )
            }
            ('o', ..) => {
                let name = or_cancel!(self.prompt("Its name:")?);
                let further =
                    or_cancel!(self.input.line(match self.snapshot().provenance().transposed {
                        false =>
                            "What else does it have, beside the premise? Separate with commas:",
                        true => "Which other objects does it hold for? Separate with commas:",
                    })?);
                let has = Some([Attribute::ids(&rule.premise), split_list(&further)].concat());
                match self.dialogue.exploration().journal().settings.closed_world {
                    true => against(Some(name), has, None),
                    false => against(
                        Some(name),
                        has,
                        Some(or_cancel!(self.pick_lacking(conclusion, conclusion)?)),
                    ),
                }
            }
            ('e', ..) => {
                let (item, lacks) = or_cancel!(self.pick_item(rule, true)?);
                Answer::Exception {
                    item,
                    value: None,
                    lacks: Some(or_cancel!(self.pick(
                        "Excuse it from which?",
                        &lacks,
                        conclusion
                    )?)),
                }
            }
            ('w', ..) if !rule.premise.is_empty() => {
                let (item, _) = or_cancel!(self.pick_item(rule, true)?);
                Answer::Wrong {
                    item,
                    value: None,
                    has: Some(or_cancel!(self.pick(
                        "Which statement is wrong?",
                        &rule.premise,
                        &rule.premise
                    )?)),
                }
            }
            _ => return self.unknown_key(),
        }))
    }

    pub(super) fn unknown_key(&self) -> Result<Option<Answer>> {
        self.say("That key does nothing here. Press ? for the keys.").map(|()| None)
    }

    pub(super) fn submit(&mut self, answer: Answer) -> Result<()> {
        self.store(answer)?;
        self.present()
    }

    /// Stores an answer together with the ways out of its conflict, or nothing.
    pub(super) fn store(&mut self, answer: Answer) -> Result<()> {
        let (mut submission, by) = (
            Submission::from(answer),
            Attribution { expert: self.expert.clone(), ..Attribution::default() },
        );
        let outcome = loop {
            let error = match self.dialogue.submit(submission.clone(), by.clone()) {
                Ok(outcome) => break outcome,
                Err(error) => error,
            };
            let Some(conflict) = error.conflict() else { return Err(error.into()) };
            let Some(way_out) = self.read_way_out(self.dialogue.conflict(conflict))? else {
                return Ok(());
            };
            submission.resolve.push(way_out);
        };
        let Some(receipt) = self.dialogue.receipt(&outcome) else { return Ok(()) };
        self.say(&receipt.words)?;
        if receipt.has_refuted {
            self.say("Is it true, but only for some? Press f for narrower rules.")?;
        }
        receipt.reopened.iter().try_for_each(|rule| self.list("  Open again: ", rule))
    }

    /// Shows every clash, and reads one way out. There is none if the user withdraws the answer.
    fn read_way_out(&mut self, conflict: ConflictCard) -> Result<Option<Answer>> {
        let count = if conflict.total > 1 {
            format!(" There are {} clashes, and each needs a way out.", conflict.total)
        } else {
            String::new()
        };
        self.say(&format!("Conflict, so nothing was stored.{count}"))?;
        let mut ways = Vec::new();
        for clash in conflict.clashes {
            self.say(&format!("{}, yet these rules give it that:", clash.witness))?;
            clash.chain.iter().try_for_each(|step| self.list("  ", step))?;
            for (text, answer) in clash.ways {
                ways.push(answer);
                self.list(&format!("  [{}] ", ways.len()), &text)?;
            }
        }
        loop {
            let reply = or_cancel!(
                self.prompt("Which way out? Its number, or Enter to withdraw your answer:")?
            );
            if let Some(answer) =
                reply.parse::<usize>().ok().and_then(|key| ways.get(key.wrapping_sub(1)))
            {
                return Ok(Some(answer.clone()));
            }
        }
    }
}
