//! Counts the VM's memory, so that a crowd of large requests is turned away before it runs out.

#![expect(unsafe_code, reason = "an allocator deals in raw pointers")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::crash;

/// Envoy gives a VM 1 GiB. The rest is for answers, and for the gaps between allocations.
const BUDGET: usize = 768 << 20;
/// A body of nothing but tiny JSON values takes about this many times its size.
const GROWTH: usize = 32;
/// No request is said to need more, so that even the largest is tried on an idle VM.
const LARGEST_SHARE: usize = 512 << 20;

#[global_allocator]
static MEMORY: Counted = Counted(AtomicUsize::new(0));

struct Counted(AtomicUsize);

pub fn has_room_for(body_size: usize) -> bool {
    MEMORY.0.load(Relaxed) + body_size.saturating_mul(GROWTH).min(LARGEST_SHARE) <= BUDGET
}

impl Counted {
    fn count(&self, memory: *mut u8, size: usize) -> *mut u8 {
        if memory.is_null() {
            crash::refuse_all("safety-stack ran out of memory");
        }
        self.0.fetch_add(size, Relaxed);
        memory
    }
}

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.count(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.0.fetch_sub(layout.size(), Relaxed);
        self.count(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(memory, layout) }
    }
}
