// Spends its time in a function of a module, and in a call inlined into it.
mod work {
    #[inline(always)]
    fn step(value: u64) -> u64 {
        std::hint::black_box(value.wrapping_mul(3) ^ 1)
    }

    #[inline(never)]
    pub fn spin(count: u64) -> u64 {
        let mut value = 0;
        for _ in 0..count {
            value = step(value);
        }
        value
    }
}

fn main() {
    std::hint::black_box(work::spin(std::hint::black_box(20_000_000)));
}
