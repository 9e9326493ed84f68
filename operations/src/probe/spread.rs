//! Keeps some items of a stream of unknown length, evenly spread over all of it.

/// It holds items of at most twice the `max` weight, whatever the length of the stream.
pub struct Spread<T> {
    max: usize,
    /// Of so many items in a row, one is kept.
    step: usize,
    offered: usize,
    kept: Vec<WeightedItem<T>>,
    kept_weight: usize,
}

struct WeightedItem<T> {
    item: T,
    weight: usize,
}

impl<T> Spread<T> {
    /// The items that are left in the end weigh at most `max` together.
    pub fn new(max: usize) -> Self {
        Self {
            max,
            step: 1,
            offered: 0,
            kept: Vec::new(),
            kept_weight: 0,
        }
    }

    /// `make` is called only if the item is kept for now.
    pub fn offer(&mut self, weight: usize, make: impl FnOnce() -> T) {
        if self.offered.is_multiple_of(self.step) {
            let item = make();
            self.kept.push(WeightedItem { item, weight });
            self.kept_weight += weight;
        }
        self.offered += 1;
        if self.kept_weight > self.max.saturating_mul(2) {
            self.step *= 2;
            self.kept = std::mem::take(&mut self.kept)
                .into_iter()
                .step_by(2)
                .collect();
            self.kept_weight = self.kept.iter().map(|kept| kept.weight).sum();
        }
    }

    pub fn finish(self) -> Vec<T> {
        let mut wanted = self.kept.len();
        if self.kept_weight > self.max {
            wanted = (wanted * self.max / self.kept_weight).max(1);
        }
        let mut room = self.max;
        let mut items = Vec::new();
        for WeightedItem { item, weight } in evenly(self.kept, wanted) {
            if weight <= room {
                room -= weight;
                items.push(item);
            }
        }
        items
    }
}

/// At most `max` of the `items`, at equal distances from the first to the last.
pub fn evenly<T>(items: impl IntoIterator<Item = T>, max: usize) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    if items.len() <= max {
        return items;
    }
    let last = items.len() - 1;
    let mut chosen = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        if chosen.len() < max && index * (max - 1).max(1) >= chosen.len() * last {
            chosen.push(item);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_of(count: usize, weight: usize, max: usize) -> Vec<usize> {
        let mut spread = Spread::new(max);
        for number in 0..count {
            spread.offer(weight, || number);
        }
        spread.finish()
    }

    #[test]
    fn a_short_stream_is_kept_whole() {
        assert_eq!(kept_of(4, 1, 4), [0, 1, 2, 3]);
        assert_eq!(kept_of(3, 5, usize::MAX), [0, 1, 2]);
    }

    #[test]
    fn a_long_stream_fills_the_room_from_its_start_to_its_end() {
        for count in 11..400 {
            let kept = kept_of(count, 1, 10);
            assert_eq!((kept.len(), kept[0]), (10, 0), "{count}");
            assert!(kept[9] * 10 >= (count - 1) * 8, "{count}: {kept:?}");
        }
        assert_eq!(kept_of(1_000, 20, 100).len(), 5);
    }

    #[test]
    fn an_even_choice_has_both_ends() {
        assert_eq!(evenly(0..9, 3), [0, 4, 8]);
        assert_eq!(evenly(0..9, 1), [0]);
    }
}
