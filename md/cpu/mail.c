/* Packs and unpacks what this rank exchanges with the others. */
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"

/* Keeps the contents. */
static bool make_room(Cpu *cpu, void *array, size_t *room, size_t bytes)
{
    if (bytes <= *room)
        return true;
    const size_t more = bytes + bytes / 4;
    if (!md_enlarge(array, (int64_t)*room, (int64_t)more, 1, "a message between ranks", &cpu->failure))
        return false;
    *room = more;
    return true;
}

void cpu_choose(Backend *backend, int64_t step, const Choice *choice, int *counts)
{
    Cpu *cpu = (Cpu *)backend;
    Mail *mail = &cpu->mail;
    const Particles p = particles_at(&cpu->arrays, step);
    int *candidates = cpu->order, candidate_count = 0;
    for (int slot = 0; cpu->failure.count == 0 && slot < p.count; slot++)
        if (is_candidate(&p, choice, slot))
            candidates[candidate_count++] = slot;

    mail->chosen_count = 0;
    for (int addressee = 0; addressee < choice->addressee_count; addressee++) {
        if (!make_room(cpu, &mail->chosen, &cpu->chosen_room,
                       ((size_t)mail->chosen_count + candidate_count) * sizeof(int)))
            return;
        for (int k = 0; k < candidate_count; k++)
            if (is_addressed(&p, choice, addressee, candidates[k])) {
                mail->chosen[mail->chosen_count++] = candidates[k];
                counts[addressee]++;
            }
    }
}

Mailboxes cpu_open_mail(Backend *backend, int incoming, bool in_gpu_memory __attribute__((unused)))
{
    Cpu *cpu = (Cpu *)backend;
    Mailboxes *boxes = &cpu->mail.boxes;
    if (make_room(cpu, &boxes->outbox, &cpu->outbox_room, cpu->mail.chosen_count * sizeof(Traveller)) &&
        make_room(cpu, &boxes->inbox, &cpu->inbox_room, incoming * sizeof(Traveller)))
        cpu_make_room(cpu, cpu->arrays.count + incoming);
    return *boxes;
}

void cpu_pack(Backend *backend, int64_t step, Cargo cargo)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Particles p = particles_at(&cpu->arrays, step);
    const int count = cpu->failure.count == 0 ? cpu->mail.chosen_count : 0;
    for (int item = 0; item < count; item++)
        pack_item(&p, cpu->embedded, &cpu->mail, cargo, item);
}

void cpu_unpack(Backend *backend, int64_t step, Cargo cargo, int count)
{
    Cpu *cpu = (Cpu *)backend;
    const Particles p = particles_at(&cpu->arrays, step);
    const int first = cargo == CARGO_PARTICLES ? p.count : cpu->grid.territory.first_ghost;
    for (int item = 0; item < count; item++)
        unpack_item(&p, &cpu->control, cpu->embedded, &cpu->mail, cargo, first, item);
    if (cargo == CARGO_PARTICLES)
        cpu_set_count(cpu, p.count + count);
}
