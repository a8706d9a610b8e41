//! Working through the worklist, one entry at a time.

use std::collections::BTreeMap;

use anyhow::Result;

use super::input::Key;
use super::screen::{Terminal, print};
use crate::analysis::{Grouping, Progress};
use crate::app::{Details, Error, Filter, GapCard, GapName, PAGE_SIZE, Page};
use crate::explore::Answer;
use crate::model::AnswerNumber;
use crate::report::Format;
use crate::report::words::{number, percent};

const HELP: &str = "\
d    done: you have made the edit     n    not applicable to this item
  w    its premise is wrong             l    later
  a    approve the guess                v    give a value
  j    next entry                       k    the one before
  u    undo the last answer             r    refresh: check the edits
  /    only items with this text        p    only this property
  #    only this answer's rule          s    to do, later, to check, done
  g    group by item, or by property    q    back to the questions";

struct Walk {
    filter: Filter,
    place: usize,
    /// The places of the entries that were answered, so that an undo can return to each.
    trail: Vec<usize>,
    details: BTreeMap<GapName, Details>,
}

fn heading(state: Option<Progress>) -> &'static str {
    match state {
        Some(Progress::Later) => "for later",
        Some(Progress::Check) => "to check",
        Some(Progress::Done) => "done",
        _ => "to do",
    }
}

