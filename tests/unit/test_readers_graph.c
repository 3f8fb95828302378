#include "unit/test_readers.h"

#define MATRIX "%%MatrixMarket matrix "

static tvbo_graph graph;
static tvbo_remarks remarks;

static tvbo_status read_graph(const char *text, const char *weight_column)
{
    return tvbo_read_graph(&arena, file_of(text), weight_column, &graph, &remarks, &err);
}

/* `expected` has the labels, then each edge as from-to:weight. */
static void assert_graph(const char *text, const char *weight_column, const char *expected)
{
    assert_ok(read_graph(text, weight_column));
    char found[256] = "";
    for (size_t i = 0; i < graph.vertices; i++)
        tvbo_append(found, sizeof found, "%s|", graph.labels[i]);
    for (const tvbo_edge *edge = graph.edges; edge < graph.edges + graph.edge_count; edge++)
        tvbo_append(found, sizeof found, " %d-%d:%g", edge->from, edge->to, edge->weight);
    if (strcmp(found, expected) != 0)
        fail_msg("%s\ngave `%s`, not `%s`", text, found, expected);
}

UNIT_TEST(files_as_people_save_them_give_one_graph)
{
    const char *const texts[] = {
        "2 10 0.5\n10 7 3\n",
        "7\t10\t3\r10\t2\t.5",
        "  2   10\t0.5 # a note\n\n7 10  3\n10 7 3\n",
        "2 10\t0.5\n10 7\t3\n",
        "2 10 0,5\n10 7 3,0\n",
        "2,\t10,\t0.5,\n10,\t7,\t3,\n",
        "\xEF\xBB\xBF\"from\",\"to\",\"Weight\"\r\n\"2\", \"10\", 0.5\r\n,,\r\n10,7,3\r\n",
        "sep=;\na;b;WEIGHTS\n2;10;0,5\n10;7;3\n",
        "% sym weighted\n% 2 3 3\n2 10 0.5\n10 7 3\n",
        "# Nodes: 3\n# FromNodeId\tToNodeId\tweight\n2 10 0.5\n10 7 3\n",
        "# u v weight\n2.000e+00,1e+01,5.000e-01\n10,7.0,3\n",
        "2 10 {'note': 'a, \\'weight\\': {', 'weight': np.float64(0.5)}\n10 7 {'weight': 3}\n",
        "2,10,{'weight': 0.5, 'at': (1, 2)}\n10,7,{'weight': 3}\n",
        ",a,b,weight\n0,2,10,0.5\n1,10,7,3\n",
        "\"\",\"a\",\"b\",\"weight\"\n\"1\",2,10,0.5\n\"2\",10,7,3\n",
        "\"a\" \"b\" \"weight\"\n\"1\" 2 10 0.5\n\"2\" 10 7 3\n",
        "Source,Target,Type,Id,Label,Weight\n2,10,Undirected,0,,0.5\n10,7,Undirected,1,,3\n",
        "weight,id,target,source\n0.5,1,2,10\n3,2,10,7\n"};
    for (size_t i = 0; i < TVBO_COUNT_OF(texts); i++)
        assert_graph(texts[i], NULL, "2|7|10| 0-2:0.5 1-2:3");
}

