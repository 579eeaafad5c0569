//! The process's allocator, which ends a run that is out of memory with an error and not an abort.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use ctopt_workloads::SteadyAllocator;

use crate::exit::Status;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// It allocates from [`SteadyAllocator`]. With the system's allocator alone, a constant-time
/// operation's instruction count would vary with the state of the heap.
struct Allocator;

// SAFETY: each call goes to `SteadyAllocator` as it is, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        or_exit(unsafe { SteadyAllocator.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        or_exit(unsafe { SteadyAllocator.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        or_exit(unsafe { SteadyAllocator.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { SteadyAllocator.dealloc(block, layout) }
    }
}

#[inline]
fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    block
}

/// Standard error has no buffer and no exit handler runs, so nothing here allocates.
#[cold]
fn out_of_memory() -> ! {
    let message = "error: this job needs more memory than the process may have; allow it more, or \
                   give smaller files or fewer samples\n";
    // There is nowhere left to report a failure to.
    let _ = std::io::stderr().write_all(message.as_bytes());
    signal_hook::low_level::exit(Status::BadInput as i32)
}
