#include "python/modules.h"

#include "base/list.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The log's descriptor lies above those that a child is given, so that none takes its place. */
enum { LEAST_DESCRIPTOR = 10 };

static tvbo_status log_failure(tvbo_error *err)
{
    return tvbo_fail(err, TVBO_IO_FAILED, "cannot keep a list of the plug-ins' modules: %s",
                     strerror(errno));
}

tvbo_status tvbo_module_log_create(int *log, tvbo_error *err)
{
    FILE *file = tmpfile();
    if (!file)
        return log_failure(err);
    *log = fcntl(fileno(file), F_DUPFD_CLOEXEC, LEAST_DESCRIPTOR);
    fclose(file);
    return *log >= 0 && fcntl(*log, F_SETFL, O_APPEND) == 0 ? TVBO_OK : log_failure(err);
}

tvbo_status tvbo_module_log_add(int log, const char *modules, uint64_t plugin, tvbo_error *err)
{
    for (const char *end; (end = strchr(modules, '\n')); modules = end + 1)
        if (strtoull(modules, NULL, 16) == plugin &&
            write(log, modules, (size_t)(end + 1 - modules)) < 0)
            return log_failure(err);
    return TVBO_OK;
}

tvbo_status tvbo_module_log_read(int log, tvbo_arena *arena, char **modules, tvbo_error *err)
{
    struct stat about;
    if (fstat(log, &about) != 0)
        return log_failure(err);
    *modules = TVBO_NEW(arena, char, (size_t)about.st_size + 1);
    TVBO_TRY(tvbo_arena_check(arena, err));
    return pread(log, *modules, (size_t)about.st_size, 0) < 0 ? log_failure(err) : TVBO_OK;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Two lines that are about one module differ only after their last blank. */
static tvbo_status check_distinct(const char *earlier, const char *line, tvbo_error *err)
{
    const char *name = strchr(line, ' '), *hash = strrchr(line, ' ');
    if (name == hash || strncmp(earlier, line, (size_t)(hash + 1 - line)) != 0)
        return TVBO_OK;
    return tvbo_refuse(
        err, "", "a plug-in's file%.*s differs from the one that other rows were computed with",
        (int)(hash - name), name);
}

tvbo_status tvbo_join_modules(tvbo_arena *arena, const char *first, const char *second,
                              const char **joined, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_list list = TVBO_LIST(&scratch, const char *);
    char *rest = tvbo_format(&scratch, "%s%s", first, second);
    char *end = TVBO_NEW(arena, char, strlen(first) + strlen(second) + 1);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(tvbo_arena_check(arena, err));
    *joined = end;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        TVBO_TRY(tvbo_list_append(&list, (const void *)&line, 1, err));
    const char **lines = (const char **)list.items;
    if (list.count > 0)
        qsort((void *)lines, list.count, sizeof *lines, by_text);
    for (size_t i = 0; i < list.count; i++) {
        if (i > 0 && strcmp(lines[i - 1], lines[i]) == 0)
            continue;
        TVBO_TRY(check_distinct(i > 0 ? lines[i - 1] : "", lines[i], err));
        end = stpcpy(stpcpy(end, lines[i]), "\n");
    }
    return TVBO_OK;
}
