/* Checks all members before any runs. The ranks take them in turn. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "md/model/memory.h"
#include "tools/mdrun/signals.h"
#include "tools/mdrun/sweep/members.h"

typedef struct {
    Members *members;
    atomic_int first_refused; /* Or the count of all. */
    MdError why, warnings;
} Check;

/* Most members warn of the same things. */
static void add_new_lines(const MdError *from, MdError *to)
{
    for (const char *line = from->text; *line;) {
        const size_t length = strcspn(line, "\n");
        if (!memmem(to->text, strlen(to->text), line, length))
            md_fail(to, from->kind, "%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void check_member(Check *check, int member)
{
    Members *members = check->members;
    const Options *options = &members->program->options;
    if (member > check->first_refused || signals_pending())
        return;
    MdError warnings = {0}, err = {0};
    const bool fits = member_check(&members->sweep, member, &members->program->device,
                                   options->action == ACTION_RUN ? &options->run : NULL, &members->plans[member],
                                   &members->outcomes[member], &warnings, &err);
#pragma omp critical(sweep_check)
    {
        add_new_lines(&warnings, &check->warnings);
        if (!fits && member < check->first_refused) {
            check->first_refused = member;
            check->why = err;
        }
    }
}

/* By the memory that one member needs, with room for the others to be larger. */
static int checks_at_once(const Members *members, int known)
{
    const MdComm *comm = members->program->comm;
    const double fitting = md_host_memory_each(comm ? comm->local_size : 1) / (1 + members->plans[known].host_bytes);
    return (int)fmax(1, fmin(fitting / 4, members->threads));
}

static void check_own_members(Check *check, const MdComm *comm)
{
    const Members *members = check->members;
    const int count = members->sweep.member_count, first = md_comm_rank(comm), ranks = md_comm_size(comm);
    if (first >= count)
        return;
    check_member(check, first);
#pragma omp parallel for schedule(dynamic) num_threads(checks_at_once(members, first))
    for (int member = first + ranks; member < count; member += ranks)
        check_member(check, member);
}

static bool share_findings(Check *check)
{
    Members *members = check->members;
    MdComm *comm = members->program->comm;
    MdError *err = &members->program->err;
    bool shared = true;
    for (int rank = 0; shared && rank < md_comm_size(comm); rank++) {
        MdError warnings = check->warnings;
        shared = md_comm_broadcast(comm, rank, &warnings, sizeof warnings, err);
        add_new_lines(&warnings, &members->program->warnings);
    }
    for (int member = 0; shared && member < members->sweep.member_count; member++) {
        const int rank = member % md_comm_size(comm);
        shared = md_comm_broadcast(comm, rank, &members->plans[member], sizeof(MemberPlan), err) &&
                 md_comm_broadcast(comm, rank, &members->outcomes[member], sizeof(Outcome), err);
    }
    return shared;
}

bool members_check(Members *members)
{
    Program *program = members->program;
    Check check = {.members = members, .first_refused = members->sweep.member_count};
    check_own_members(&check, program->comm);
    if (check.why.count > 0) {
        add_new_lines(&check.warnings, &program->warnings);
        sweep_blame(&members->sweep, check.first_refused, &check.why, &program->err);
        return false;
    }
    return program_set_up_goes_on(program) && share_findings(&check);
}
