/* When the host's loops that make and load particles are shared among threads. */
#ifndef MD_MODEL_THREADS_H
#define MD_MODEL_THREADS_H

/* For fewer particles, waking the threads takes longer than the loop. */
enum { MD_PARTICLES_WORTH_THREADS = 200000 };

#endif
