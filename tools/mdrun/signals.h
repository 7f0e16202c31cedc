/* Signals ask the run to stop; it does so between two calls of the engine. */
#ifndef TOOLS_MDRUN_SIGNALS_H
#define TOOLS_MDRUN_SIGNALS_H

#define STOPPED_WHILE_SETTING_UP "mdrun: stopped while setting up; nothing was changed\n"

/* Until signals_defer there is nothing to save, so a signal ends the program at once, with `status`. */
void signals_catch(int status);
void signals_defer(void);

/* The number of a signal that has come since, or 0. */
int signals_pending(void);
const char *signals_name(int number);

#endif
