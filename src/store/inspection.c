#include "store/inspection.h"

#include "base/child.h"
#include "store/checksum.h"
#include "store/structure.h"
#include "store/summary.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static char *const requests[] = {
    [TVBO_SOUND_HEADER] = "--inspect-header", [TVBO_SOUND_FRAME] = "--inspect-frame"};

/* The child keeps sending how far it has come: a soundness, plus a share of the way to the next. */
tvbo_status tvbo_inspect(const char *path, tvbo_soundness wanted, tvbo_poll poll,
                         tvbo_soundness *found, tvbo_error *err)
{
    tvbo_child child;
    TVBO_TRY(
        tvbo_child_start((char *[]){"tvbo_mc", requests[wanted], (char *)path, NULL}, &child, err));
    double reached = -1;
    while (reached < (double)wanted && tvbo_socket_receive(child.socket, &reached, sizeof reached))
        tvbo_tell_share(poll, fmax(0, reached - TVBO_SOUND_HEADER));
    tvbo_child_end(&child);
    if (reached < TVBO_UNSOUND)
        return tvbo_fail(err, TVBO_IO_FAILED, "cannot start a process to read %s", path);
    *found = (tvbo_soundness)reached;
    return TVBO_OK;
}

static void tell(int parent, double reached)
{
    tvbo_socket_send(parent, &reached, sizeof reached);
}

/* Each step of reading takes milliseconds, so one that takes this long is spinning. Only the
 * reading thread's processor time counts: a slow disk, a busy node and OpenBLAS's idle threads add
 * nothing. */
static const double STEP_SECONDS = 0.5;
static clockid_t reader_clock;
static _Atomic double step_start;

static double reader_seconds(void)
{
    struct timespec used = {0};
    clock_gettime(reader_clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static bool restart_timer(void *context, double share)
{
    (void)share;
    (void)context;
    atomic_store(&step_start, reader_seconds());
    return true;
}

static void *exit_if_reader_spins(void *context)
{
    (void)context;
    while (reader_seconds() < atomic_load(&step_start) + STEP_SECONDS)
        usleep(20000);
    _exit(EXIT_FAILURE);
}

static void require(bool condition)
{
    if (!condition || tvbo_h5_check("", &(tvbo_error){0}) != TVBO_OK)
        _exit(EXIT_FAILURE);
    restart_timer(NULL, 0);
}

/* Each axis of a dataset has a list of references to its scales. */
static void follow_scales(hid_t dataset, const hvl_t *axes, hssize_t count)
{
    H5O_type_t type = H5O_TYPE_UNKNOWN;
    for (const hvl_t *axis = axes; axis < axes + count; axis++)
        require(axis->len > 0 && H5Rget_obj_type2(dataset, H5R_OBJECT, axis->p, &type) >= 0 &&
                type == H5O_TYPE_DATASET);
}

static herr_t read_attribute(hid_t object, const char *name, const H5A_info_t *info, void *context)
{
    (void)context;
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute),
                space = H5Aget_space(attribute);
    if (H5Tis_variable_str(type) > 0 || H5Tget_class(type) == H5T_VLEN) {
        void *values = calloc(1, (size_t)info->data_size + 1);
        require(values && H5Aread(attribute, type, values) >= 0);
        if (strcmp(name, "DIMENSION_LIST") == 0)
            follow_scales(object, values, H5Sget_simple_extent_npoints(space));
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
        free(values);
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    require(true);
    return 0;
}

static void read_attributes(hid_t object)
{
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_attribute, NULL);
}

static herr_t read_member(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    (void)context;
    if (info->type != H5L_TYPE_HARD) /* A link that the user has added may lead nowhere. */
        return 0;
    const hid_t member = H5Oopen(group, name, H5P_DEFAULT);
    read_attributes(member);
    H5Oclose(member);
    return 0;
}

static void inspect_group(hid_t file, const char *path, bool with_members)
{
    const hid_t group = H5Gopen2(file, path, H5P_DEFAULT);
    if (H5Aexists(group, "checksum") == 0)
        read_attributes(group);
    require(tvbo_checksum_holds(group, (tvbo_poll){.go_on = restart_timer}));
    if (with_members)
        H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_member, NULL);
    H5Gclose(group);
    require(true);
}

static void inspect_frame(hid_t file, int parent)
{
    TVBO_SCOPED_ARENA(arena);
    size_t cells = 0;
    tvbo_summary_row *rows = NULL;
    inspect_group(file, "/", true);
    inspect_group(file, "summary", true);
    require(tvbo_summary_read(file, "", &arena, &cells, &rows, &(tvbo_error){0}) == TVBO_OK);
    require(tvbo_summary_holds(file, cells));
    for (size_t cell = 0; cell < cells; cell++) {
        tell(parent, TVBO_SOUND_HEADER + (double)cell / (double)cells);
        inspect_group(file, tvbo_path_of_cell(cell).text, true);
    }
}

void tvbo_inspect_if_asked(int argc, char **argv)
{
    const bool frame = argc == 3 && strcmp(argv[1], requests[TVBO_SOUND_FRAME]) == 0;
    if (!frame && (argc != 3 || strcmp(argv[1], requests[TVBO_SOUND_HEADER]) != 0))
        return;
    const int parent = tvbo_child_attach();
    /* A crash is an answer, so it leaves neither a message nor a core file. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    tvbo_h5_start();
    require(freopen("/dev/null", "w", stderr) != NULL);
    require(pthread_getcpuclockid(pthread_self(), &reader_clock) == 0);
    pthread_t watchdog;
    require(pthread_create(&watchdog, NULL, exit_if_reader_spins, NULL) == 0);
    tell(parent, TVBO_UNSOUND);

    const hid_t file = tvbo_h5_file(argv[2], TVBO_H5_READ);
    const bool known = H5Aexists(file, "format_version") > 0 &&
                       tvbo_h5_get_integer(file, "format_version") <= TVBO_FORMAT_VERSION;
    if (known)
        inspect_group(file, "/", false);
    tell(parent, TVBO_SOUND_HEADER);
    if (known && frame)
        inspect_frame(file, parent);
    tell(parent, TVBO_SOUND_FRAME);
    _exit(EXIT_SUCCESS);
}
