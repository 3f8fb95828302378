#include "readers/surface.h"
#include "readers/words.h"

#include <string.h>

typedef tvbo_status format_reader(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err);

/* By the first word, else by the extension; NULL if neither tells. */
static format_reader *reader_for(tvbo_lines lines)
{
    tvbo_next_filled_line(&lines, '#');
    const char *word = tvbo_next_word(&lines);
    if (tvbo_is_one_of(word, "ply"))
        return tvbo_read_ply;
    if (strstr(word, "OFF"))
        return tvbo_read_off;
    if (tvbo_is_one_of(word, "v vn vt o g s mtllib usemtl") ||
        tvbo_has_extension(lines.name, ".obj"))
        return tvbo_read_obj;
    if (tvbo_has_extension(lines.name, ".off"))
        return tvbo_read_off;
    return tvbo_has_extension(lines.name, ".ply") ? tvbo_read_ply : NULL;
}

tvbo_status tvbo_read_mesh(tvbo_arena *arena, tvbo_file file, tvbo_mesh *mesh,
                           tvbo_numbering *numbering, tvbo_remarks *remarks, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    *remarks = (tvbo_remarks){0};
    tvbo_lines lines;
    TVBO_TRY(tvbo_lines_open(&scratch, file, &lines, err));
    format_reader *read_format = reader_for(lines);
    if (!read_format)
        return tvbo_refuse(err, "", "%s is not an OBJ, OFF or PLY file", file.name);
    tvbo_surface surface = {.positions = TVBO_LIST(&scratch, double[3]),
                            .triangles = TVBO_LIST(&scratch, int32_t[3])};
    TVBO_TRY(read_format(&lines, &surface, err));
    if (surface.triangles.count == 0)
        return tvbo_refuse(err, "", "%s has no faces", file.name);
    if (tvbo_clean_surface(arena, &surface, mesh, numbering, remarks, err) != TVBO_OK)
        return tvbo_add_context(err, "%s", file.name);
    return TVBO_OK;
}
