#include "store/appendix.h"

#include "store/checksum.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char SIZE[] = "appendix_bytes";

/* The size is read before the file's length, since a live run raises them in the other order. */
tvbo_appendix tvbo_appendix_of(hid_t file)
{
    tvbo_appendix appendix = {.descriptor = -1};
    if (H5Lexists(file, SIZE, H5P_DEFAULT) > 0)
        tvbo_h5_read(file, SIZE, H5T_NATIVE_UINT64, (tvbo_range){0}, NULL, &appendix.needed);
    void *descriptor = NULL;
    haddr_t end = 0;
    struct stat about;
    if (H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 && H5Fget_eoa(file, &end) >= 0 &&
        fstat(*(int *)descriptor, &about) == 0) {
        appendix.descriptor = *(int *)descriptor;
        appendix.start = end;
        appendix.bytes = (uint64_t)about.st_size - end;
    }
    return appendix;
}

static int64_t checksum_of(const tvbo_addition *addition, const void *data)
{
    const size_t numbers = offsetof(tvbo_addition, name) - offsetof(tvbo_addition, cell);
    return tvbo_checksum_term(SIZE, (const char *)addition + offsetof(tvbo_addition, cell),
                              numbers) +
           tvbo_checksum_term(addition->name.text, data, addition->bytes);
}

static tvbo_status append(tvbo_appendix *appendix, const char *data, size_t bytes, tvbo_error *err)
{
    for (const char *end = data + bytes; data < end;) {
        const ssize_t written = pwrite(appendix->descriptor, data, (size_t)(end - data),
                                       (off_t)(appendix->start + appendix->bytes));
        if (written < 0)
            return tvbo_fail(err, TVBO_IO_FAILED, "cannot write the result: %s", strerror(errno));
        data += written;
        appendix->bytes += (uint64_t)written;
    }
    return TVBO_OK;
}

tvbo_status tvbo_appendix_add(tvbo_appendix *appendix, tvbo_addition addition, const void *data,
                              tvbo_error *err)
{
    addition.checksum = checksum_of(&addition, data);
    TVBO_TRY(append(appendix, (const char *)&addition, sizeof addition, err));
    return append(appendix, data, addition.bytes, err);
}

void tvbo_appendix_note_size(hid_t file, uint64_t bytes)
{
    if (H5Lexists(file, SIZE, H5P_DEFAULT) > 0)
        tvbo_h5_write(file, SIZE, H5T_NATIVE_UINT64, (tvbo_range){0}, &bytes);
    else
        tvbo_h5_dataset(file, SIZE, "bytes after the end of HDF5's part that await a place in it",
                        H5T_NATIVE_UINT64, &(tvbo_h5_shape){0}, 0, &bytes);
}

static bool read_at(const tvbo_appendix *appendix, uint64_t place, void *data, size_t bytes)
{
    return pread(appendix->descriptor, data, bytes, (off_t)(appendix->start + place)) ==
           (ssize_t)bytes;
}

tvbo_status tvbo_appendix_read(const tvbo_appendix *appendix, tvbo_addition_visit visit,
                               void *context, bool *is_whole, tvbo_error *err)
{
    uint64_t place = 0;
    for (tvbo_addition addition; place < appendix->bytes;
         place += sizeof addition + addition.bytes) {
        if (!read_at(appendix, place, &addition, sizeof addition) ||
            addition.bytes > appendix->bytes)
            break;
        addition.name.text[TVBO_LONGEST_NOTE] = '\0';
        TVBO_SCOPED_ARENA(scratch);
        char *data = TVBO_NEW(&scratch, char, addition.bytes + 1);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        if (!read_at(appendix, place + sizeof addition, data, addition.bytes) ||
            addition.checksum != checksum_of(&addition, data))
            break;
        TVBO_TRY(visit(context, &addition, data, err));
    }
    *is_whole = place >= appendix->needed;
    return TVBO_OK;
}
