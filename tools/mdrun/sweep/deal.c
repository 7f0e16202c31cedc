/* Deals the members out in their order, each to the rank with the most free slots. In every round all ranks learn the
 * same things and come to the same decisions, so none has to lead. */
#include <math.h>
#include <stdlib.h>

#include "io/output/clock.h"
#include "md/model/memory.h"
#include "tools/mdrun/sweep/job.h"
#include "tools/mdrun/sweep/room.h"

static const double SECONDS_PER_ROUND = 0.01;

/* What a rank tells the others. */
typedef struct {
    int used_slots, ended;
    double gained;         /* Particle-steps that are no longer ahead, also through a failure. */
    double particle_steps; /* Taken by the jobs that have ended. */
} Report;

typedef struct {
    Members *members;
    Crew crew;
    int ranks, rank;
    Room *rooms;     /* [rank] */
    Report *reports; /* [rank] */
    int *holder;     /* [member] */
    Job *jobs;       /* [slot] Those in use have `slots`. */
    Report own;      /* Its gain leaves out the jobs that are running. */
    int next, waiting;
} Dealer;

static bool is_finished(const Members *members, int member)
{
    return members->outcomes[member].status == STATUS_FINISHED;
}

static double gain_up_to(const MemberPlan *plan, double steps)
{
    return plan->particles * (steps - plan->steps_done);
}

static void start(Dealer *dealer, int member, int slots)
{
    const Members *members = dealer->members;
    Job *job = dealer->jobs;
    while (job->slots > 0)
        job++;
    *job = (Job){.members = members,
                 .crew = &dealer->crew,
                 .member = member,
                 .slots = slots,
                 .threads = (int)fmax(1, floor((double)members->threads * slots / dealer->rooms[dealer->rank].slots))};
    dealer->own.used_slots += slots;
    job_start(job);
}

static int free_slots(const Dealer *dealer, int rank)
{
    return dealer->rooms[rank].slots - dealer->reports[rank].used_slots;
}

static void deal(Dealer *dealer)
{
    const Members *members = dealer->members;
    dealer->crew.setting_up++; /* So that the first waits for the last. */
    for (; dealer->waiting > 0; dealer->next++) {
        if (is_finished(members, dealer->next))
            continue;
        int rank = 0;
        for (int other = 1; other < dealer->ranks; other++)
            rank = free_slots(dealer, other) > free_slots(dealer, rank) ? other : rank;
        /* Slots that no other member is waiting for go to these. */
        const int share = free_slots(dealer, rank) / ((dealer->waiting + dealer->ranks - 1) / dealer->ranks);
        const int slots = (int)fmax(share, room_slots_for(&dealer->rooms[rank], &members->plans[dealer->next]));
        if (slots > free_slots(dealer, rank))
            break;
        dealer->reports[rank].used_slots += slots;
        dealer->holder[dealer->next] = rank;
        dealer->waiting--;
        if (rank == dealer->rank)
            start(dealer, dealer->next, slots);
    }
    dealer->crew.setting_up--;
}

/* The rank that ran a member speaks for it. */
static void show(const Dealer *dealer, const Job *job, const char *label, const MdError *problems)
{
    Display *display = &dealer->members->program->display, unmuted = {0};
    MdError named = {0};
    sweep_blame(&dealer->members->sweep, job->member, problems, &named);
    if (named.count > 0)
        display_problems(display->is_mute ? &unmuted : display, label, &named);
}

