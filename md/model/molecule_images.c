#include "md/model/molecule_images.h"

#include <math.h>
#include <stdlib.h>

#include "md/model/memory.h"

void md_boxes_to_nearest(const MdSystem *system, int32_t from, int32_t to, double boxes[3])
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
static int32_t find_root(MdJoint *joints, int32_t particle, double boxes[3])
{
    boxes[0] = boxes[1] = boxes[2] = 0;
    while (joints[particle].parent != particle) {
        MdJoint *joint = &joints[particle];
        const MdJoint *parent = &joints[joint->parent];
        for (int edge = 0; edge < 3; edge++)
            boxes[edge] += joint->boxes[edge] += parent->boxes[edge];
        particle = joint->parent = parent->parent;
    }
    return particle;
}

/* The joints grow as a union-find forest. */
MdJoint *md_find_joints(const MdSystem *system, MdError *err)
{
    MdJoint *joints = md_allocate(system->count, sizeof *joints, "joining molecules", err);
    if (!joints)
        return NULL;
    for (int32_t k = 0; k < system->count; k++)
        joints[k].parent = k;
    const MdBondedList *bonds = &system->bonded[MD_BONDS], *sites = &system->bonded[MD_SITES];
    for (int64_t k = 0; k < bonds->count + sites->count; k++) {
        /* A site goes with its first parent. */
        const MdBonded *bond = k < bonds->count ? &bonds->items[k] : &sites->items[k - bonds->count];
        double first[3], second[3], across[3];
        const int32_t a = find_root(joints, bond->particle[0], first), b = find_root(joints, bond->particle[1], second);
        if (a == b)
            continue;
        md_boxes_to_nearest(system, bond->particle[0], bond->particle[1], across);
        MdJoint *later = &joints[a < b ? b : a];
        later->parent = a < b ? a : b;
        for (int edge = 0; edge < 3; edge++)
            later->boxes[edge] = (a < b ? 1 : -1) * (first[edge] + across[edge] - second[edge]);
    }
    for (int32_t k = 0; k < system->count; k++) {
        MdJoint direct;
        direct.parent = find_root(joints, k, direct.boxes);
        joints[k] = direct;
    }
    return joints;
}

/* Marks, at a molecule's first particle, the edges along which the joints leave one of its bonds open. */
static void find_endless(const MdSystem *system, const MdJoint *joints, bool (*is_endless)[3])
{
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    for (int64_t k = 0; k < bonds->count; k++) {
        const int32_t from = bonds->items[k].particle[0], to = bonds->items[k].particle[1];
        double across[3];
        md_boxes_to_nearest(system, from, to, across);
        for (int edge = 0; edge < 3; edge++)
            is_endless[joints[from].parent][edge] |= joints[from].boxes[edge] + across[edge] != joints[to].boxes[edge];
    }
}

MdJoint *md_find_finite_joints(const MdSystem *system, MdError *err)
{
    bool(*is_endless)[3] = md_allocate(system->count, sizeof *is_endless, "joining molecules", err);
    MdJoint *joints = is_endless ? md_find_joints(system, err) : NULL;
    if (joints)
        find_endless(system, joints, is_endless);
    for (int64_t k = 0; joints && k < system->count; k++)
        for (int edge = 0; edge < 3; edge++)
            if (is_endless[joints[k].parent][edge])
                joints[k].boxes[edge] = 0;
    free(is_endless);
    return joints;
}

void md_move_by_boxes(const MdBox *box, const double boxes[3], double position[3])
{
    for (int edge = 0; edge < 3; edge++)
        for (int axis = 0; axis < 3; axis++)
            position[axis] += boxes[edge] * box->edge[edge][axis];
}

bool md_make_molecules_whole(MdSystem *system, MdError *err)
{
    if (system->bonded[MD_BONDS].count == 0)
        return true;
    MdJoint *joints = md_find_finite_joints(system, err);
    if (!joints)
        return false;
    for (int64_t k = 0; k < system->count; k++)
        md_move_by_boxes(&system->box, joints[k].boxes, system->position[k]);
    free(joints);
    return true;
}
