//! An allocator under which an operation executes the same instructions every time.
//!
//! The path through `malloc` depends on all that was allocated before, and the path through
//! `memcpy` on its operands' addresses. So each operation gets two page-aligned slots of its own,
//! one for its operands and one for the temporaries of a run, and fills each from the start.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Holds the largest run: three exponentiations modulo 16384 bits, with their tables.
const SLOT_BYTES: usize = 2 << 20;
const SLOTS: usize = 64;
const PAGE: usize = 4096;
/// Blocks start on a cache line, so that no kernel gains or loses by where its operands fell.
const LINE: usize = 64;

/// Pages that are never touched cost nothing.
#[repr(align(4096))]
struct Memory(UnsafeCell<MaybeUninit<[u8; SLOTS * SLOT_BYTES]>>);

// SAFETY: the memory is reached only through the blocks handed out, which never overlap.
unsafe impl Sync for Memory {}

static MEMORY: Memory = Memory(UnsafeCell::new(MaybeUninit::uninit()));

/// For each slot, its live blocks, plus one while a [`Slot`] owns it.
static HOLDS: [AtomicUsize; SLOTS] = [const { AtomicUsize::new(0) }; SLOTS];

thread_local! {
    /// The offsets in `MEMORY` from which this thread may allocate: none outside [`Slot::enter`].
    static FREE: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// A global allocator that makes a constant-time [`Operation`](crate::Operation)'s instruction
/// count the same for every case. Install it in a program that counts instructions.
///
/// It serves only this crate's operations, up to 32 at once, or 21 proofs. Everything else goes
/// to [`System`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SteadyAllocator;

#[inline]
fn take(layout: Layout) -> Option<*mut u8> {
    let (next, end) = FREE.get();
    if next == end || layout.align() > PAGE {
        return None;
    }
    let start = next.next_multiple_of(layout.align().max(LINE));
    if layout.size() > end - start {
        return None;
    }
    FREE.set((start + layout.size(), end));
    HOLDS[start / SLOT_BYTES].fetch_add(1, Ordering::Relaxed);
    Some(MEMORY.0.get().cast::<u8>().wrapping_add(start))
}

/// The count of the slot that holds `block`, if one does.
#[inline]
fn holds(block: *mut u8) -> Option<&'static AtomicUsize> {
    HOLDS.get(block.addr().wrapping_sub(MEMORY.0.get().addr()) / SLOT_BYTES)
}

// SAFETY: a block is either `System`'s, and goes back to it, or lies aligned within a slot, whose
// end is a multiple of every alignment served. Only the slot's owner allocates from it, upwards,
// and it starts over only when the count shows that every block has been freed.
unsafe impl GlobalAlloc for SteadyAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        take(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a block from `take` has the layout's size; `System` asks the same promise.
        unsafe {
            take(layout)
                .inspect(|block| block.write_bytes(0, layout.size()))
                .unwrap_or_else(|| System.alloc_zeroed(layout))
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match holds(block) {
            Some(count) => _ = count.fetch_sub(1, Ordering::Release),
            // SAFETY: a block outside the slots came from `System`.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: a block outside the slots came from `System`. Otherwise the caller promises
        // that the new size is valid for the alignment, and the two blocks are distinct.
        unsafe {
            if holds(block).is_none() {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

/// The sole right to allocate from one slot; or, where all were taken, from none.
pub(crate) struct Slot(Option<usize>);

impl Slot {
    pub(crate) fn claim() -> Self {
        let claim = |count: &AtomicUsize| {
            let swapped = count.compare_exchange(0, 1, Ordering::Acquire, Ordering::Relaxed);
            swapped.is_ok()
        };
        Self(HOLDS.iter().position(claim))
    }

    /// Serves the allocations of `work` from the slot's start, if no earlier block is still live.
    #[inline]
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let empty = self
            .0
            .filter(|&slot| HOLDS[slot].load(Ordering::Acquire) == 1);
        let free = empty.map_or((0, 0), |slot| (slot * SLOT_BYTES, (slot + 1) * SLOT_BYTES));
        with_free(free, work)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(slot) = self.0 {
            HOLDS[slot].fetch_sub(1, Ordering::Release);
        }
    }
}

/// Serves the allocations of `work` from the system: for what outlives one operation, or has a
/// size that varies from case to case.
pub(crate) fn outside<T>(work: impl FnOnce() -> T) -> T {
    with_free((0, 0), work)
}

#[inline]
fn with_free<T>(free: (usize, usize), work: impl FnOnce() -> T) -> T {
    /// Restores the range on a panic too: the slot may have a new owner afterwards.
    struct Restore((usize, usize));
    impl Drop for Restore {
        fn drop(&mut self) {
            FREE.set(self.0);
        }
    }
    let _restore = Restore(FREE.replace(free));
    work()
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[global_allocator]
    static ALLOCATOR: SteadyAllocator = SteadyAllocator;

    fn in_a_slot(bytes: &[u8]) -> bool {
        holds(black_box(bytes).as_ptr().cast_mut()).is_some()
    }

    #[test]
    fn a_slot_starts_over_only_when_it_is_empty() {
        let mut slot = Slot::claim();
        let first = slot.enter(|| vec![1u8; 100]);
        let address = first.as_ptr();
        let second = slot.enter(|| vec![2u8; 100]);
        assert!(in_a_slot(&first) && !in_a_slot(&second));
        assert_eq!(first, [1; 100]);
        drop(first);
        let third = slot.enter(|| vec![0u8; 100]);
        assert_eq!((third.as_ptr(), &third[..]), (address, &[0; 100][..]));
    }

    #[test]
    fn a_block_outlives_its_slot() {
        let kept = Slot::claim().enter(|| vec![1u8; 100]);
        let other = Slot::claim().enter(|| vec![2u8; 100]);
        assert!(in_a_slot(&kept) && in_a_slot(&other));
        assert_eq!(kept, [1; 100]);
    }

    #[test]
    fn what_does_not_fit_moves_to_the_system() {
        Slot::claim().enter(|| {
            assert!(!in_a_slot(&outside(|| vec![1u8; 100])));
            let mut growing = vec![3u8; 100];
            growing.resize(1000, 3);
            assert!(in_a_slot(&growing));
            growing.resize(SLOT_BYTES, 3);
            assert!(!in_a_slot(&growing) && growing.iter().all(|&byte| byte == 3));
        });
    }

    #[test]
    fn a_panic_leaves_the_slot() {
        let failing = || Slot::claim().enter(|| std::panic::resume_unwind(Box::new(())));
        assert!(std::panic::catch_unwind(failing).is_err());
        assert!(!in_a_slot(&black_box(vec![1u8; 100])));
    }
}