static Report look_after_jobs(Dealer *dealer)
{
    double under_way = 0;
    for (Job *job = dealer->jobs; job < dealer->jobs + dealer->rooms[dealer->rank].slots; job++) {
        const MemberPlan *plan = &dealer->members->plans[job->member];
        if (job->slots == 0)
            continue;
        if (!job->has_ended) {
            under_way += gain_up_to(plan, job->steps_done);
            continue;
        }
        job_join(job);
        show(dealer, job, "warning", &job->warnings);
        show(dealer, job, "error", &job->err);
        const bool was_stopped = dealer->members->outcomes[job->member].status == STATUS_STOPPED;
        dealer->own.ended += !was_stopped;
        dealer->own.gained += gain_up_to(plan, was_stopped ? job->steps_done : plan->steps);
        dealer->own.particle_steps += job->particle_steps;
        dealer->own.used_slots -= job->slots;
        job->slots = 0;
    }
    Report report = dealer->own;
    report.gained += under_way;
    return report;
}

static Report sum_of_reports(const Dealer *dealer)
{
    Report sum = {0};
    for (const Report *report = dealer->reports; report < dealer->reports + dealer->ranks; report++) {
        sum.used_slots += report->used_slots;
        sum.ended += report->ended;
        sum.gained += report->gained;
        sum.particle_steps += report->particle_steps;
    }
    return sum;
}

static Progress progress_at_start(const Members *members)
{
    Progress progress = {.runs = members->sweep.member_count};
    for (int member = 0; member < progress.runs; member++) {
        const MemberPlan *plan = &members->plans[member];
        progress.runs_ended += is_finished(members, member);
        progress.at_start += plan->particles * (is_finished(members, member) ? plan->steps : plan->steps_done);
        progress.total += plan->particles * plan->steps;
    }
    return progress;
}

/* The ranks came here well and no round can fail, so no job is left running. */
static void go_round(Dealer *dealer)
{
    Members *members = dealer->members;
    Program *program = members->program;
    const Progress at_start = progress_at_start(members);
    const double start = program->display.start_clock = program->display.progress_clock = clock_seconds();
    dealer->waiting = at_start.runs - at_start.runs_ended;
    for (;;) {
        const Report own = look_after_jobs(dealer);
        /* Like a single run, a sweep takes a step however little time it has. */
        const bool is_out_of_time =
            dealer->crew.is_out_of_time || (own.ended > 0 && clock_seconds() > program->deadline);
        md_comm_gather(program->comm, &own, sizeof own, dealer->reports, &program->err);
        if (!program->stop_reason)
            program_agree_on_stop(program, is_out_of_time);
        dealer->crew.must_stop = program->stop_reason != NULL;
        if (!program->stop_reason)
            deal(dealer);

        const Report sum = sum_of_reports(dealer);
        members->particle_steps = sum.particle_steps;
        members->seconds = clock_seconds() - start;
        if (sum.used_slots == 0)
            return;
        Progress progress = at_start;
        progress.done = at_start.at_start + sum.gained;
        progress.runs_ended += sum.ended;
        display_progress(&program->display, progress);
        job_sleep(SECONDS_PER_ROUND);
    }
}

bool members_run(Members *members)
{
    MdComm *comm = members->program->comm;
    MdError *err = &members->program->err;
    const int count = members->sweep.member_count;
    Dealer dealer = {.members = members, .ranks = md_comm_size(comm), .rank = md_comm_rank(comm)};
    bool well = (dealer.rooms = md_allocate(dealer.ranks, sizeof(Room), "a sweep", err)) &&
                (dealer.reports = md_allocate(dealer.ranks, sizeof(Report), "a sweep", err)) &&
                (dealer.holder = md_allocate(count, sizeof(int), "a sweep", err)) &&
                room_measure(members, dealer.rooms) &&
                (dealer.jobs = md_allocate(dealer.rooms[dealer.rank].slots, sizeof(Job), "a sweep", err)) &&
                md_comm_agree(comm, err);
    if (well)
        go_round(&dealer);
    for (int member = 0; well && member < count; member++)
        well = md_comm_broadcast(comm, dealer.holder[member], &members->outcomes[member], sizeof(Outcome), err);
    free(dealer.rooms);
    free(dealer.reports);
    free(dealer.holder);
    free(dealer.jobs);
    return well;
}
