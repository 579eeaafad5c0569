//! No secret is left in freed memory. The allocator looks at each block just before it goes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use ctopt_ctcore::{Kernel, Nat};

use crate::catalogue;
use crate::inputs::Secrets;

thread_local! {
    /// While this thread is watched, the words so far freed that looked like secrets.
    static LEFT_BEHIND: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Inspector;

#[global_allocator]
static ALLOCATOR: Inspector = Inspector;

// SAFETY: blocks come from `System` and go back to it, with the same layout. The default `realloc`
// goes through these two methods, so a block left behind by growth is inspected too.
unsafe impl GlobalAlloc for Inspector {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is that of `alloc_zeroed`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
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

fn left_behind<T>(operation: impl FnOnce() -> T) -> usize {
    LEFT_BEHIND.set(Some(0));
    drop(black_box(operation()));
    LEFT_BEHIND.take().unwrap()
}

#[test]
fn no_operation_frees_a_secret_unwiped() {
    let observer = &mut |name: &str, operation: &mut dyn FnMut() -> u64| {
        assert_eq!(left_behind(operation), 0, "{name}");
    };
    let secrets = &mut Secrets::seeded(1);
    for kernel in Kernel::available() {
        for bits in [64, 521, 2048, 2078, 4096] {
            catalogue::all(observer, secrets, kernel, bits);
        }
        catalogue::square_roots(observer, secrets, kernel);
        catalogue::blinding(observer, secrets, kernel, 2048);
        catalogue::power(observer, secrets, kernel, [1024; 2]);
    }
}

#[test]
fn a_vector_handed_over_is_wiped_in_full() {
    let secret = || vec![u64::MAX; 8];
    assert_eq!(left_behind(secret), 8, "the control");
    for bits in [0, 64, 512, 1024] {
        assert_eq!(left_behind(|| Nat::from_limbs(secret(), bits)), 0);
    }
    let mut with_spare_capacity = secret();
    with_spare_capacity.truncate(2);
    assert_eq!(left_behind(|| Nat::from_limbs(with_spare_capacity, 128)), 0);
}
