#include "tools/mdrun/display.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "io/output/clock.h"
#include "tools/mdrun/describe.h"

/* With a space before each column, the table takes 80. */
enum { STEP_WIDTH = 10, TIME_WIDTH = 9, COLUMN_WIDTH = 11, COLUMN_COUNT = 6, FULL_WIDTH = 80 };
enum { BAR_WIDTH = 24 };
static const double SECONDS_BETWEEN_BARS = 0.1, SECONDS_BETWEEN_LOG_LINES = 60;

Display display_start(bool quiet, bool is_mute)
{
    /* Flushed by the clock: a write for every line would slow a fast run down. */
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    return (Display){.quiet = quiet || is_mute, .is_mute = is_mute, .on_terminal = isatty(STDOUT_FILENO)};
}

void display_erase_bar(Display *display)
{
    if (display->shows_bar)
        fputs("\r\033[K", stdout);
    display->shows_bar = false;
}

void display_problems(Display *display, const char *label, MdError *problems)
{
    display_erase_bar(display);
    fflush(stdout);
    for (const char *line = problems->text; *line && !display->is_mute;) {
        const size_t length = strcspn(line, "\n");
        fprintf(stderr, "mdrun: %s: %.*s\n", label, (int)length, line);
        line += length + (line[length] == '\n');
    }
    *problems = (MdError){0};
}

