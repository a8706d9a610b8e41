//! Items as rows of property numbers: made up, read from an item list, or shuffled.

use fastrand::Rng;

pub struct Rows(pub Vec<Vec<u32>>);

impl Rows {
    /// Items that differ only in how well they are described. Their properties have the numbers
    /// from `first` on, and each is rarer than the one before.
    pub fn by_fame(rng: &mut Rng, items: usize, first: u32, properties: u32) -> Self {
        let row = |_| {
            let fame = 12.0 * rng.f64().powi(2);
            let has = |&rank: &u32| rng.f64() < fame / (fame + f64::from(rank) + 2.0);
            (0..properties).filter(has).map(|rank| first + rank).collect()
        };
        Self((0..items).map(row).collect())
    }

    /// The plain properties of an item list.
    pub fn parse(list: &str) -> Self {
        let row = |line: &str| {
            let ids = line.split('\t').nth(2).unwrap().split(' ');
            ids.filter_map(|id| id.strip_prefix('P')?.parse().ok()).collect()
        };
        Self(list.lines().skip(1).map(row).collect())
    }

    /// Swaps properties between items. Each item keeps their number, and each property its frequency.
    pub fn shuffle(&mut self, rng: &mut Rng) {
        let cells = self.0.iter().enumerate();
        let cells = Vec::from_iter(cells.flat_map(|(g, row)| (0..row.len()).map(move |i| (g, i))));
        for _ in 0..40 * cells.len() {
            let [(g, i), (h, j)] = [(); 2].map(|()| cells[rng.usize(..cells.len())]);
            let (first, second) = (self.0[g][i], self.0[h][j]);
            if !self.0[g].contains(&second) && !self.0[h].contains(&first) {
                (self.0[g][i], self.0[h][j]) = (second, first);
            }
        }
    }

    /// Row n is the item Qn+1.
    pub fn item_list(&self) -> String {
        let line = |(row, number): (&Vec<u32>, usize)| {
            let ids = Vec::from_iter(row.iter().map(|property| format!("P{property}")));
            format!("Q{number}\tItem number {number}\t{}\n", ids.join(" "))
        };
        let header = "item\tlabel\tattributes\n".to_owned();
        [header].into_iter().chain(self.0.iter().zip(1..).map(line)).collect()
    }
}
