//! An allocator that can look at each block just before it is freed, or lay blocks out repeatably.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

use ctopt_ctcore::Kernel;

thread_local! {
    /// While this thread is watched, the words so far freed that looked like secrets.
    static LEFT_BEHIND: Cell<Option<usize>> = const { Cell::new(None) };
    /// While this thread allocates in the arena, the offset of the first byte never yet used.
    static NEXT: Cell<Option<usize>> = const { Cell::new(None) };
}

const PAGE: usize = 4096;
/// The bytes that each call of [`with_fixed_layout`] gets, and how many calls there may be.
const REGION: usize = 16 << 20;
const REGIONS: usize = 2 * Kernel::NAMES.len();

#[repr(align(4096))]
struct Arena([u8; REGION * REGIONS]);

static mut ARENA: Arena = Arena([0; REGION * REGIONS]);

fn arena() -> *mut u8 {
    // SAFETY: this takes an address, and reads nothing.
    unsafe { (&raw mut ARENA.0).cast() }
}

struct Inspector;

#[global_allocator]
static ALLOCATOR: Inspector = Inspector;

// SAFETY: a block comes from `System` and goes back to it with the same layout, or is an aligned
// part of the thread's own region of the arena, which is never handed out again. The default
// `realloc` goes through these two methods, so a block left behind by growth is inspected too.
unsafe impl GlobalAlloc for Inspector {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(next) = NEXT.get() {
            // A mask, since a division here would show in the trace.
            let start = (next + layout.align() - 1) & !(layout.align() - 1);
            let end = start + layout.size();
            if layout.align() > PAGE || end / REGION != next / REGION {
                return std::ptr::null_mut();
            }
            NEXT.set(Some(end));
            return arena().wrapping_add(start);
        }
        // SAFETY: the caller's contract is that of `alloc_zeroed`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if block.addr().wrapping_sub(arena().addr()) < REGION * REGIONS {
            return;
        }
        // Byte strings are the caller's to wipe, and are not aligned as limbs are.
        if let Some(count) = LEFT_BEHIND.get()
            && layout.align() >= 8
        {
            // SAFETY: the block is live and aligned, and was zeroed when allocated. What the
            // watched code stores in it is limbs, pointers and lengths, which have no padding.
            let word = |index| unsafe { block.cast::<u64>().add(index).read_volatile() };
            // No pointer or length has its top byte set, and nearly every random limb has.
            let limbs = (0..layout.size() / 8).filter(|&index| word(index) >> 56 != 0);
            LEFT_BEHIND.set(Some(count + limbs.count()));
        }
        // SAFETY: the caller's contract is that of `System::dealloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// How many words that look like limbs `operation` frees, its result included.
pub fn left_behind<T>(operation: impl FnOnce() -> T) -> usize {
    LEFT_BEHIND.set(Some(0));
    drop(black_box(operation()));
    LEFT_BEHIND.take().unwrap()
}

/// Runs `operation` so that the same sequence of allocations always has the same layout.
///
/// A vectorised loop first compares its operands' addresses, to see whether they overlap. So the
/// instructions run depend on the heap's history, which is no secret but would hide one.
#[allow(dead_code, reason = "single-stepping is for one platform")]
pub fn with_fixed_layout<T>(operation: impl FnOnce() -> T) -> T {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let region = TAKEN.fetch_add(1, Ordering::Relaxed);
    assert!(region < REGIONS, "raise REGIONS");
    NEXT.set(Some(region * REGION));
    let result = operation();
    NEXT.set(None);
    result
}
