//! The first allocations of a call come from a fixed block. The standard allocator starts by
//! growing the memory, which costs two system calls in every fresh instance; most calls never
//! reach it. Freed blocks are used again, since the host resets each page that a call writes to.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ptr;

const SIZE: usize = 384 << 10;
/// The size of the smallest block, and the alignment of all. Each size is a power of two.
const GRAIN: usize = 16;

#[repr(C, align(16))]
struct Arena {
    bytes: UnsafeCell<[u8; SIZE]>,
    used: Cell<usize>,
    /// For each size, the block that was freed last. It holds the address of the one before.
    free: [Cell<*mut u8>; usize::BITS as usize],
}

// SAFETY: a guard has one thread.
unsafe impl Sync for Arena {}

#[cfg_attr(target_family = "wasm", global_allocator)]
static ARENA: Arena = Arena {
    bytes: UnsafeCell::new([0; SIZE]),
    used: Cell::new(0),
    free: [const { Cell::new(ptr::null_mut()) }; _],
};

/// The power of two that is the size of a block for this many bytes.
#[inline(always)]
fn power(size: usize) -> usize {
    ((size.max(GRAIN) - 1).ilog2() + 1) as usize % usize::BITS as usize
}

impl Arena {
    fn start(&self) -> *mut u8 {
        self.bytes.get().cast()
    }

    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.start().addr()) < SIZE
    }
}

// SAFETY: blocks are aligned and lie below `used`, and each is either given out or on one list.
unsafe impl GlobalAlloc for Arena {
    // A copy at each of a guard's many allocations would make it much larger.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let power = power(layout.size());
        let (freed, used) = (self.free[power].get(), self.used.get());
        if layout.align() <= GRAIN && !freed.is_null() {
            // SAFETY: `dealloc` wrote an address there.
            self.free[power].set(unsafe { freed.cast::<*mut u8>().read() });
            freed
        } else if layout.align() <= GRAIN && 1 << power <= SIZE - used {
            self.used.set(used + (1 << power));
            self.start().wrapping_add(used)
        } else {
            // SAFETY: the caller's promises are passed on.
            unsafe { outside(layout) }
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: a block of the arena has room for an address, and any other came from `System`.
        unsafe {
            if self.holds(block) {
                block.cast::<*mut u8>().write(self.free[power(layout.size())].replace(block));
            } else {
                release(block, layout);
            }
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above, and the caller promises that `size` makes a valid layout.
        unsafe {
            if !self.holds(block) {
                return System.realloc(block, layout, size);
            }
            if power(size) == power(layout.size()) {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn outside(layout: Layout) -> *mut u8 {
    // SAFETY: the caller's promises are passed on.
    unsafe { System.alloc(layout) }
}

#[cold]
#[inline(never)]
unsafe fn release(block: *mut u8, layout: Layout) {
    // SAFETY: the caller's promises are passed on.
    unsafe { System.dealloc(block, layout) }
}

#[test]
fn blocks_keep_their_bytes_and_freed_ones_are_used_again() {
    let mut seed = 3_u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % limit
    };
    // SAFETY: no other test uses the arena, and each block is used within its layout.
    unsafe {
        let small = Layout::new::<[u8; 100]>();
        let first = ARENA.alloc(small);
        ARENA.dealloc(first, small);
        assert!(ARENA.holds(first) && ARENA.alloc(small) == first);

        let (mut live, mut has_overflowed) = (Vec::<(*mut u8, Layout, u8)>::new(), false);
        for round in 0..5000 {
            let limit = 1 << below(17);
            let size = 1 + below(limit);
            let (block, layout) = if live.len() < 100 {
                let layout = Layout::from_size_align(size, 1 << below(7)).unwrap();
                (ARENA.alloc(layout), layout)
            } else {
                let (block, old, mark) = live.swap_remove(below(live.len()));
                let is_kept =
                    |block, size| std::slice::from_raw_parts(block, size) == vec![mark; size];
                assert!(is_kept(block, old.size()));
                if round % 2 == 0 {
                    ARENA.dealloc(block, old);
                    continue;
                }
                let moved = ARENA.realloc(block, old, size);
                assert!(is_kept(moved, size.min(old.size())));
                (moved, Layout::from_size_align(size, old.align()).unwrap())
            };
            assert!(block.addr().is_multiple_of(layout.align()));
            has_overflowed |= layout.align() <= GRAIN && !ARENA.holds(block);
            block.write_bytes(round as u8, size);
            live.push((block, layout, round as u8));
        }
        assert!(has_overflowed);
    }
}
