#include "store/create.h"

#include "store/structure.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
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
static tvbo_status check_unused(const char *file, const char *path, tvbo_error *err)
{
    const int descriptor = open(file, O_RDONLY);
    if (descriptor < 0)
        return TVBO_OK;
    const bool locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return locked ? tvbo_refuse(err, "", "another program is writing %s; choose another --output",
                                path)
                  : TVBO_OK;
}

static bool is_result_file(const char *path)
{
    tvbo_h5_start();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const bool ours =
        H5Aexists(file, "format_version") > 0 && H5Lexists(file, "cells", H5P_DEFAULT) > 0;
    H5Fclose(file);
    return tvbo_h5_check(path, &(tvbo_error){0}) == TVBO_OK && ours;
}

/* A link is followed, since renaming would replace the link itself. */
static tvbo_status find_target(const char *path, char target[PATH_MAX], tvbo_error *err)
{
    if (realpath(path, target))
        return TVBO_OK;
    const int cause = errno;
    struct stat link;
    if (cause == ENOENT && lstat(path, &link) == 0)
        return tvbo_refuse(err, "", "%s is a link to nothing; give its target as --output", path);
    if (cause != ENOENT || !*path || path[strlen(path) - 1] == '/')
        return tvbo_refuse(err, "", "cannot write `%s`: %s", path, strerror(cause));
    snprintf(target, PATH_MAX, "%s", path);
    return TVBO_OK;
}

tvbo_status tvbo_store_check_path(const char *path, bool overwrite, tvbo_error *err)
{
    char target[PATH_MAX];
    double room = 0;
    TVBO_TRY(find_target(path, target, err));
    TVBO_TRY(free_bytes(target, &room, err));
    struct stat existing;
    if (stat(target, &existing) != 0)
        return TVBO_OK;
    if (!S_ISREG(existing.st_mode))
        return tvbo_refuse(err, "", "%s is not a regular file; choose another --output", path);
    TVBO_TRY(check_unused(target, path, err));
    if (!overwrite)
        return refuse_existing(path, err);
    if (existing.st_size > 0 && !is_result_file(target))
        return tvbo_refuse(err, "", "%s is not a result file, so --overwrite leaves it alone",
                           path);
    return TVBO_OK;
}

static tvbo_status build(hid_t file, const char *path, const tvbo_contents *contents,
                         tvbo_error *err)
{
    const tvbo_status status = tvbo_structure_create(file, contents, err);
    H5Fflush(file, H5F_SCOPE_LOCAL); /* only this reports a full disk */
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
                             hid_t *file, tvbo_error *err)
{
    char target[PATH_MAX], draft[PATH_MAX + 32];
    TVBO_TRY(tvbo_store_check_path(path, overwrite, err));
    TVBO_TRY(find_target(path, target, err));
    snprintf(draft, sizeof draft, "%s.tvbo-draft", target);
    TVBO_TRY(check_unused(draft, path, err));
    unlink(draft); /* that a killed run has left */

    double room = 0;
    TVBO_TRY(free_bytes(target, &room, err));
    const double bytes = tvbo_structure_bytes(contents);
    if (bytes > room)
        return tvbo_refuse(err, "",
                           "%s would take %.3g GB and the disk has %.3g GB free; lower "
                           "replications, record or trace",
                           path, bytes / 1e9, room / 1e9);

    tvbo_h5_start();
    *file = tvbo_h5_create(draft);
    TVBO_TRY(tvbo_h5_check(path, err));
    tvbo_status status = build(*file, path, contents, err);
    if (status == TVBO_OK)
        status = publish(draft, target, overwrite, err);
    if (status != TVBO_OK) {
        unlink(draft);
        H5Fclose(*file);
    }
    return status;
}
