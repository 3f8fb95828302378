#include "parallel/world.h"

#include "base/clock.h"
#include "base/common.h"

#include <mpi.h>
#include <stdlib.h>

enum { TAG = 0, ALERT_TAG = 2, LONG_MESSAGE = 1 << 22, MOST_AT_ONCE = 1 << 30 };
static const double SECONDS_AWAKE = 1e-3;
static int world_rank, world_size; /* kept, since a second thread may be inside MPI */

void tvbo_world_start(int *argc, char ***argv)
{
    /* Started alone, Open MPI would look for networks and for ssh: slow, and fatal if it has none.
     */
    if (!getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK") && !getenv("PMI_RANK") &&
        !getenv("SLURM_STEP_ID")) {
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_btl", "self", 0);
        /* Runs started alone would share one folder, and each removes it as it ends. */
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    }
    int provided = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
}

void tvbo_world_finish(void)
{
    MPI_Finalize();
}

void tvbo_world_abort(int exit_status)
{
    if (world_size > 1)
        MPI_Abort(MPI_COMM_WORLD, exit_status);
    _Exit(exit_status);
}

int tvbo_world_rank(void)
{
    return world_rank;
}

int tvbo_world_size(void)
{
    return world_size;
}

const char *tvbo_mpi_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    return version;
}

int tvbo_world_node_size(void)
{
    MPI_Comm node = MPI_COMM_NULL;
    int size = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Comm_free(&node);
    return size;
}

double tvbo_world_least(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    return value;
}

/* MPI_Wait alone would use a whole core. But a long message moves in fragments, and only while both
 * ends are inside MPI, and rank 0 loses time whenever the other end of an exchange is asleep. */
static void sleep_until_done(MPI_Request request, size_t bytes)
{
    int done = bytes > LONG_MESSAGE;
    const double bedtime = tvbo_clock() + SECONDS_AWAKE;
    for (double pause = 0; !done;) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        if (!done && tvbo_clock() > bedtime)
            tvbo_idle(&pause);
    }
}

void tvbo_world_send(int rank, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += MOST_AT_ONCE) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend((const char *)data + done, (int)tvbo_min(MOST_AT_ONCE, bytes - done), MPI_BYTE,
                  rank, TAG, MPI_COMM_WORLD, &request);
        sleep_until_done(request, bytes);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

void tvbo_world_receive(int rank, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += MOST_AT_ONCE) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv((char *)data + done, (int)tvbo_min(MOST_AT_ONCE, bytes - done), MPI_BYTE, rank,
                  TAG, MPI_COMM_WORLD, &request);
        sleep_until_done(request, bytes);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

bool tvbo_world_probe(int *rank)
{
    /* Open MPI looks first and makes progress afterwards, so a new message shows on the second try.
     */
    int waiting = 0;
    MPI_Status status = {0};
    for (int attempt = 0; attempt < 2 && !waiting; attempt++)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &waiting, &status);
    *rank = status.MPI_SOURCE;
    return waiting;
}

void tvbo_world_alert(int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, ALERT_TAG,
             MPI_COMM_WORLD); /* Open MPI sends small ones at once */
}

bool tvbo_world_alerted(void)
{
    int waiting = 0;
    MPI_Iprobe(0, ALERT_TAG, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
    if (waiting)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, ALERT_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return waiting;
}
