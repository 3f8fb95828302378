#include "store/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const double MOST_BYTES = 4e12;

static tvbo_status write_failure(const tvbo_claim *claim, tvbo_error *err)
{
    return tvbo_fail(err, TVBO_IO_FAILED, "cannot write %s: %s", claim->path, strerror(errno));
}

/* A link is followed, since renaming would replace the link itself. */
static tvbo_status find_target(tvbo_claim *claim, tvbo_error *err)
{
    const char *path = claim->path;
    struct stat found;
    if (realpath(path, claim->target)) {
        if (stat(claim->target, &found) != 0 || !S_ISREG(found.st_mode))
            return tvbo_refuse(err, "", "%s is not a regular file; choose another --output", path);
        return TVBO_OK;
    }
    const int cause = errno;
    if (cause == ENOENT && lstat(path, &found) == 0)
        return tvbo_refuse(err, "", "%s is a link to nothing; give its target as --output", path);
    if (cause != ENOENT || !*path || path[strlen(path) - 1] == '/')
        return tvbo_refuse(err, "", "cannot write `%s`: %s", path, strerror(cause));
    snprintf(claim->target, sizeof claim->target, "%s", path);
    return TVBO_OK;
}

/* Without O_CREAT, a missing file leaves *lock at −1. A file system with no locks is let through.
 */
static tvbo_status lock_file(const tvbo_claim *claim, const char *file, int flags, int *lock,
                             tvbo_error *err)
{
    const int descriptor = open(file, O_RDWR | O_CLOEXEC | flags, 0666);
    if (descriptor < 0 && errno == ENOENT && !(flags & O_CREAT))
        return TVBO_OK;
    if (descriptor < 0 && (errno == ENOSPC || errno == EDQUOT))
        return write_failure(claim, err);
    if (descriptor < 0)
        return tvbo_refuse(err, "", "cannot write %s: %s", claim->path, strerror(errno));
    struct stat held, named;
    const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (taken || fstat(descriptor, &held) != 0 || stat(file, &named) != 0 ||
        held.st_ino != named.st_ino) {
        close(descriptor);
        return tvbo_refuse(err, "",
                           "another program is using %s; close it, or choose another --output",
                           claim->path);
    }
    *lock = descriptor;
    return TVBO_OK;
}

/* Whoever may rename a file into place holds the draft's lock, so it is taken first. */
tvbo_status tvbo_claim_take(const char *path, tvbo_claim *claim, tvbo_error *err)
{
    *claim = (tvbo_claim){.path = path, .target_lock = -1, .draft_lock = -1};
    TVBO_TRY(find_target(claim, err));
    snprintf(claim->draft, sizeof claim->draft, "%s.tvbo-draft", claim->target);
    TVBO_TRY(lock_file(claim, claim->draft, O_CREAT | O_NOFOLLOW, &claim->draft_lock, err));
    if (ftruncate(claim->draft_lock, 0) != 0) /* what a killed run has left */
        return write_failure(claim, err);
    TVBO_TRY(lock_file(claim, claim->target, 0, &claim->target_lock, err));
    struct stat old;
    claim->exists =
        claim->target_lock >= 0 && fstat(claim->target_lock, &old) == 0 && old.st_size > 0;
    if (claim->exists)
        fchmod(claim->draft_lock, old.st_mode & 0777);
    return TVBO_OK;
}

static const char advice[] = "lower replications, record or trace";

tvbo_status tvbo_check_file_size(double bytes, tvbo_error *err)
{
    if (bytes > MOST_BYTES)
        return tvbo_refuse(err, "", "the result would take %.3g GB, and the limit is %.0f GB; %s",
                           bytes / 1e9, MOST_BYTES / 1e9, advice);
    return TVBO_OK;
}

tvbo_status tvbo_claim_check_room(const tvbo_claim *claim, double bytes, tvbo_error *err)
{
    TVBO_TRY(tvbo_check_file_size(bytes, err));
    struct statvfs disk;
    if (fstatvfs(claim->draft_lock, &disk) != 0 || disk.f_blocks == 0) /* some report no size */
        return TVBO_OK;
    const double size = (double)disk.f_blocks * (double)disk.f_frsize,
                 room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes > size)
        return tvbo_refuse(err, "", "%s would take %.3g GB, and the whole disk has %.3g GB; %s",
                           claim->path, bytes / 1e9, size / 1e9, advice);
    if (bytes > room)
        return tvbo_fail(err, TVBO_IO_FAILED,
                         "cannot write %s: %s: it takes %.3g MB, and %.3g MB are free", claim->path,
                         strerror(ENOSPC), bytes / 1e6, room / 1e6);
    return TVBO_OK;
}

tvbo_status tvbo_claim_copy(const tvbo_claim *claim, const char *source, tvbo_error *err)
{
    const int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return tvbo_refuse(err, "", "cannot read %s: %s", source, strerror(errno));
    if (flock(from, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(from);
        return tvbo_refuse(err, "", "%s is still being written", source);
    }
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(claim->draft_lock, from, NULL, 1 << 30);
    const tvbo_status status = sent < 0 ? write_failure(claim, err) : TVBO_OK;
    close(from);
    return status;
}

tvbo_status tvbo_claim_publish(tvbo_claim *claim, tvbo_error *err)
{
    if (rename(claim->draft, claim->target) != 0)
        return write_failure(claim, err);
    if (claim->target_lock >= 0)
        close(claim->target_lock);
    claim->target_lock = claim->draft_lock;
    claim->draft_lock = -1;

    char copy[PATH_MAX]; /* the new name is in the folder, so that is synced too */
    const int folder =
        open(dirname(memcpy(copy, claim->target, sizeof copy)), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return TVBO_OK;
}

void tvbo_claim_drop_draft(tvbo_claim *claim)
{
    if (claim->draft_lock < 0)
        return;
    unlink(claim->draft);
    close(claim->draft_lock);
    claim->draft_lock = -1;
}

void tvbo_claim_release(tvbo_claim *claim)
{
    tvbo_claim_drop_draft(claim);
    if (claim->target_lock >= 0)
        close(claim->target_lock);
    claim->target_lock = -1;
}
