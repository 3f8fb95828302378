/* A file lock is the sole right to write a result file. A new file is built as a draft beside it
 * and then renamed, so the path never holds half a file, and an old one stays until the new one is
 * whole.
 *
 * The locks are our own, since clusters often switch HDF5's off. Some file systems honour none
 * across nodes, and none stops `rm`, so a lock also keeps its file open and can save it from losing
 * its name.
 *
 * Take the lock; build and publish the draft, or drop it; write the file; call tvbo_file_lock_keep;
 * and release the lock. */
#pragma once

#include "base/error.h"

#include <limits.h>

typedef struct tvbo_file_lock {
    const char *path; /* as the user gave it */
    char target[PATH_MAX], draft[PATH_MAX + 16];
    _Atomic int target_lock, draft_lock; /* descriptors, or −1 */
    bool exists;                         /* a file that is not empty was there */
} tvbo_file_lock;

/* Takes the lock, which borrows the path. It refuses a path that another program has open, or that
 * cannot be written. Release the lock whatever this returns. */
tvbo_status tvbo_file_lock_take(const char *path, tvbo_file_lock *lock, tvbo_error *err);

/* Refuses a file that would pass the limit on the size of result files. */
tvbo_status tvbo_check_file_size(double bytes, tvbo_error *err);

/* Refuses a file that is past that limit, or larger than the whole disk. If the disk is only too
 * full, it fails instead. */
tvbo_status tvbo_file_lock_check_room(const tvbo_file_lock *lock, double bytes, tvbo_error *err);

/* Makes the draft a copy of another file, which must not be live. */
tvbo_status tvbo_file_lock_copy(const tvbo_file_lock *lock, const char *source, tvbo_error *err);

/* Starts another draft, as a copy of the locked file itself. */
tvbo_status tvbo_file_lock_redraft(tvbo_file_lock *lock, tvbo_error *err);

/* Refuses if, in spite of the locks, another program has put its own file or draft in their place.
 */
tvbo_status tvbo_file_lock_check(const tvbo_file_lock *lock, tvbo_error *err);

/* Renames the draft, which must be synced, to the path. */
tvbo_status tvbo_file_lock_publish(tvbo_file_lock *lock, tvbo_error *err);

/* Makes sure that the path still names the locked file, which must be synced. One that was deleted
 * or moved is put back, which sets *restored. One that was replaced is saved under another name,
 * and the call fails with that name. */
tvbo_status tvbo_file_lock_keep(tvbo_file_lock *lock, bool *restored, tvbo_error *err);

/* Removes any draft that the lock holds. Another thread may call this, just before the process
 * ends. */
void tvbo_file_lock_remove_draft(const tvbo_file_lock *lock);

void tvbo_file_lock_drop_draft(tvbo_file_lock *lock);
void tvbo_file_lock_release(tvbo_file_lock *lock);
