/* The processes of a run, and bytes sent between them. Sending and receiving do not spin while
 * they wait. A failure of MPI itself aborts the run. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Consecutive ranks. */
typedef struct tvbo_group {
    int first, size;
} tvbo_group;

/* Collective. They work without a launcher too. */
void tvbo_world_start(int *argc, char ***argv);
void tvbo_world_finish(void);

/* Ends every process. */
_Noreturn void tvbo_world_abort(int exit_status);

int tvbo_world_rank(void);
int tvbo_world_size(void);
const char *tvbo_mpi_version(void);

/* Messages between two ranks arrive in order. Nothing is sent for 0 bytes. */
void tvbo_world_send(int rank, const void *data, size_t bytes);
void tvbo_world_receive(int rank, void *data, size_t bytes);

/* Whether a message is waiting, and from whom. */
bool tvbo_world_probe(int *rank);

/* Collective, and they spin: how many ranks share this one's node, and the least of all values. */
int tvbo_world_node_size(void);
double tvbo_world_least(double value);

/* From rank 0, without waiting; and on another rank, whether one has come. */
void tvbo_world_alert(int rank);
bool tvbo_world_alerted(void);
