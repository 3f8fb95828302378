#include "readers/edges.h"

#include "readers/lines.h"
#include "readers/remarks.h"

#include <math.h>
#include <stdlib.h>

tvbo_status tvbo_list_edge(tvbo_list *listed, tvbo_edge edge, tvbo_error *err)
{
    if (!isfinite(edge.weight) || edge.weight < 0)
        return tvbo_refuse(err, "", "expected a finite weight that is not negative, not %g",
                           edge.weight);
    TVBO_TRY(tvbo_check_limit(listed->count + 1, TVBO_MOST_EDGES, "edges", err));
    return tvbo_list_append(listed, &edge, 1, err);
}

/* Weights are ordered too, so that their mean rounds alike for any order of the rows. */
static int by_pair_and_weight(const void *a, const void *b)
{
    const tvbo_edge *x = a, *y = b;
    if (x->from != y->from)
        return x->from - y->from;
    if (x->to != y->to)
        return x->to - y->to;
    return (x->weight > y->weight) - (x->weight < y->weight);
}

/* Turns every edge to run upwards, and gives the number that are no self-loops. */
static size_t orient(size_t count, tvbo_edge *edges)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const tvbo_edge edge = edges[i];
        if (edge.from != edge.to)
            edges[kept++] =
                edge.from < edge.to ? edge : (tvbo_edge){edge.to, edge.from, edge.weight};
    }
    return kept;
}

/* Exact for equal weights, and free of overflow. */
static double mean_weight(size_t count, const tvbo_edge *edges)
{
    double excess = 0;
    for (size_t i = 1; i < count; i++)
        excess += (edges[i].weight - edges[0].weight) / (double)count;
    return fmin(edges[0].weight + excess, edges[count - 1].weight);
}

tvbo_status tvbo_join_edges(tvbo_arena *arena, tvbo_list *listed, tvbo_graph *graph,
                            tvbo_remarks *remarks, tvbo_error *err)
{
    tvbo_edge *edges = listed->items;
    const size_t count = orient(listed->count, edges);
    tvbo_remark_count(remarks, "self-loops dropped", listed->count - count);
    if (count > 0)
        qsort(edges, count, sizeof *edges, by_pair_and_weight);

    size_t unequal = 0, repeated = 0, weightless = 0;
    listed->count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        tvbo_edge pair = edges[start];
        while (end < count && edges[end].from == pair.from && edges[end].to == pair.to)
            end++;
        unequal += edges[end - 1].weight != pair.weight;
        repeated += end - start > 2;
        pair.weight = mean_weight(end - start, edges + start);
        if (pair.weight > 0)
            edges[listed->count++] = pair;
        else
            weightless++;
    }
    tvbo_remark_count(remarks, "pairs given the mean of unequal weights", unequal);
    tvbo_remark_count(remarks, "pairs listed more than twice and counted once", repeated);
    tvbo_remark_count(remarks, "edges of weight 0 dropped", weightless);
    graph->edge_count = listed->count;
    graph->edges = tvbo_list_copy(arena, listed);
    return tvbo_arena_check(arena, err);
}