UNIT_TEST(labels_are_kept_and_ordered)
{
    const example examples[] = {
        {"9 -3\n-20 007\n99999999999999999999 7\n",
         "-20|-3|007|7|9|99999999999999999999| 0-2:1 1-4:1 3-5:1"},
        {"9 10\n10 a\n", "10|9|a| 0-1:1 0-2:1"},
        {"(0, 1) (0, 2) {}\n(0, 0) (0, 1) {}\n", "(0, 0)|(0, 1)|(0, 2)| 0-1:1 1-2:1"},
        {"New York,\"Paris, \"\"TX\"\"\"\n's-Hertogenbosch,New\xC2\xA0York\n",
         "'s-Hertogenbosch|New York|Paris, \"TX\"| 0-1:1 1-2:1"},
        {"Gate #1\tZürich, HB\t2\n", "Gate #1|Zürich, HB| 0-1:2"},
        {"u v\nv w\n", "u|v|w| 0-1:1 1-2:1"},
        {"source,target\nsource,a\n", "a|source| 0-1:1"},
        {"1 2\n5\n3 3\n", "1|2|3|5| 0-1:1"},
        {"from,to,weight\nc d,,\na,b,2\n", "a|b|c d| 0-1:2"},
        {MATRIX "coordinate pattern symmetric\n%\n4 4 2\n2 1\n4 2\n", "1|2|3|4| 0-1:1 1-3:1"},
        {MATRIX "coordinate integer general\n2 2 2\n1 2 1\n2 1 4\n", "1|2| 0-1:2.5"},
        {MATRIX "array real general\n2 2\n0\n0\n1.5\n0\n", "1|2| 0-1:1.5"},
        {MATRIX "array real symmetric\n3 3\n0\n1\n2\n0\n3\n0\n", "1|2|3| 0-1:1 0-2:2 1-2:3"}};
    for (size_t i = 0; i < TVBO_COUNT_OF(examples); i++)
        assert_graph(examples[i].text, NULL, examples[i].expected);
}

UNIT_TEST(weights_come_only_from_the_chosen_column)
{
    const char *const headed = "from,to,lanes,km\n1,2,3,4\n";
    assert_graph(headed, NULL, "1|2| 0-1:1");
    assert_string_equal(remarks.text, "columns left unused, so every weight is 1: `lanes`, `km`");
    assert_graph(headed, "KM", "1|2| 0-1:4");
    assert_graph(headed, "3", "1|2| 0-1:3");
    assert_graph("# a,b,km\n1,2,3\n", NULL, "1|2| 0-1:1");
    assert_graph("# my small town\n1 2 3\n", "3", "1|2| 0-1:3");
    assert_graph("1 2 -3 4\n", "none", "1|2| 0-1:1");
    assert_graph("1 2 {'weight': 2, 'flow': 5}\n", "flow", "1|2| 0-1:5");
    assert_graph(MATRIX "coordinate real general\n2 2 1\n1 2 -4\n", "none", "1|2| 0-1:1");
    assert_refused(read_graph(headed, "time"), &(example){headed, "f:1: the header has no column"});
    assert_refused(read_graph(headed, "5"), &(example){headed, "no column 5 among the 4"});
    assert_refused(read_graph(headed, "to"), &(example){headed, "column 2 holds vertices"});
    assert_string_equal(err.key, "weight_column");
}

UNIT_TEST(whatever_is_joined_dropped_or_judged_is_remarked_on)
{
    assert_graph("1 2 1\n2 1 2\n1 2 6\n2 2 1\n2 3 0\n", NULL, "1|2|3| 0-1:3");
    const example examples[] = {
        {"1 2\n2 1\n", ""},
        {"1,2,1\n# a, b, 2\n#one,more,note\n#a,2,1\n%b,1,3\n",
         "comments skipped that look like edges, as on line 4 (quote a label that starts with # or "
         "%): 2"},
        {"1 2 1\n2 1 2\n1 2 6\n2 2 1\n2 3 0\n",
         "self-loops dropped: 1; pairs given the mean of unequal weights: 1; pairs listed more "
         "than twice and counted once: 1; edges of weight 0 dropped: 1"},
        {"a,b\nb,c\n", "line 1 is read as an edge, not as a header"},
        {"a,b\n1,2\n", "line 1 is read as a header"},
        {"1,2\n#N/A,3\n", "labels that are no integers, such as `#N/A`: 1"},
        {"1 2 {'weight': 2}\n2 3 {'km': 1}\n",
         "edges with attributes left unused: 1; edges with no weight, given 1: 1"}};
    for (size_t i = 0; i < TVBO_COUNT_OF(examples); i++) {
        assert_ok(read_graph(examples[i].text, NULL));
        assert_string_equal(remarks.text, examples[i].expected);
    }
}

