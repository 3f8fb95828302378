/* Lists every row of every registry, for support/registries.py. A row is a line "@ KEY NAME
 * TRAIT...", and then the lines of a section that chooses it. The sections that those name come
 * first. */
#include "engine/choice.h"
#include "measure/measure.h"
#include "space/domain.h"
#include "support/examples.h"

#include <stdio.h>

static void print_traits(const tvbo_key *key, const tvbo_option *option)
{
    if (key == &tvbo_key_source && ((const tvbo_source *)option)->is_prior)
        printf(" prior");
    if (key == &tvbo_key_domain && ((const tvbo_domain *)option)->reads == TVBO_READS_TRAINING)
        printf(" needs_table");
    if (key == &tvbo_key_measure && ((const tvbo_measure *)option)->needs_even_steps)
        printf(" even");
}

int main(void)
{
    static const tvbo_key *const keys[] = {
        &tvbo_key_time_kernel, &tvbo_key_domain,  &tvbo_key_acquisition, &tvbo_key_forget,
        &tvbo_key_source,      &tvbo_key_measure, &tvbo_key_engine,      NULL};
    TVBO_SCOPED_ARENA(arena);
    printf("%s", example_terms);
    for (const tvbo_key *const *key = keys; *key; key++)
        for (const tvbo_option *const *option = (*key)->options; *option; option++) {
            printf("@ %s %s", (*key)->name, (*option)->name);
            print_traits(*key, *option);
            printf("\n%s", example_lines(&arena, *key, *option));
        }
    return 0;
}