const char *display_duration(double seconds, char text[DURATION_CAPACITY])
{
    const double minutes = floor(seconds / 60), hours = floor(minutes / 60);
    if (seconds < 60)
        snprintf(text, DURATION_CAPACITY, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    else if (hours < 1)
        snprintf(text, DURATION_CAPACITY, "%.0f min %.0f s", minutes, floor(seconds - 60 * minutes));
    else if (hours < 48)
        snprintf(text, DURATION_CAPACITY, "%.0f h %.0f min", hours, minutes - 60 * hours);
    else
        snprintf(text, DURATION_CAPACITY, "%.3g days", seconds / 86400);
    return text;
}

static int screen_width(const Display *display)
{
    struct winsize size;
    const bool is_known = display->on_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? size.ws_col : FULL_WIDTH;
}

/* A narrow terminal does without the last ones. */
static int columns_shown(const Display *display)
{
    const int after_time = (screen_width(display) - STEP_WIDTH - 1 - TIME_WIDTH) / (1 + COLUMN_WIDTH);
    return 1 + after_time < COLUMN_COUNT ? 1 + after_time : COLUMN_COUNT;
}

int display_text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

void display_text(int width, const char *text)
{
    printf(" %*s", width + (int)strlen(text) - display_text_width(text), text);
}

static void print_labels(int columns, const char *first, const char *const labels[COLUMN_COUNT])
{
    printf("%*s", STEP_WIDTH, first);
    for (int k = 0; k < columns; k++)
        display_text(k == 0 ? TIME_WIDTH : COLUMN_WIDTH, labels[k]);
    printf("\n");
}

/* A large number is shorter written out than with an exponent. */
void display_cell(int width, double value)
{
    int digits =
        fabs(value) >= 1e7 && snprintf(NULL, 0, "%.0f", value) <= width ? snprintf(NULL, 0, "%.0f", fabs(value)) : 7;
    while (digits > 1 && snprintf(NULL, 0, "%.*g", digits, value) > width)
        digits--;
    printf(" %*.*g", width, digits, value);
}

static void print_row(Display *display, const MdUnits *units, const MdThermo *thermo)
{
    const int columns = columns_shown(display);
    if (display->needs_heading) {
        print_labels(columns, "step",
                     (const char *[]){"time", "temperature", "potential", "conserved", "pressure", "density"});
        if (*units->time)
            print_labels(columns, "",
                         (const char *[]){units->time, units->temperature, units->energy, units->energy,
                                          units->pressure, units->density});
    }
    display->needs_heading = false;
    const double values[COLUMN_COUNT] = {thermo->time,      thermo->temperature, thermo->potential,
                                         thermo->conserved, thermo->pressure,    thermo->density};
    const int step_width = (int)fmax(STEP_WIDTH, printf("%*lld", STEP_WIDTH, (long long)thermo->step));
    for (int k = 0; k < columns; k++)
        display_cell(k == 0 ? TIME_WIDTH + STEP_WIDTH - step_width : COLUMN_WIDTH, values[k]);
    printf("\n");
}

static void print_progress(Display *display, Progress progress, double now)
{
    const double done = progress.done, total = progress.total;
    if (done <= progress.at_start || done >= total)
        return;
    const double rate = (done - progress.at_start) / (now - display->start_clock);
    display_erase_bar(display);
    /* A line that wrapped could not be erased. */
    const int width = screen_width(display);
    const int bar_width = display->on_terminal && width >= FULL_WIDTH ? BAR_WIDTH : 0;
    for (int k = 0; k < bar_width; k++)
        printf("%s%c%s", k == 0 ? "[" : "", k + 1 <= BAR_WIDTH * done / total ? '#' : '-',
               k + 1 == BAR_WIDTH ? "] " : "");
    char pace[FULL_WIDTH / 2], left[DURATION_CAPACITY], text[2 * FULL_WIDTH];
    if (progress.runs > 0)
        snprintf(pace, sizeof pace, "%d of %d runs", progress.runs_ended, progress.runs);
    else
        snprintf(pace, sizeof pace, "%.*f steps/s", rate < 100 ? 2 : 0, rate);
    snprintf(text, sizeof text, "%.0f%% done, %s, %s left", floor(100 * done / total), pace,
             display_duration(ceil((total - done) / rate), left));
    printf("%.*s%s", width - 1 - (bar_width ? bar_width + 3 : 0), text, display->on_terminal ? "" : "\n");
    display->shows_bar = display->on_terminal;
    display->progress_clock = now;
}

void display_progress(Display *display, Progress progress)
{
    const double now = clock_seconds();
    if (display->quiet || now - display->flush_clock < SECONDS_BETWEEN_BARS)
        return;
    if (display->on_terminal || now - display->progress_clock >= SECONDS_BETWEEN_LOG_LINES)
        print_progress(display, progress, now);
    fflush(stdout);
    display->flush_clock = now;
}

static void print_stage(Display *display, const Run *run)
{
    printf("\n");
    if (run->rerun)
        printf("Evaluating the frames of %s\n", run->request.rerun);
    else
        describe_stage(&run->input->model, (int)md_progress(run->simulation)->stage);
    display->needs_heading = true;
}

void display_judge_minimum(const Run *run, const MdThermo *thermo, MdError *warnings)
{
    const MdProgress *progress = md_progress(run->simulation);
    if (run->input->model.stages[progress->stage].minimizer.enabled && !progress->converged)
        md_fail(warnings, MD_FAILURE,
                "stage %lld has not converged in %lld steps: the largest force is %.3g and the pressure %.6g; raise "
                "`max_steps` or `force_tolerance`, and check that the system can bear any `pressure` asked for",
                (long long)progress->stage + 1, (long long)(progress->step - progress->stage_first_step),
                thermo->largest_force, thermo->pressure);
}

/* A minimisation that fell short is a warning, which --quiet does not hide. */
static void print_minimum(Display *display, const Run *run, const MdThermo *thermo)
{
    const MdModel *model = &run->input->model;
    const MdProgress *progress = md_progress(run->simulation);
    const char *energy = md_units(model->units)->energy;
    MdError warning = {0};
    if (!model->stages[progress->stage].minimizer.enabled)
        return;
    display_judge_minimum(run, thermo, &warning);
    if (progress->converged && !display->quiet)
        printf("Converged in %lld steps: potential energy %.10g%s%s, largest force %.3g\n",
               (long long)(progress->step - progress->stage_first_step), thermo->potential, space_before(energy),
               energy, thermo->largest_force);
    display_problems(display, "warning", &warning);
}

void display_begin(Display *display, const Run *run, const RunNews *news)
{
    display->start_clock = display->progress_clock = clock_seconds();
    if (display->quiet)
        return;
    const bool resumes = run->source != RESUME_NOTHING;
    if (resumes)
        printf("Restart    from step %.0f%s\n", run->start_steps, run_is_finished(run) ? ", which is the last" : "");
    if (!resumes || !md_stage_finished(run->simulation))
        print_stage(display, run);
    if (news->wrote_row)
        print_row(display, md_units(run->input->model.units), &news->thermo);
    fflush(stdout);
}

void display_row(void *display, const Run *run, const MdThermo *thermo)
{
    display_erase_bar(display);
    if (!((Display *)display)->quiet)
        print_row(display, md_units(run->input->model.units), thermo);
}

void display_news(Display *display, const Run *run, const RunNews *news)
{
    if (news->began_stage || news->wrote_row || news->ended_stage)
        display_erase_bar(display);
    if (news->began_stage && !display->quiet)
        print_stage(display, run);
    if (news->wrote_row && !display->quiet)
        print_row(display, md_units(run->input->model.units), &news->thermo);
    if (news->ended_stage)
        print_minimum(display, run, &news->thermo);

    Progress progress = {.at_start = run->start_steps};
    run_count_steps(run, &progress.done, &progress.total);
    display_progress(display, progress);
}

void display_end(Display *display, const Run *run, const char *stop_reason)
{
    if (display->quiet)
        return;
    display_erase_bar(display);
    const Summary summary = run_summary(run);
    const StageRecord total = summary_total(&summary);
    char spent[DURATION_CAPACITY];
    if (stop_reason)
        printf("\nStopped by %s, with a checkpoint after", stop_reason);
    else
        printf("\nFinished");
    printf(" %lld %s in %s", (long long)total.steps, run->rerun ? "frames" : "steps",
           display_duration(total.loop_seconds, spent));
    if (total.steps > 0 && !run->rerun)
        printf(": %.4g million particle-steps per second",
               summary_particle_steps(summary.model, &total) / total.loop_seconds / 1e6);
    const double ns_per_day = summary_ns_per_day(&summary, 0, summary.stage_count);
    if (ns_per_day > 0)
        printf(ns_per_day < 1e3 ? ", %.4g ns/day" : ", %.0f ns/day", ns_per_day);
    printf("\n%s %s\n", stop_reason ? "Add --restart to continue in" : "The results are in", run->request.folder);
}
