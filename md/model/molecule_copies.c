#include "md/model/molecule_copies.h"

#include <math.h>
#include <stdlib.h>

#include "md/model/memory.h"

/* A node of a union-find forest. Moved by `boxes` along each edge, the particle joins up with its parent. */
typedef struct {
    int32_t parent;
    double boxes[3];
} Joint;

/* How many boxes `to` must move along each edge to be nearest to `from`. */
static void boxes_to_nearest(const MdSystem *system, int32_t from, int32_t to, double boxes[3])
{
    double start[3], end[3];
    md_box_fraction(&system->box, system->position[from], start);
    md_box_fraction(&system->box, system->position[to], end);
    for (int edge = 0; edge < 3; edge++) {
        const double apart = start[edge] - end[edge];
        boxes[edge] = system->box.boundary[edge] == MD_PERIODIC && isfinite(apart) ? round(apart) : 0;
    }
}

/* Also halves the path. `boxes` receives the move that joins the particle to the root. */
static int32_t find_root(Joint *joints, int32_t particle, double boxes[3])
{
    boxes[0] = boxes[1] = boxes[2] = 0;
    while (joints[particle].parent != particle) {
        Joint *joint = &joints[particle];
        const Joint *parent = &joints[joint->parent];
        for (int edge = 0; edge < 3; edge++)
            boxes[edge] += joint->boxes[edge] += parent->boxes[edge];
        particle = joint->parent = parent->parent;
    }
    return particle;
}

/* Afterwards each particle's parent is the first particle of its molecule. */
static void join_molecules(const MdSystem *system, Joint *joints)
{
    for (int32_t k = 0; k < system->count; k++)
        joints[k].parent = k;
    const MdLinks *bonds = &system->links[MD_BONDS];
    for (int64_t k = 0; k < bonds->count; k++) {
        const MdLink *bond = &bonds->links[k];
        double first[3], second[3], across[3];
        const int32_t a = find_root(joints, bond->particle[0], first), b = find_root(joints, bond->particle[1], second);
        if (a == b)
            continue;
        boxes_to_nearest(system, bond->particle[0], bond->particle[1], across);
        Joint *later = &joints[a < b ? b : a];
        later->parent = a < b ? a : b;
        for (int edge = 0; edge < 3; edge++)
            later->boxes[edge] = (a < b ? 1 : -1) * (first[edge] + across[edge] - second[edge]);
    }
    for (int32_t k = 0; k < system->count; k++) {
        Joint direct;
        direct.parent = find_root(joints, k, direct.boxes);
        joints[k] = direct;
    }
}

static void move_particles(const MdSystem *small, const Joint *joints, MdSystem *large)
{
    for (int64_t k = 0; k < large->count; k++)
        for (int edge = 0; edge < 3; edge++)
            for (int axis = 0; axis < 3; axis++)
                large->position[k][axis] += joints[k % small->count].boxes[edge] * small->box.edge[edge][axis];
}

static int64_t copy_beside(int64_t copy, const double boxes[3], const int64_t copies[3])
{
    int64_t beside = 0, stride = 1;
    for (int edge = 0; edge < 3; stride *= copies[edge++]) {
        const int64_t step = (int64_t)fmod(boxes[edge], (double)copies[edge]) + copies[edge];
        beside += (copy / stride + step) % copies[edge] * stride;
    }
    return beside;
}

/* In a periodic network some links still cross a face, and so reach into a neighbouring copy. */
static bool copy_links(const MdSystem *small, MdLinkKind kind, const Joint *joints, const int64_t copies[3],
                       MdLinks *to, MdError *err)
{
    const MdLinks *from = &small->links[kind];
    const int64_t copy_count = copies[0] * copies[1] * copies[2];
    to->type_count = from->type_count;
    if (from->count == 0)
        return true;
    if (!(to->links = md_allocate(from->count * copy_count, sizeof(MdLink), "the copies' molecules", err)))
        return false;
    to->count = from->count * copy_count;
    for (int64_t k = 0; k < from->count; k++) {
        const MdLink *link = &from->links[k];
        double along[3] = {0};
        for (int place = 0; place < md_link_size(kind); place++) {
            const int32_t particle = link->particle[place];
            double step[3], boxes[3];
            boxes_to_nearest(small, link->particle[place > 0 ? place - 1 : 0], particle, step);
            for (int edge = 0; edge < 3; edge++) {
                along[edge] += step[edge];
                boxes[edge] = along[edge] + joints[link->particle[0]].boxes[edge] - joints[particle].boxes[edge];
            }
            const bool stays = boxes[0] == 0 && boxes[1] == 0 && boxes[2] == 0;
            for (int64_t copy = 0; copy < copy_count; copy++) {
                MdLink *twin = &to->links[copy * from->count + k];
                twin->type = link->type;
                twin->particle[place] =
                    (int32_t)((stays ? copy : copy_beside(copy, boxes, copies)) * small->count + particle);
            }
        }
    }
    return true;
}

bool md_copy_molecules(const MdSystem *small, const int64_t copies[3], MdSystem *large, MdError *err)
{
    Joint *joints = md_allocate(small->count, sizeof *joints, "copying molecules", err);
    bool done = joints != NULL;
    if (done && small->links[MD_BONDS].count > 0) {
        join_molecules(small, joints);
        move_particles(small, joints, large);
    }
    for (MdLinkKind kind = 0; done && kind < MD_LINK_KINDS; kind++)
        done = copy_links(small, kind, joints, copies, &large->links[kind], err);
    free(joints);
    return done;
}
