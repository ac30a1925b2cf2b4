//! The order of a list's items, as their positions in it.

use std::cmp::Ordering;
use std::slice;

/// The most positions that one insertion moves.
const LONGEST_RUN: usize = 512;

/// The positions are held in runs, and no run is empty.
#[derive(Default)]
pub struct Order {
    runs: Vec<Vec<usize>>,
}

/// Where in an [`Order`] a position stands, or would stand.
#[derive(Clone, Copy, Default)]
pub struct Rank {
    run: usize,
    offset: usize,
}

impl Order {
    pub const fn new() -> Self {
        Self { runs: Vec::new() }
    }

    /// That of a list which is sorted itself.
    pub fn ascending(length: usize) -> Self {
        let starts = (0..length).step_by(LONGEST_RUN);
        let runs = starts.map(|start| (start..length.min(start + LONGEST_RUN)).collect());
        Self { runs: runs.collect() }
    }

    /// Like a slice's `binary_search_by`. `compare` is given positions.
    #[inline(never)]
    pub fn search(&self, compare: &dyn Fn(usize) -> Ordering) -> Result<Rank, Rank> {
        let Some(later_runs) = self.runs.get(1..) else { return Err(Rank::default()) };
        let run = later_runs.partition_point(|run| compare(run[0]).is_le());
        let positions = &self.runs[run];
        let mut left = 0..positions.len();
        while !left.is_empty() {
            let offset = left.start.midpoint(left.end);
            match compare(positions[offset]) {
                Ordering::Less => left.start = offset + 1,
                Ordering::Equal => return Ok(Rank { run, offset }),
                Ordering::Greater => left.end = offset,
            }
        }
        Err(Rank { run, offset: left.start })
    }

    /// [`Self::search`], for items that often come in their order.
    #[inline(never)]
    pub fn search_from_end(&self, compare: &dyn Fn(usize) -> Ordering) -> Result<Rank, Rank> {
        let Some(last) = self.last() else { return Err(Rank::default()) };
        let run = self.runs.len() - 1;
        let length = self.runs[run].len();
        match compare(last) {
            Ordering::Less => Err(Rank { run, offset: length }),
            Ordering::Equal => Ok(Rank { run, offset: length - 1 }),
            Ordering::Greater => self.search(compare),
        }
    }

    pub fn position(&self, rank: Rank) -> usize {
        self.runs[rank.run][rank.offset]
    }

    pub fn set_position(&mut self, rank: Rank, position: usize) {
        self.runs[rank.run][rank.offset] = position;
    }

    #[inline(never)]
    pub fn insert(&mut self, rank: Rank, position: usize) {
        if self.runs.is_empty() {
            self.runs = vec![vec![position]];
            return;
        }
        let run = &mut self.runs[rank.run];
        run.insert(rank.offset, position);
        if run.len() > LONGEST_RUN {
            let second_half = run.split_off(LONGEST_RUN / 2);
            self.runs.insert(rank.run + 1, second_half);
        }
    }

    #[inline(never)]
    pub fn remove(&mut self, rank: Rank) -> usize {
        let position = self.runs[rank.run].remove(rank.offset);
        if self.runs[rank.run].is_empty() {
            self.runs.remove(rank.run);
        }
        position
    }

    pub fn last(&self) -> Option<usize> {
        self.runs.last()?.last().copied()
    }

    /// The positions from `start` on.
    #[inline(never)]
    pub fn positions(&self, start: Rank) -> Positions<'_> {
        let mut runs = self.runs[start.run..].iter();
        let run = runs.next().map_or(&[][..], |run| &run[start.offset..]);
        Positions { run: run.iter(), runs }
    }

    /// Has the list itself put in order.
    #[inline(never)]
    pub fn apply(&mut self, swap: &mut dyn FnMut(usize, usize)) {
        let positions = self.runs.concat();
        *self = Self::ascending(positions.len());
        permute(positions, swap);
    }
}

impl Clone for Order {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone() }
    }
}

#[derive(Clone, Default)]
pub struct Positions<'a> {
    run: slice::Iter<'a, usize>,
    runs: slice::Iter<'a, Vec<usize>>,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(never)]
    fn next(&mut self) -> Option<usize> {
        if self.run.len() == 0 {
            self.run = self.runs.next()?.iter();
        }
        self.run.next().copied()
    }
}

/// The positions of a list's items in their order. Equal items keep theirs.
#[inline(never)]
pub fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|left, right| compare(*left, *right));
    positions
}

/// Brings the item at `sources[n]` to position `n`, for each `n`.
#[inline(never)]
pub fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        // The item from `start` is carried along its cycle. A place that is filled names itself.
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}
