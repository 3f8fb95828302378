/* An appendix holds what a live file has no place for: curves under a new name, and modules that a
 * plug-in has newly loaded. HDF5 cannot add to a file's structure in a way that survives a kill,
 * and copying a large file to a draft takes seconds. So such additions are first appended after
 * the end of HDF5's part of the file, which HDF5 ignores, and a later copy moves them into place.
 *
 * The dataset /appendix_bytes says how much of the appendix the flagged rows rest on, so that its
 * loss is noticed. This header is private to its folder. */
#pragma once

#include "store/h5.h"

typedef struct tvbo_appendix {
    int descriptor; /* of the file; it is borrowed */
    uint64_t start, bytes;
    uint64_t needed; /* the value of /appendix_bytes */
} tvbo_appendix;

/* An addition is one name's curves in some rows of a cell or, if it has no name, the text of some
 * modules. */
typedef struct tvbo_addition {
    int64_t checksum; /* of the other members and the data */
    size_t cell, bytes;
    tvbo_range rows;
    tvbo_note_name name;
} tvbo_addition;

/* Finds the appendix of a file that has just been opened. Its `bytes` may end in an addition that a
 * kill has cut short. */
tvbo_appendix tvbo_appendix_of(hid_t file);

/* Appends an addition with its data. It is on the disk after the file's next sync. */
tvbo_status tvbo_appendix_add(tvbo_appendix *appendix, tvbo_addition addition, const void *data,
                              tvbo_error *err);

/* Sets /appendix_bytes, which a draft gains if it lacks it. */
void tvbo_appendix_note_size(hid_t file, uint64_t bytes);

/* The data may be changed, and is followed by a zero byte. */
typedef tvbo_status (*tvbo_addition_visit)(void *context, const tvbo_addition *addition, void *data,
                                           tvbo_error *err);

/* Visits the additions in order, up to the first that is damaged, and tells whether those are all
 * that are needed. */
tvbo_status tvbo_appendix_read(const tvbo_appendix *appendix, tvbo_addition_visit visit,
                               void *context, bool *is_whole, tvbo_error *err);
