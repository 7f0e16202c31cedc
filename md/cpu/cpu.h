/* What the files of the CPU back end share.
 *
 * Work is dealt to threads in blocks of slots, and sums are taken block by block, so no result depends on how many
 * threads there are. */
#ifndef MD_CPU_CPU_H
#define MD_CPU_CPU_H

#include "md/backend.h"
#include "md/model/threads.h"

enum {
    BLOCK = 64,
    LANES = 8, /* Of a SIMD register. Each list is padded to a multiple of it, with the particle itself. */
};

typedef struct {
    uint32_t *entries;
    size_t capacity;
    size_t start[BLOCK + 1];
    size_t first_reached, end_reached; /* Behind half lists, `entries` names the blocks that they reach into. */
} BlockLists;

typedef struct {
    double step[STEP_SUMS];
    double thermo[THERMO_SUMS];
    double energy;
    int latest_part; /* 1 + the part whose PairSums this block took last. */
} BlockSums;

/* A copy of Particles.built, from which a list build loads consecutive slots straight into lanes. */
typedef struct {
    uint32_t *x, *y, *z, *particle;
} BuiltColumns;

typedef struct Cpu Cpu;

typedef struct {
    int first, end; /* Slots. */
    BlockLists *lists;
    BlockSums *sums;
} Block;

/* The loops that gain from SIMD. Files named *_simd.c are compiled once for each instruction set. */
typedef struct {
    bool (*list)(const Cpu *cpu, const Particles *p, Block block); /* False if memory ran out. */
    void (*inspect)(Cpu *cpu, const Particles *p, int64_t step, Block block);
    void (*scale_and_open)(Cpu *cpu, const Particles *p, StepHalves halves, Block block);
    void (*drift)(Cpu *cpu, const Particles *p, int64_t step, Block block);
    void (*constrain_waters)(Cpu *cpu, const Particles *p, const ConstraintPass *pass, int first, int end);
    void (*finish)(Cpu *cpu, const Particles *p, const Pass *pass, Block block, const ForceSum force_sums[BLOCK]);
    void (*pass[FORCE_KIND_COUNT])(Cpu *cpu, const Force *force, Pass pass);
} CpuKernels;

extern const CpuKernels cpu_kernels_baseline, cpu_kernels_avx2, cpu_kernels_avx512;

struct Cpu {
    Backend backend;
    const CpuKernels *kernels;
    const Setup *setup;
    int threads, blocks;
    MdThreadTuner tuner; /* Sets `threads` before each evaluation of the forces. */
    MdError failure;

    Arrays arrays;
    Control control;
    BlockSums *sums;
    double energy[MAX_FORCES];
    struct {
        void *data;
        void (*release)(void *data);
    } scratch[MAX_FORCES];

    Grid grid;
    int *first_slot;
    int64_t table_capacity;
    uint64_t *key, *sorted_key;
    BuiltColumns built;
    BlockLists *lists;
    double list_seconds;
    bool has_half_lists;
    Vec4 *pair_sums; /* Their totals, and then each thread's. All 0 between passes. */
    int64_t pair_sums_room;

    Halo halo;
    size_t chosen_room, send_room, receive_room; /* Bytes. */
};

static inline int blocks_for(int count)
{
    return (count + BLOCK - 1) / BLOCK;
}

/* Of the slots below `count`. */
static inline Block block_among(const Cpu *cpu, int count, int index)
{
    const int first = index * BLOCK, left = count - first;
    return (Block){first, first + (left < BLOCK ? left : BLOCK), &cpu->lists[index], &cpu->sums[index]};
}

static inline Block block_of(const Cpu *cpu, int index)
{
    return block_among(cpu, cpu->arrays.count, index);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here. */
#define FOR_EACH_OF_BLOCKS(cpu, blocks, index)                                                                         \
    _Pragma("omp parallel for schedule(dynamic, 4) num_threads(cpu->threads)") for (int index = 0; (index) < (blocks); \
                                                                                    (index)++)
#define FOR_EACH_BLOCK(cpu, index) FOR_EACH_OF_BLOCKS (cpu, (cpu)->blocks, index)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void add_step_sums(Block block, const float *sums, int count)
{
    for (int k = 0; k < count; k++)
        block.sums->step[k] += sums[k];
}

/* Stores a block's forces, and does what `pass->after` asks. */
static inline void finish_block(Cpu *cpu, const Particles *p, const Pass *pass, Block block,
                                const ForceSum force_sums[BLOCK])
{
    cpu->kernels->finish(cpu, p, pass, block, force_sums);
}

/* loops.c: a force's pass, over the blocks of the first `count` slots, or over the particles one by one. */
typedef void BlockKernel(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block);
typedef ForceSum ParticleKernel(const Cpu *cpu, const Particles *p, const Force *force, Tally tally, int slot);
void cpu_run_blocks(Cpu *cpu, BlockKernel *kernel, int count, const Force *force, Pass pass);
void cpu_run_particles(Cpu *cpu, ParticleKernel *kernel, const Force *force, Pass pass);

/* half_lists.c: lists that hold only later slots, so that a pair is computed once. */
enum { PAIR_FORCE, DIAGONAL_AND_ENERGY, OFF_DIAGONAL_AND_COULOMB, PAIR_SUMS }; /* A tally needs those up to its own. */
typedef struct {
    Vec4 *of[PAIR_SUMS]; /* [slot] */
} PairSums;
typedef void HalfListKernel(const Cpu *cpu, const Particles *p, const Force *force, Tally tally, Block block,
                            PairSums sums);
bool gains_from_half_lists(const Setup *setup, const Grid *grid);
void cpu_run_half_lists(Cpu *cpu, HalfListKernel *kernel, const Force *force, Pass pass);

/* arrays.c */
bool cpu_make_room(Cpu *cpu, int count, int neighbors);
void cpu_set_count(Cpu *cpu, int count);
/* Zeroed memory that a force keeps between its passes; `release`, if not NULL, is called before it is freed. */
void *cpu_scratch(Cpu *cpu, const Force *force, size_t bytes, void (*release)(void *data));
void cpu_destroy(Backend *backend);

/* cells.c */
void cpu_find_bounds(Backend *backend, int64_t step, const Sorting *sorting, Bounds *bounds);
bool cpu_sort(Cpu *cpu, int64_t step, const Sorting *sorting);

/* md/integrate/integrate_cpu.c */
void cpu_read_sums(Backend *backend, double sums[STEP_SUMS]);

/* md/observe/profile_cpu.c */
void cpu_sum_profile(Backend *backend, int64_t step, int sample);

/* md/parallel/halo_cpu.c */
void cpu_select_halo(Backend *backend, int64_t step, const HaloSelection *selection, int *counts);
HaloBuffers cpu_open_halo(Backend *backend, int incoming, size_t bytes, bool in_gpu_memory);
void cpu_pack(Backend *backend, int64_t step, ArrayId what);
void cpu_unpack(Backend *backend, int64_t step, ArrayId what, int count);

#define AS_DECLARATION(id, prefix) void cpu_##prefix##_step(Cpu *cpu, const StepOp *op, int64_t step);
STEP_KINDS(AS_DECLARATION)
#undef AS_DECLARATION

#endif
