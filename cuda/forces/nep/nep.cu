/* NEP's two passes, and the room that they need. */
#include "cuda/forces/nep/nep.cuh"

struct KeptScratch {
    NepScratch scratch;
    int64_t build; /* Of the lists. Among the kernels' arguments, it would keep graphs from recurring. */
};

static void reserve_scratch(Gpu &gpu, const Nep &nep, NepScratch &s)
{
    const char *what = "NEP";
    const size_t places = with_headroom(s.places);
    gpu.device.reserve(s.near_bits, size_t(gpu.lists.capacity * PLAIN_WORD / 32 + 1) * array_stride(&gpu.arrays), what);
    gpu.device.reserve(s.counts, s.slots, what);
    gpu.device.reserve(s.far, s.slots * gpu.lists.capacity, what);
    gpu.device.reserve(s.near, places * gpu.arrays.neighbor_capacity, what);
    gpu.device.reserve(s.moments,
                       (places << nep.group_bits) * nep.group_size *
                           moment_count(nep.is_usual ? int(USUAL_L) : int(MD_NEP_MAX_L)) / 4,
                       what);
    gpu.device.reserve(s.q, places * (nep.descriptors + 1), what);
    /* Threads that only pad a block read these too, and so do those whose neighbour is a ghost. */
    gpu.device.zero(s.q, size_t(s.places) * (nep.descriptors + 1) * sizeof *s.q);
    gpu.device.zero(s.near_bits, s.slots * sizeof *s.near_bits * (gpu.lists.capacity * PLAIN_WORD / 32 + 1));
}

void gpu_nep_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Nep nep = gpu.data_of<Nep>(force);
    Neighborhood neighborhood = neighborhood_of(gpu, particles_at(&gpu.arrays, pass.step).position);
    auto &[scratch, build] = gpu.scratch<KeptScratch>(force);
    if (std::exchange(build, gpu.builds) != gpu.builds) {
        neighborhood.begins_early = false;
        index_lists(gpu, nep, neighborhood, scratch);
        reserve_scratch(gpu, nep, scratch);
    }
    const bool partials_are_whole = nep.elements > 2 && nep.is_usual && nep.radial_basis == nep.angular_basis &&
                                    nep.radial_basis < MD_NEP_MAX_BASIS &&
                                    series_bytes(nep) < gpu.device.most_shared_bytes / 2 - 8192;
    const NepContext c = {nep,
                          scratch,
                          neighborhood,
                          gpu.control,
                          pass.step,
                          gpu.arrays.count,
                          listed_count(&gpu.arrays, &gpu.grid),
                          gpu.arrays.neighbor_capacity,
                          gpu.array<PackedVector>(nep.partials),
                          gpu.array<Vec4>(nep.own),
                          gpu.array<Vec4>(nep.series),
                          partials_are_whole};
    if (pass.index > 0)
        return total_forces(gpu, c, pass);
    sum_radial(gpu, c);
    sum_moments(gpu, c);
    run_networks(gpu, c);
    push_partials(gpu, c);
}
