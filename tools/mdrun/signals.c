#include "tools/mdrun/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

static const struct {
    int number;
    const char *name;
} STOP_SIGNALS[] = {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}, {SIGHUP, "SIGHUP"}, {0, NULL}};

/* Atomic, since any thread may take the signal. */
static atomic_int pending, deferred, early_status;

static void note_signal(int number)
{
    static const char MESSAGE[] = STOPPED_WHILE_SETTING_UP;
    pending = number;
    if (deferred)
        return;
    const ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    (void)written;
    _exit(early_status);
}

void signals_catch(int status)
{
    early_status = status;
    const struct sigaction catching = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (int k = 0; STOP_SIGNALS[k].name; k++) {
        struct sigaction before;
        sigaction(STOP_SIGNALS[k].number, NULL, &before);
        const bool under_nohup = STOP_SIGNALS[k].number == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(STOP_SIGNALS[k].number, &catching, NULL);
    }
    /* A file size limit then shows as a failed write, and a closed log does not end the run. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void signals_defer(void)
{
    deferred = 1;
}

int signals_pending(void)
{
    return pending;
}

const char *signals_name(int number)
{
    int k = 0;
    while (STOP_SIGNALS[k].name && STOP_SIGNALS[k].number != number)
        k++;
    return STOP_SIGNALS[k].name;
}
