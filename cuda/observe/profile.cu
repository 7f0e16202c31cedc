/* The sums of a profile. Each warp adds up its particles bin by bin, and adds that to whole numbers, whose order does
 * not matter. A first kernel finds the largest terms, so that those numbers can use all their digits. */
#include "cuda/runtime/sums.cuh"

struct ProfileSums {
    int *largest_mass, *largest_twice_kinetic; /* The bits of floats. */
    int64_t (*whole)[BIN_TERMS];
};

static __device__ void raise_to(int *largest, float value)
{
    const int bits = warp_max(int(bits_of(value)));
    if (threadIdx.x % WARP == 0 && bits > __ldcg(largest))
        atomicMax(largest, bits);
}

static __global__ void find_largest(const Traits *traits, Particles p, ProfileSums sums)
{
    await_previous_kernel();
    float terms[BIN_TERMS] = {};
    if (thread_index() < p.count)
        bin_terms(traits[thread_index()], p.velocity[thread_index()], terms);
    raise_to(sums.largest_mass, terms[BIN_MASS]);
    raise_to(sums.largest_twice_kinetic, terms[BIN_TWICE_KINETIC]);
}

/* The power of two that makes a term whole, with room for the sum of 2^31. */
static __device__ int exponent_of(ProfileSums sums, int term)
{
    const float mass = float_of(*sums.largest_mass), twice_kinetic = float_of(*sums.largest_twice_kinetic);
    const float largest = term < BIN_MASS            ? 3
                          : term < BIN_MOMENTUM      ? mass
                          : term < BIN_TWICE_KINETIC ? sqrtf(mass) * sqrtf(twice_kinetic)
                                                     : twice_kinetic;
    return 30 - (int(bits_of(largest) >> 23) - 127);
}

static __global__ void add_to_bins(Profile profile, const Traits *traits, Particles p, const Control *control,
                                   ProfileSums sums)
{
    await_previous_kernel();
    const int lane = threadIdx.x % WARP, exponent = exponent_of(sums, lane % BIN_TERMS);
    float terms[BIN_TERMS] = {};
    int own = -1;
    if (thread_index() < p.count) {
        bin_terms(traits[thread_index()], p.velocity[thread_index()], terms);
        own = bin_of(&profile, &p, control, thread_index());
    }
    for (int bin; (bin = warp_max(own)) >= 0; own = own == bin ? -1 : own) {
        float mine = 0;
#pragma unroll
        for (int k = 0; k < BIN_TERMS; k++) {
            const float total = sum_across(own == bin ? terms[k] : 0);
            mine = lane == k ? total : mine;
        }
        if (lane < BIN_TERMS)
            atomicAdd(reinterpret_cast<unsigned long long *>(&sums.whole[bin][lane]),
                      llrint(ldexp(double(mine), exponent)));
    }
}

static __global__ void send_profile(Profile profile, ProfileSums sums, const Control *control,
                                    double (*on_host)[BIN_SUMS])
{
    await_previous_kernel();
    const int bin = thread_index() / BIN_TERMS, term = thread_index() % BIN_TERMS;
    if (bin >= profile.bins)
        return;
    on_host[bin][term] = ldexp(double(sums.whole[bin][term]), -exponent_of(sums, term));
    if (term == 0)
        note_box(&profile, control, on_host[bin]);
}

void sum_profile(Gpu &gpu, int64_t step, int sample)
{
    const Profile &profile = gpu.setup->profile;
    const Particles p = particles_at(&gpu.arrays, step);
    const Traits *traits = gpu.array<Traits>(profile.traits);
    const size_t words = 1 + size_t(profile.bins) * BIN_TERMS;
    gpu.device.reserve(gpu.profile_words, words, "a profile");
    gpu.device.reserve(gpu.profile, MOST_SAMPLES * profile.bins, "a profile", Memory::ON_HOST);
    gpu.device.zero(gpu.profile_words, words * sizeof *gpu.profile_words);
    int *largest = reinterpret_cast<int *>(gpu.profile_words);
    const ProfileSums sums = {largest, largest + 1, reinterpret_cast<int64_t(*)[BIN_TERMS]>(gpu.profile_words + 1)};
    gpu.device.launch(find_largest, thread_for_each(p.count), traits, p, sums);
    gpu.device.launch(add_to_bins, thread_for_each(p.count), profile, traits, p, gpu.control, sums);
    gpu.device.launch(send_profile, thread_for_each(profile.bins * BIN_TERMS), profile, sums, gpu.control,
                      gpu.profile + sample * profile.bins);
}