UNIT_TEST(a_broken_or_ambiguous_file_is_refused_with_its_line)
{
    const example examples[] = {
        {"", "f has no rows"},
        {"1 1\n", "f has no edge"},
        {"1 2 1\r\n\r\n2 3 -1\r\n", "f:3: expected a finite weight that is not negative, not -1"},
        {"1 2 nan\n", "f:1: expected a finite weight"},
        {"1 2 {'weight': inf}\n", "f:1: expected a finite weight"},
        {"a,b,oops\nb,c,1\n", "f:1: expected a number, not `oops`"},
        {"1;2;1,250\n", "f:1: the comma in `1,250` may mark decimals or thousands"},
        {"1 2 3 4\n", "f:1: no header names the 4 columns"},
        {"# a b km\n1 2 3\n", "f:2: the comment above may name the third column `km`"},
        {"cat,dog\nant,bee\n", "f:1: `cat` and `dog` may name columns or vertices"},
        {"0,1\na,b\n", "f:1: this row may be an edge, or number the columns"},
        {"Roads, 1990\nfrom,to\n1,2\n", "f:1: the header is on the next row"},
        {",a,b\na,0,1\nb,1,0\n", "f:1: this looks like an adjacency matrix"},
        {"from,to\n1,2,3\n", "f:2: found 3 columns, but the first row has 2"},
        {"from,to\n1,2\nfrom,to\n", "f:3: this row repeats the header"},
        {"1 2 1\n2 3\n", "f:2: found 2 columns"},
        {"3\n1 2\n", "f:1: expected a header or an edge"},
        {"1 2\n3", "f:2: the file ends after one label"},
        {"1 2\n2\n2 3\n", "f:2: expected a second label"},
        {"1,2\n2,3\n3;4\n", "f:3: expected the separator"},
        {"1,2\n\"2,3\n", "f:2: expected a quote"},
        {"a b 1\nb Z\xFCrich 1\n", "f:2: expected UTF-8"},
        {MATRIX "coordinate complex general\n", "f:1: expected one of `real integer pattern`"},
        {MATRIX "array real general\n2 3\n", "f:2: expected a square matrix"},
        {MATRIX "array real general\n9999 9999\n1\n", "f:2: the file is too short"},
        {MATRIX "array real general\n2000001 2000001\n", "limit of 2000000 vertices"},
        {MATRIX "coordinate pattern general\n2 2 20000001\n", "limit of 20000000 edges"},
        {MATRIX "coordinate pattern general\n2 2 1\n0 1\n", "f:3: expected an index from 1 to 2"},
        {MATRIX "coordinate real general\n2 2 2\n1 2 0.125\n", "ends after 1 of 2 entries"},
        {MATRIX "coordinate pattern general\n2 2 1\n1 2\n2 1\n", "f:4: more than the 1 entries"}};
    for (size_t i = 0; i < TVBO_COUNT_OF(examples); i++)
        assert_refused(read_graph(examples[i].text, NULL), &examples[i]);
}

UNIT_TEST(a_long_path_listed_backwards_comes_out_in_order)
{
    const size_t edges = 3000, size = 16 * edges;
    char *text = TVBO_NEW(&arena, char, size);
    for (size_t i = edges; i > 0; i--)
        tvbo_append(text, size, "%zu %zu\n", 3 * i, 3 * i - 3);
    assert_ok(read_graph(text, NULL));
    assert_int_equal(graph.edge_count, edges);
    assert_string_equal(graph.labels[edges], "9000");
    for (size_t i = 0; i < edges; i++)
        assert_true((size_t)graph.edges[i].from == i && (size_t)graph.edges[i].to == i + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_give_one_graph),
        cmocka_unit_test(labels_are_kept_and_ordered),
        cmocka_unit_test(weights_come_only_from_the_chosen_column),
        cmocka_unit_test(whatever_is_joined_dropped_or_judged_is_remarked_on),
        cmocka_unit_test(a_broken_or_ambiguous_file_is_refused_with_its_line),
        cmocka_unit_test(a_long_path_listed_backwards_comes_out_in_order)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