impl Terminal<'_> {
    pub(super) fn walk(&mut self) -> Result<()> {
        let filter = Filter {
            state: Some(Progress::Open),
            by: Some(Grouping::Property),
            ..Filter::default()
        };
        let mut walk = Walk { filter, place: 0, trail: Vec::new(), details: BTreeMap::new() };
        self.dialogue.errand(true).into_iter().for_each(|errand| self.dialogue.take(errand.run()));
        loop {
            self.dialogue.exploration_mut().catch_up()?;
            let page = self.dialogue.page(&walk.filter, walk.place / PAGE_SIZE * PAGE_SIZE)?;
            walk.place = walk.place.min(page.total.saturating_sub(1));
            let card = page.entries.get(walk.place - page.offset);
            self.show_entry(&mut walk, &page, card)?;
            // A key that changes nothing leaves the entry on the screen.
            loop {
                let key = match self.input.key(|| Ok(false))? {
                    Key::Pressed(key) if key != 'q' => key,
                    _ => return self.present(),
                };
                if !self.is_hasty(key, "dnwla")? {
                    let has_moved = self.step(&mut walk, key, card);
                    self.pressed = Some((key, std::time::Instant::now()));
                    if self.recover(has_moved)? == Some(true) {
                        break;
                    }
                }
            }
        }
    }

    fn show_entry(&self, walk: &mut Walk, page: &Page, card: Option<&GapCard>) -> Result<()> {
        let (state, total) = (heading(walk.filter.state), number(page.total as u64));
        let tally =
            if page.handled > 0 { format!(" So far: {}.", page.tally) } else { String::new() };
        print("")?;
        if walk.details.is_empty() {
            page.notes.iter().try_for_each(|note| self.say(note))?;
        }
        for entry in page
            .wrong
            .iter()
            .filter(|_| walk.filter.state == Some(Progress::Check) && walk.place == 0)
        {
            self.list(
                "Marked wrong: ",
                &format!("{} {}", entry.words, entry.url.as_deref().unwrap_or_default()),
            )?;
        }
        let Some(card) = card else {
            self.say(&format!("── No entry {state}.{tally}"))?;
            return self.say("[s] other states  [u]ndo  [r]efresh  [q]uestions  [?]");
        };
        if !walk.details.contains_key(&card.name) {
            let names = Vec::from_iter(page.entries.iter().map(|own| own.name.clone()));
            let (details, note) =
                self.dialogue.app().details(self.dialogue.exploration().journal(), &names)?;
            walk.details.extend(names.into_iter().zip(details));
            note.iter().try_for_each(|note| self.say(note))?;
        }
        let Details { description, sources, guess } = &walk.details[&card.name];
        let (item, value) = (&card.item, card.item.value_label.as_ref());
        self.say(&format!(
            "── Entry {} of {total} {state}.{tally}",
            number(walk.place as u64 + 1)
        ))?;
        self.say(
            &(item.label.clone()
                + &description.as_ref().map(|own| format!(": {own}")).unwrap_or_default()),
        )?;
        card.open.iter().try_for_each(|url| self.list("  ", url))?;
        self.list(
            "  lacks    ",
            &(card.lacks.clone() + &value.map(|own| format!(": {own}")).unwrap_or_default()),
        )?;
        if let Some(guess) = guess.as_ref().filter(|_| value.is_none()) {
            self.list("  [a]      ", &format!("{guess}: {}", guess.because))?;
        }
        for (property, value) in sources {
            self.list(
                "  has      ",
                &format!(
                    "{property}: {} {}",
                    value.label,
                    value.url.as_deref().unwrap_or_default()
                ),
            )?;
        }
        self.list(
            "  because  ",
            &format!("{} ({} hold)", card.because.join("; then "), percent(Some(card.confidence))),
        )?;
        card.held.iter().try_for_each(|obstacle| self.list("  check    ", obstacle))?;
        let keys = [
            "[d]one  [n]ot applicable  ",
            if card.given.is_empty() { "" } else { "[w]rong premise  " },
            "[l]ater  ",
            if card.wanted.is_some() { "[v]alue  " } else { "" },
            "[u]ndo  [j] next  [k] back  [q]uestions  [?]",
        ];
        self.say(&keys.concat())
    }

    /// Does what a key says. Returns whether there is something new to show.
    fn step(&mut self, walk: &mut Walk, key: char, card: Option<&GapCard>) -> Result<bool> {
        let (filter, view) = (&mut walk.filter, self.dialogue.exploration().view().clone());
        match key {
            '?' => return print(&format!("  {HELP}")).map(|()| false),
            'j' => walk.place += 1,
            'k' => walk.place = walk.place.saturating_sub(1),
            'u' => {
                self.store(Answer::Undo { number: None })?;
                walk.place = walk.trail.pop().unwrap_or(walk.place);
            }
            'r' => {
                let mut report =
                    self.dialogue.app().clone().refresh(self.dialogue.exploration_mut())?;
                report.advise(crate::flags::remedy);
                report.write(&mut std::io::stdout(), Format::Text, Some(self.width))?;
                walk.details.clear();
            }
            '/' => {
                filter.text = self.prompt("Which text? Enter for all items:")?.unwrap_or_default()
            }
            'p' => {
                let name = self.prompt("Which property? Enter for all:")?;
                filter.property =
                    name.map(|own| view.find_attribute(&own)).transpose().map_err(Error::from)?;
            }
            '#' => {
                filter.rule = self
                    .prompt("Which answer's rule? Its number, or Enter for all:")?
                    .and_then(|own| own.parse().ok())
                    .map(AnswerNumber)
            }
            's' => {
                filter.state = Progress::ALL
                    .into_iter()
                    .find(|&own| Some(own) > filter.state)
                    .or(Some(Progress::Open))
            }
            'g' => {
                filter.by = Some(if filter.by == Some(Grouping::Item) {
                    Grouping::Property
                } else {
                    Grouping::Item
                })
            }
            _ => {
                let answer =
                    card.map(|card| self.mark(key, card, &walk.details[&card.name])).transpose()?;
                let Some(answer) = answer.flatten() else { return Ok(false) };
                // An approved entry stays on the list until its edit is made.
                let stays = matches!(answer, Answer::Value { .. });
                self.store(answer)?;
                walk.trail.push(walk.place);
                walk.place += usize::from(stays);
            }
        }
        if "/p#sg".contains(key) {
            (walk.place, walk.trail) = (0, Vec::new());
        }
        Ok(true)
    }

    fn mark(&mut self, key: char, card: &GapCard, details: &Details) -> Result<Option<Answer>> {
        let (given, approve) = (&card.name.given, |value: &str| {
            Answer::value(&card.item.id, &card.name.attribute, value)
        });
        Ok(match (key, details.guess.as_ref().filter(|_| card.item.value.is_none())) {
            ('d', _) => Some(card.done()),
            ('l', _) => Some(card.later()),
            ('n', _) => Some(card.exception()),
            ('w', _) if !given.is_empty() => {
                self.pick("Which statement is wrong?", given, given)?.map(|has| card.wrong(has))
            }
            ('a', Some(guess)) => Some(approve(&guess.value)),
            ('v', _) if let Some(wanted) = card.wanted => {
                self.prompt(&format!("Which value? Give {wanted}:"))?.map(|own| approve(&own))
            }
            ('v', _) => self
                .say("This value cannot be typed here. Add it on the item's page, then press d.")
                .map(|()| None)?,
            _ => self.unknown_key()?,
        })
    }
}
