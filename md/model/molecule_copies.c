#include "md/model/molecule_copies.h"

#include <math.h>
#include <stdlib.h>

#include "md/model/memory.h"
#include "md/model/molecule_images.h"

static int64_t copy_beside(int64_t copy, const double boxes[3], const int64_t copies[3])
{
    int64_t beside = 0, stride = 1;
    for (int edge = 0; edge < 3; stride *= copies[edge++]) {
        const int64_t step = (int64_t)fmod(boxes[edge], (double)copies[edge]) + copies[edge];
        beside += (copy / stride + step) % copies[edge] * stride;
    }
    return beside;
}

/* In a periodic network some bonded interactions still cross a face, and so reach into a neighbouring copy. */
static bool copy_bonded(const MdSystem *small, MdBondedKind kind, const MdJoint *joints, const int64_t copies[3],
                        MdBondedList *to, MdError *err)
{
    const MdBondedList *from = &small->bonded[kind];
    const int64_t copy_count = copies[0] * copies[1] * copies[2];
    to->type_count = from->type_count;
    if (from->count == 0)
        return true;
    if (!(to->items = md_allocate(from->count * copy_count, sizeof(MdBonded), "the copies' molecules", err)))
        return false;
    to->count = from->count * copy_count;
    for (int64_t k = 0; k < from->count; k++) {
        const MdBonded *item = &from->items[k];
        double along[3] = {0};
        for (int place = 0; place < md_bonded_size(kind); place++) {
            const int32_t particle = item->particle[place];
            double step[3], boxes[3];
            md_boxes_to_nearest(small, item->particle[place > 0 ? place - 1 : 0], particle, step);
            for (int edge = 0; edge < 3; edge++) {
                along[edge] += step[edge];
                boxes[edge] = along[edge] + joints[item->particle[0]].boxes[edge] - joints[particle].boxes[edge];
            }
            const bool stays = boxes[0] == 0 && boxes[1] == 0 && boxes[2] == 0;
            for (int64_t copy = 0; copy < copy_count; copy++) {
                MdBonded *twin = &to->items[copy * from->count + k];
                twin->type = item->type;
                twin->particle[place] =
                    (int32_t)((stays ? copy : copy_beside(copy, boxes, copies)) * small->count + particle);
            }
        }
    }
    return true;
}

bool md_copy_molecules(const MdSystem *small, const int64_t copies[3], MdSystem *large, MdError *err)
{
    MdJoint *joints = md_find_joints(small, err);
    bool done = joints != NULL;
    for (int64_t k = 0; done && small->bonded[MD_BONDS].count > 0 && k < large->count; k++)
        md_move_by_boxes(&small->box, joints[k % small->count].boxes, large->position[k]);
    for (MdBondedKind kind = 0; done && kind < MD_TOPOLOGY_KINDS; kind++)
        done = copy_bonded(small, kind, joints, copies, &large->bonded[kind], err);
    free(joints);
    return done;
}
