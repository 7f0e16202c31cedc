#include "io/session/handle.h"
int session_add_force(Session *s, const char *n, SessionForce *f) { return !s + !n + !f + 2; }
