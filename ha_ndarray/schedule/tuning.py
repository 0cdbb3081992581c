"""The thresholds of fused kernels and pending graphs; each routine has its own. None affects correctness.

Costs are in the unit of `Op.cost`: roughly one vector instruction.
"""

# The tape
TAPE_ELEMENTS = 1 << 15  # more repay the Python that it takes to fuse their work
TAPE_PIECES = 7 * 512  # a longer tape is launched
TAPE_BYTES, FEWEST_ROWS = 16 << 20, 32  # and so is one whose results have more bytes, in at least so many rows
BACKGROUND_ELEMENTS = 400  # in a typical row, that repay waking a CPU's other thread for a full tape
TAPE_PRODUCT = 8  # a product may have so many times as many terms
TAPE_SERIAL_SHARE = 8  # work that few threads share may have one part in so many of the elements
FUSED_TAIL = 6  # small ops on a large expression's result that still join its program
SAMPLED_ELEMENTS = 1 << 20  # a pending array of no more is stored when a small statement reads part of it
NVIDIA_TAPE_GROUP_SIZE = 512

# Bounds on pending graphs
GRAPH_WEIGHT = 96  # a heavier graph is inspected, and cut where a loop repeats
GRAPH_NODES = 192  # a larger one is cut wherever it stands
PINNED_BYTES = 128 << 20  # memory that only pending expressions keep alive
VIRTUAL_ELEMENTS = 1 << 16  # below this, a value is stored however small its inputs are
VIRTUAL_GROWTH = 2  # a value this many times the size of every input and result is not stored
VIRTUAL_BYTES = 1 << 30  # unless it is held, costly, used twice and no larger than this
PENDING_READERS = 32  # views of one buffer that a write checks one by one
SMALL_SOURCE_BYTES = 1 << 12  # pinning less is not worth tracking
UNCHECKED_BYTES = 8 << 20  # of sources, whose small results may pile up between looks at the pool
ROOTS_TOGETHER = 32  # results that share a plan

# A masked assignment computes all the elements if they are few, or at most so many times those selected.
# For work of no more than this cost it does not count those.
UNMASKED_ELEMENTS, UNMASKED_GROWTH, UNMASKED_COST = 1 << 18, 8, 40

# Fusion
KERNEL_VALUES = 400
KERNEL_DEPTH = 224
KERNEL_LOOPS = 6
KEPT_VALUES = 8  # held intermediates that one evaluation stores, where they are large
GATHER = 8
COSTLY = 16  # storing a value beats repeating this much work
COSTLY_IN_CACHE = 300  # likewise for one op that several passes over a row would repeat
LAUNCH_ELEMENTS = 1 << 15  # loop trips that repay a further launch
BROADCAST_REUSE = 4
UNROLLED_REDUCTION = 4

# Choice of the axis that lanes run along
GPU_LANES, GPU_HEAVY_LANES = 8, 4  # per thread; heavy or double work would run out of registers with more
GPU_HEAVY_COST = 80
RESIDENT_LANES = 16  # per thread, where a GPU keeps a whole row in registers
RESIDENT_COST = 160
SPLIT_SLOWDOWN = 4
SPLIT_ELEMENTS = 1 << 17  # fewer do not repay the launches of a split reduction
GPU_COALESCED = 32  # elements that a wavefront reads together
STRIDED_LOAD = 12
STRIDED_STORE = 18
PARTIAL_VECTOR = 8  # per access
LOOP_ENTRY = 6
COMBINE_LANES = 20
ACCUMULATE, COMPETE = 2, 6  # a step of a sum, and of an argmax

# Packing of strided operands
PACKED_REUSE = 8
PACKED_TRIPS = 1 << 18
PACKED_BYTES = 16 << 20

# CPU geometry
CPU_SECONDS_PER_COST = 0.25e-9
CPU_SECONDS_PER_BYTE = 1 / 50e9
INLINE_SECONDS = 120e-6  # shorter work runs on the calling thread, as waking the workers takes half of it
UNINTERRUPTED_SECONDS = 0.02  # the calling thread cannot see Ctrl-C while it runs a kernel
CPU_UNROLL, CPU_UNROLLED_COST = 4, 12
PREFETCHED_BYTES = 16 << 10  # ahead of an unrolled loop
CPU_ITEMS_PER_CORE = 16
STRIDED_TILE = (128, 128)  # rows and columns that keep a transposed operand in cache
SWEEP_ROWS = 32  # rows of a column reduction that are prefetched while as many are reduced
SWEEP_VECTORS = 64  # across a tile of such a reduction; their state should fit in the first-level cache
STREAMING_CACHE_SHARE = 0.75  # kernels that touch more of the cache than this write past it

# GPU geometry
GPU_GROUP_SIZE = 256
GPU_THREADS_PER_UNIT = 2048
GPU_STRIDED_WIDTH = 8  # threads across a group that reads a transposed operand
GPU_HEAVY_TRIPS = 2  # vectors per thread of a large, heavy map, which share the cost of finding its place
GPU_IDLE_SHARE = 4  # a kernel that fills less than one part in so many of the threads is split
GPU_ROW_STEPS = 4  # vectors per thread at which a row gets more threads
GPU_SERIAL_STEPS = 64  # per thread, beyond which an idle GPU splits a reduction
GPU_SPEEDUP = 8  # over one CPU core, per compute unit; on the low side, as it only decides how to wait
