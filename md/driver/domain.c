/* Decides which rank owns each particle, and hands particles and ghosts over at a list build. */
#include <omp.h>
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"

/* The cuts move once the fullest rank has this many times the mean, but at most at every so many builds. */
static const double MOST_IMBALANCE = 1.05;
enum { BUILDS_BETWEEN_BALANCES = 4 };

bool check_decomposable(const MdModel *model, MdError *err)
{
    static const char *const METHODS[] = {[MD_DIRECT] = "`direct` (all pairs)",
                                          [MD_EWALD] = "`ewald`",
                                          [MD_PME] = "`pme`",
                                          [MD_LIENARD_WIECHERT] = "`lienard-wiechert` (all pairs)"};
    const MdCoulombMethod method = model->coulomb.method;
    const char *feature = md_system_has_links(&model->system)        ? "molecules"
                          : md_electron_cells(&model->electrons) > 0 ? "`electrons`"
                          : model->emission.count > 0                ? "`emitters`"
                                                                     : METHODS[method];
    return !model->system.team || !feature ||
           md_fail(err, MD_BAD_INPUT, "%s cannot be divided between ranks; run on one", feature);
}

Domain *domain_create(MdTeam *team, MdError *err)
{
    const char *what = "the ranks' regions";
    Domain *domain = md_allocate(1, sizeof *domain, what, err);
    if (!domain)
        return NULL;
    domain->team = domain->bisection.team = team;
#define ALLOCATE(array) (domain->array = md_allocate(team->size, sizeof *domain->array, what, err))
    if (ALLOCATE(bisection.cut) && ALLOCATE(to_each) && ALLOCATE(from_each) && ALLOCATE(addressees) &&
        ALLOCATE(addressee_ranks) && ALLOCATE(chosen) && ALLOCATE(sends) && ALLOCATE(receives))
        return domain;
#undef ALLOCATE
    domain_destroy(domain);
    return NULL;
}

void domain_destroy(Domain *domain)
{
    if (!domain)
        return;
    free(domain->bisection.cut);
    free(domain->to_each);
    free(domain->from_each);
    free(domain->addressees);
    free(domain->addressee_ranks);
    free(domain->chosen);
    free(domain->sends);
    free(domain->receives);
    free(domain);
}

static bool balance(MdSimulation *sim, const MdState *state, MdError *err)
{
    double width[3];
    box_widths(sim->control.baths.edge, width);
    return bisect_box(&sim->domain->bisection, state, width, err);
}

static int owner_of(const void *traveller, const void *bisection)
{
    return rank_at(bisection, ((const Traveller *)traveller)->anchor);
}

bool send_to_owners(MdSimulation *sim, const MdState *state, bool keeps_cuts, MdRows *travellers, MdError *err)
{
    Domain *domain = sim->domain;
    for (int axis = 0; axis < 3; axis++)
        domain->bisection.periodic[axis] = sim->frame.boundary[axis] == MD_PERIODIC;
    if (!(keeps_cuts && adopt_cuts(&domain->bisection, state)) && !balance(sim, state, err))
        return false;
    if (!md_team_route(domain->team, travellers, owner_of, &domain->bisection, err))
        return false;
    domain->territory.owned = (int)travellers->count;
    domain->most_owned = 0;
    return true;
}

/* It goes by what a state holds, so that a restart moves the cuts at the same builds. */
static bool keep_balance(MdSimulation *sim, int64_t step, const Resort *resort, MdError *err)
{
    const Domain *domain = sim->domain;
    const double mean = (double)sim->total / domain->team->size;
    if (resort->keeps_anchors || sim->progress.rebuilds % BUILDS_BETWEEN_BALANCES != 0 ||
        (double)domain->most_owned <= MOST_IMBALANCE * mean + 1)
        return true;
    MdState state = {0};
    const bool has_room = md_state_allocate(&state, domain->territory.owned, 0, err);
    if (has_room)
        sim->backend->ops->read(sim->backend, step, 0, &state);
    memcpy(state.quantum, resort->quantum, sizeof state.quantum);
    const bool balanced = has_room && balance(sim, &state, err);
    md_state_free(&state);
    return balanced;
}

