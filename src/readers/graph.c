#include "readers/graph_formats.h"

tvbo_status tvbo_read_graph(tvbo_arena *arena, tvbo_file file, const char *weight_column,
                            tvbo_graph *graph, tvbo_remarks *remarks, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    *remarks = (tvbo_remarks){0};
    tvbo_graph_reading reading = {.arena = arena,
                                  .scratch = &scratch,
                                  .file = file,
                                  .weight_column = weight_column,
                                  .graph = graph,
                                  .listed = TVBO_LIST(&scratch, tvbo_edge),
                                  .remarks = remarks};
    TVBO_TRY(tvbo_is_matrix_market(file) ? tvbo_read_matrix_market(&reading, err)
                                         : tvbo_read_edge_list(&reading, err));
    TVBO_TRY(tvbo_join_edges(arena, &reading.listed, graph, remarks, err));
    if (graph->edge_count == 0)
        return tvbo_refuse(err, "", "%s has no edge of positive weight between two vertices",
                           file.name);
    return TVBO_OK;
}
