//! Groups with their figures, held by column so that rows are built only for the few that are shown.

use super::figure::{self, Figure, Figures};
use super::source::Key;

#[derive(Default)]
pub(super) struct Frame {
    /// In order.
    pub keys: Vec<Key>,
    pub columns: Vec<Figures>,
    pub has_sale: Vec<bool>,
    /// Whether each group is within the query's bounds.
    pub passes: Vec<bool>,
}

/// What a group counts as in a frame that lacks it.
#[derive(Clone)]
pub(super) struct Absent {
    pub figures: Figures,
    pub passes: bool,
}

impl Frame {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn find(&self, key: &Key) -> Option<usize> {
        self.keys.binary_search(key).ok()
    }

    /// The positions of the groups that are within the bounds.
    pub fn passing(&self) -> Vec<usize> {
        (0..self.len()).filter(|&group| self.passes[group]).collect()
    }

    /// Keeps the groups that pass the test, and says whether any was dropped.
    pub fn retain(&mut self, test: impl Fn(&Self, usize) -> bool) -> bool {
        fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            items.retain(|_| kept.next() == Some(&true));
        }
        let kept: Vec<_> = (0..self.len()).map(|group| test(self, group)).collect();
        let drops = kept.contains(&false);
        if drops {
            retain(&mut self.keys, &kept);
            retain(&mut self.has_sale, &kept);
            retain(&mut self.passes, &kept);
            self.columns.iter_mut().for_each(|column| retain(column, &kept));
        }
        drops
    }

    /// The frame with exactly these groups, which are in order.
    pub fn with_keys(&self, keys: Vec<Key>, absent: &Absent) -> Self {
        let places = places(&self.keys, &keys);
        let column = |(own, &absent): (&Figures, _)| pick(own, &places, absent);
        Self {
            keys,
            columns: self.columns.iter().zip(&absent.figures).map(column).collect(),
            has_sale: pick(&self.has_sale, &places, false),
            passes: pick(&self.passes, &places, absent.passes),
        }
    }

    /// Gives two frames the same groups. A group passes if it does so in both.
    pub fn align([first, second]: [Self; 2], absent: [Absent; 2]) -> [Self; 2] {
        let keys = union(&first.keys, &second.keys);
        let mut first = first.with_keys(keys.clone(), &absent[0]);
        let mut second = second.with_keys(keys, &absent[1]);
        first.passes.iter_mut().zip(&second.passes).for_each(|(own, other)| *own &= other);
        second.passes.clone_from(&first.passes);
        [first, second]
    }

    /// Sets two aligned frames side by side: each figure becomes before, after, change and rate.
    pub fn changes([before, after]: [Self; 2]) -> Self {
        let columns = before.columns.into_iter().zip(after.columns).flat_map(|(before, after)| {
            let [amounts, rates] = figure::changes(&before, &after);
            [before, after, amounts, rates]
        });
        Self {
            keys: before.keys,
            columns: columns.collect(),
            has_sale: before
                .has_sale
                .iter()
                .zip(after.has_sale)
                .map(|(&before, after)| before || after)
                .collect(),
            passes: before.passes,
        }
    }

    /// One figure of a group, or `absent` if there is no such group.
    pub fn figure(&self, key: &Key, column: usize, absent: Option<Figure>) -> Option<Figure> {
        self.find(key).map_or(absent, |group| self.columns[column][group])
    }
}

/// For each wanted key, its position among the own ones. Both are in order.
pub(super) fn places(own: &[Key], wanted: &[Key]) -> Vec<Option<usize>> {
    let mut next = 0;
    let place = |key: &Key| {
        while own.get(next).is_some_and(|own| own < key) {
            next += 1;
        }
        (own.get(next) == Some(key)).then_some(next)
    };
    wanted.iter().map(place).collect()
}

pub(super) fn pick<T: Copy>(values: &[T], places: &[Option<usize>], absent: T) -> Vec<T> {
    places.iter().map(|place| place.map_or(absent, |place| values[place])).collect()
}

pub(super) fn union(a: &[Key], b: &[Key]) -> Vec<Key> {
    let mut keys = [a, b].concat();
    keys.sort();
    keys.dedup();
    keys
}

/// The codes at these positions.
pub(super) fn project(key: &Key, positions: &[usize]) -> Key {
    std::array::from_fn(|index| positions.get(index).map_or(0, |&position| key[position]))
}

/// The first `width` codes.
pub(super) fn prefix(mut key: Key, width: usize) -> Key {
    key[width..].fill(0);
    key
}