/* Every other rank whose region, with a margin, overlaps `among`. */
static void address(Domain *domain, const double margin[3], double times, Choice *choice)
{
    choice->addressees = domain->addressees;
    choice->addressee_count = 0;
    for (int rank = 0; rank < domain->team->size; rank++) {
        const Region region = region_with_margin(region_of_rank(&domain->bisection, rank), margin, times);
        if (rank != domain->team->rank && regions_overlap(&region, &choice->among)) {
            domain->addressees[choice->addressee_count] = region;
            domain->addressee_ranks[choice->addressee_count++] = rank;
        }
    }
}

static int64_t sum_of(const int64_t *counts, int size)
{
    int64_t sum = 0;
    for (int rank = 0; rank < size; rank++)
        sum += counts[rank];
    return sum;
}

/* Sends copies of the chosen particles, and adds those that come behind the `present` ones. */
static bool trade(MdSimulation *sim, int64_t step, const Choice *choice, int present, int *sent, int *received,
                  MdError *err)
{
    Domain *domain = sim->domain;
    Backend *backend = sim->backend;
    MdTeam *team = domain->team;
    memset(domain->chosen, 0, team->size * sizeof *domain->chosen);
    memset(domain->to_each, 0, team->size * sizeof *domain->to_each);
    backend->ops->choose(backend, step, choice, domain->chosen);
    for (int k = 0; k < choice->addressee_count; k++)
        domain->to_each[domain->addressee_ranks[k]] = domain->chosen[k];
    if (!md_team_transpose(team, domain->to_each, domain->from_each, err))
        return false;
    const int64_t out = sum_of(domain->to_each, team->size), in = sum_of(domain->from_each, team->size);
    if (present + in > MD_MAX_PARTICLES)
        return md_fail(err, MD_FAILURE, "a rank would hold over %d particles; use more ranks", MD_MAX_PARTICLES);
    *sent = (int)out;
    *received = (int)in;

    domain->boxes = backend->ops->open_mail(backend, *received, team->reads_gpu_memory);
    backend->ops->pack(backend, step, CARGO_PARTICLES);
    Control unused;
    if (!backend->ops->wait(backend, &unused, err) || !md_team_agree(team, err))
        return false;
    send_mail(domain, CARGO_PARTICLES);
    backend->ops->unpack(backend, step, CARGO_PARTICLES, *received);
    return true;
}

bool hand_over(MdSimulation *sim, int64_t step, const Resort *resort, LayoutRequest *request, MdError *err)
{
    Domain *domain = sim->domain;
    const double started = omp_get_wtime(), seconds_before = domain->seconds;
    if (!keep_balance(sim, step, resort, err))
        return false;

    /* In list radii. A three-body force on a particle rests on its neighbours' neighbours. */
    const double cutoff = sim->control.cutoff, skin = sim->control.skin;
    const double searched = sim->inspects_lists ? inspection_reach(cutoff, skin) / (cutoff + skin) : 1;
    const double depth = sim->field.count == 0 ? 0 : sim->field.has_three_body ? 2 : searched;
    double reach[3];
    list_reach(request, reach);
    const Region own = region_of_rank(&domain->bisection, domain->team->rank);
    Choice leavers = {.resort = *resort, .among = region_with_margin(own, reach, INFINITY), .except = own};
    Choice ghosts = {.resort = *resort, .among = own, .except = region_with_margin(own, reach, -depth)};

    const int before = domain->territory.owned;
    int left = 0, arrived = 0, shown = 0, seen = 0;
    address(domain, reach, 0, &leavers);
    if (!trade(sim, step, &leavers, before, &left, &arrived, err))
        return false;
    address(domain, reach, depth, &ghosts);
    if (!trade(sim, step, &ghosts, before + arrived, &shown, &seen, err))
        return false;
    domain->territory = (Territory){.is_shared = true,
                                    .own = own,
                                    .core = region_with_margin(own, reach, -searched),
                                    .fringe = region_with_margin(own, reach, 1),
                                    .owned = before - left + arrived,
                                    .ghosts = seen,
                                    .listed_ghosts = sim->field.has_three_body ? seen : 0,
                                    .first_ghost = before + arrived};
    request->count = domain->territory.owned + seen;
    request->window = region_with_margin(own, reach, depth).bounds;

    int64_t fewest = -domain->territory.owned;
    const bool agreed = md_team_least(domain->team, &fewest, 1, err);
    domain->most_owned = -fewest;
    domain->seconds = seconds_before + omp_get_wtime() - started;
    return agreed;
}
