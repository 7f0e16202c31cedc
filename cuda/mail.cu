/* Packs and unpacks what this rank exchanges with the others. If MPI cannot read the GPU's memory, the mailboxes lie in
 * the host's, and the same kernels reach them across the bus. */
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>

#include "cuda/with_thrust.cuh"

struct IsCandidate {
    Particles particles;
    Choice choice;

    __device__ bool operator()(int slot) const
    {
        return is_candidate(&particles, &choice, slot);
    }
};

/* A letter is one candidate for one addressee. They are numbered addressee by addressee. */
struct IsAddressed {
    Particles particles;
    Choice choice;
    const int *candidates;
    int candidate_count;

    __device__ bool operator()(int64_t letter) const
    {
        return is_addressed(&particles, &choice, letter / candidate_count, candidates[letter % candidate_count]);
    }
};

static __global__ void sort_letters(const int64_t *letters, int letter_count, IsAddressed letters_of, int *chosen,
                                    int *counts)
{
    await_previous_kernel();
    const int64_t k = thread_index(), candidates = letters_of.candidate_count;
    if (k < letter_count)
        chosen[k] = letters_of.candidates[letters[k] % candidates];
    const auto first_for = [&](int64_t addressee) {
        return thrust::lower_bound(thrust::seq, letters, letters + letter_count, addressee * candidates);
    };
    if (k < letters_of.choice.addressee_count)
        counts[k] = first_for(k + 1) - first_for(k);
}

void choose_mail(Gpu &gpu, int64_t step, Choice choice, int *counts)
{
    Device &device = gpu.device;
    Post &post = gpu.post;
    const char *what = "messages between ranks";
    const Particles p = particles_at(&gpu.arrays, step);
    const int addressees = choice.addressee_count;
    device.reserve(post.addressees, addressees, what);
    device.reserve(post.counts, addressees, what);
    device.copy(post.addressees, choice.addressees, addressees * sizeof(Region));
    choice.addressees = post.addressees;

    const thrust::counting_iterator<int> slots(0);
    const thrust::counting_iterator<int64_t> letters(0);
    IsAddressed is_addressed = {p, choice, gpu.order, 0};
    int64_t count = 0;
    with_thrust(gpu, [&](auto policy) {
        is_addressed.candidate_count =
            thrust::copy_if(policy, slots, slots + p.count, gpu.order, IsCandidate{p, choice}) - gpu.order;
        count = thrust::count_if(policy, letters, letters + int64_t(is_addressed.candidate_count) * addressees,
                                 is_addressed);
    });
    if (count > MD_MAX_PARTICLES)
        md_fail(&device.failure, MD_FAILURE, "a rank would send over %d ghosts; use fewer ranks", MD_MAX_PARTICLES);
    device.reserve(post.letters, with_headroom(count), what);
    device.reserve(post.mail.chosen, with_headroom(count), what);
    post.mail.chosen_count = device.ok() ? int(count) : 0;
    if (post.mail.chosen_count == 0)
        return;
    with_thrust(gpu, [&](auto policy) {
        thrust::copy_if(policy, letters, letters + int64_t(is_addressed.candidate_count) * addressees, post.letters,
                        is_addressed);
    });
    device.launch(sort_letters, thread_for_each(std::max<int64_t>(count, addressees)), post.letters, int(count),
                  is_addressed, post.mail.chosen, post.counts);
    device.copy(counts, post.counts, addressees * sizeof *counts);
    device.wait();
}

Mailboxes open_mail(Gpu &gpu, int incoming, bool in_gpu_memory)
{
    const auto reserve = [&](void *&box, int items) {
        Traveller *travellers = static_cast<Traveller *>(box);
        gpu.device.reserve(travellers, with_headroom(items), "messages between ranks",
                           in_gpu_memory ? Memory::ON_GPU : Memory::ON_HOST);
        box = travellers;
    };
    Mail &mail = gpu.post.mail;
    reserve(mail.boxes.outbox, mail.chosen_count);
    reserve(mail.boxes.inbox, incoming);
    make_room(gpu, gpu.arrays.count + incoming);
    return mail.boxes;
}

static __global__ void pack_kernel(Particles p, const Site *embedded, Mail mail, Cargo cargo)
{
    await_previous_kernel();
    if (thread_index() < mail.chosen_count)
        pack_item(&p, embedded, &mail, cargo, thread_index());
}

void pack_mail(Gpu &gpu, int64_t step, Cargo cargo)
{
    const Mail &mail = gpu.post.mail;
    gpu.device.launch(pack_kernel, thread_for_each(mail.chosen_count), particles_at(&gpu.arrays, step), gpu.embedded,
                      mail, cargo);
}

static __global__ void unpack_kernel(Particles p, const Control *control, Site *embedded, Mail mail, Cargo cargo,
                                     int first, int count)
{
    await_previous_kernel();
    if (thread_index() < count)
        unpack_item(&p, control, embedded, &mail, cargo, first, thread_index());
}

void unpack_mail(Gpu &gpu, int64_t step, Cargo cargo, int count)
{
    const Particles p = particles_at(&gpu.arrays, step);
    gpu.device.launch(unpack_kernel, thread_for_each(count), p, gpu.control, gpu.embedded, gpu.post.mail, cargo,
                      cargo == CARGO_PARTICLES ? p.count : gpu.grid.territory.first_ghost, count);
    if (cargo == CARGO_PARTICLES)
        gpu.arrays.count += count;
}
