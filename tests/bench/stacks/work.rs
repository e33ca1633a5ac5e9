//! Iterator chains, closures, generic collections and a thread.
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

#[inline(never)]
fn count(seed: u64) -> usize {
    let mut counts = HashMap::new();
    for key in (0..5000).map(|i| format!("key {}", i * seed % 997)) {
        *counts.entry(key).or_insert(0) += 1;
    }
    counts.len()
}

#[inline(never)]
fn sort(seed: u64) -> usize {
    let mut values: Vec<u64> = (0..20000u64).map(|i| (i + seed).pow(3) % 10007).collect();
    values.sort_by_key(|value| value ^ seed);
    let tree: BTreeMap<_, _> = values.iter().zip(0..).filter(|(v, _)| *v % 3 == 0).collect();
    tree.len()
}

fn rounds() {
    for seed in 1..300 {
        black_box(count(seed) + sort(seed));
    }
}

fn main() {
    rounds();
    std::thread::spawn(rounds).join().unwrap();
}
