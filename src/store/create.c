#include "store/create.h"

#include "store/structure.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static tvbo_status refuse_existing(const char *path, tvbo_error *err)
{
    return tvbo_refuse(err, "",
                       "%s exists; choose another --output, or discard it with --overwrite", path);
}

static tvbo_status free_bytes(const char *path, double *bytes, tvbo_error *err)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *folder = dirname(copy);
    struct statvfs disk;
    if (access(folder, W_OK | X_OK) != 0 || statvfs(folder, &disk) != 0)
        return tvbo_refuse(err, "", "cannot write %s: %s", path, strerror(errno));
    /* Some network file systems report no size at all. */
    *bytes = disk.f_blocks > 0 ? (double)disk.f_bavail * (double)disk.f_frsize : 1e300;
    return TVBO_OK;
}

/* HDF5 holds an exclusive flock on a file that it is writing. */
static bool is_being_written(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    const bool locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return locked;
}

tvbo_status tvbo_store_check_path(const char *path, bool overwrite, tvbo_error *err)
{
    double room = 0;
    TVBO_TRY(free_bytes(path, &room, err));
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno == ENOENT && *path && path[strlen(path) - 1] != '/')
            return TVBO_OK;
        return tvbo_refuse(err, "", "cannot write `%s`: %s", path, strerror(errno));
    }
    if (!S_ISREG(existing.st_mode))
        return tvbo_refuse(err, "", "%s is not a regular file; choose another --output", path);
    if (is_being_written(path))
        return tvbo_refuse(err, "", "another program is writing %s; choose another --output", path);
    if (!overwrite)
        return refuse_existing(path, err);
    tvbo_h5_start();
    const bool replaceable = existing.st_size == 0 || H5Fis_hdf5(path) > 0;
    if (tvbo_h5_check(path, err) != TVBO_OK || !replaceable)
        return tvbo_refuse(err, "", "%s is not an HDF5 file, so --overwrite leaves it alone", path);
    return TVBO_OK;
}

static tvbo_status build(const char *draft, const char *path, const tvbo_contents *contents,
                         tvbo_error *err)
{
    const hid_t file = tvbo_h5_file(draft, true);
    TVBO_TRY(tvbo_h5_check(path, err));
    const tvbo_status status = tvbo_structure_create(file, contents, err);
    H5Fflush(file, H5F_SCOPE_LOCAL); /* closing alone does not report a full disk */
    H5Fclose(file);
    TVBO_TRY(tvbo_h5_check(path, err));
    return status;
}

static tvbo_status publish(const char *draft, const char *path, bool overwrite, tvbo_error *err)
{
    if (!overwrite) { /* claims the name, in case another run has taken it meanwhile */
        const int claim = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (claim >= 0)
            close(claim);
        else if (errno == EEXIST)
            return refuse_existing(path, err);
    }
    if (rename(draft, path) != 0)
        return tvbo_fail(err, TVBO_IO_FAILED, "cannot write %s: %s", path, strerror(errno));
    return TVBO_OK;
}

tvbo_status tvbo_create_file(const char *path, bool overwrite, const tvbo_contents *contents,
                             tvbo_error *err)
{
    TVBO_TRY(tvbo_store_check_path(path, overwrite, err));
    double room = 0;
    TVBO_TRY(free_bytes(path, &room, err));
    const double bytes = tvbo_structure_bytes(contents);
    if (bytes > room)
        return tvbo_refuse(err, "",
                           "%s would take %.3g GB and the disk has %.3g GB free; lower "
                           "replications, record or trace",
                           path, bytes / 1e9, room / 1e9);

    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.new", path, (long)getpid());
    tvbo_h5_start();
    tvbo_status status = build(draft, path, contents, err);
    if (status == TVBO_OK)
        status = publish(draft, path, overwrite, err);
    if (status != TVBO_OK)
        unlink(draft);
    return status;
}
