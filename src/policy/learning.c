#include "policy/learning.h"

#include "base/common.h"
#include "space/keys.h"

#include <math.h>
#include <string.h>

enum { USUAL_INITIAL_POINTS = 5 };

const tvbo_key tvbo_key_initial_points = {
    .name = "initial_points", .type = TVBO_KEY_INTEGER, .least = 0, .most = 1e7, .optional = true};
static const tvbo_key refit_key = {
    .name = "refit_every", .type = TVBO_KEY_INTEGER, .least = 1, .most = 1e7, .fallback = "1"};

enum { SPACE = TVBO_LEARNABLES, ALL, NONE };

#define WORD(text) (&(const tvbo_option){.name = (text), .keys = TVBO_KEYS(&refit_key)})

static const tvbo_option *const words[] = {
    [TVBO_LEARNS_VARIANCE] = WORD("variance"),
    [TVBO_LEARNS_NOISE] = WORD("noise"),
    [TVBO_LEARNS_MEAN] = WORD("mean"),
    [TVBO_LEARNS_SPACE_LENGTHSCALE] = WORD("space.lengthscale"),
    [TVBO_LEARNS_SPACE_LENGTHSCALES] = WORD("space.lengthscales"),
    [TVBO_LEARNS_SPACE_NU] = WORD("space.nu"),
    [TVBO_LEARNS_SPACE_ALPHA] = WORD("space.alpha"),
    [TVBO_LEARNS_TIME_LENGTHSCALE] = WORD("time.lengthscale"),
    [TVBO_LEARNS_TIME_NU] = WORD("time.nu"),
    [TVBO_LEARNS_TIME_ALPHA] = WORD("time.alpha"),
    [TVBO_LEARNS_TIME_EPSILON] = WORD("time.epsilon"),
    [TVBO_LEARNS_TIME_PERIOD] = WORD("time.period"),
    [TVBO_LEARNS_TIME_BANDWIDTH] = WORD("time.bandwidth"),
    [TVBO_LEARNS_TIME_RATE] = WORD("time.rate"),
    [SPACE] = WORD("space"),
    [ALL] = WORD("all"),
    [NONE] = &(const tvbo_option){.name = "none"},
    NULL};

const tvbo_key tvbo_key_learn = {.name = "learn", .options = words, .list = true, .optional = true};

static bool has(unsigned set, size_t word)
{
    return set >> word & 1;
}

static unsigned words_of(const tvbo_settings *policy)
{
    const tvbo_value *learn = tvbo_settings_find(policy, &tvbo_key_learn);
    return learn ? learn->words & ~(1U << NONE) : 0;
}

tvbo_status tvbo_complete_learning(tvbo_arena *arena, tvbo_settings *policy, tvbo_error *err)
{
    (void)arena;
    if (!words_of(policy))
        return TVBO_OK;
    if (has(tvbo_settings_find(policy, &tvbo_key_learn)->words, NONE))
        return tvbo_refuse(err, tvbo_key_learn.name, "expected `none` alone, or not at all");
    if (!tvbo_settings_find(policy, &tvbo_key_initial_points))
        tvbo_settings_add(
            policy, (tvbo_value){.key = &tvbo_key_initial_points, .number = USUAL_INITIAL_POINTS});
    return TVBO_OK;
}

/* Gives the place among a kernel's keys of the one that a word names, or SIZE_MAX. */
static size_t key_named(const tvbo_option *kernel, size_t word)
{
    for (size_t i = 0; kernel->keys && kernel->keys[i]; i++)
        if (strcmp(kernel->keys[i]->name, strchr(words[word]->name, '.') + 1) == 0)
            return i;
    return SIZE_MAX;
}

/* `space` takes the spatial lengthscales as the job gives them, and a domain may have none. */
static void expand_space(const tvbo_settings *space, unsigned *set)
{
    if (tvbo_settings_find(space, &tvbo_key_lengthscales))
        *set |= 1U << TVBO_LEARNS_SPACE_LENGTHSCALES;
    if (tvbo_settings_find(space, &tvbo_key_lengthscale) &&
        !has(*set, TVBO_LEARNS_SPACE_LENGTHSCALES))
        *set |= 1U << TVBO_LEARNS_SPACE_LENGTHSCALE;
}

/* In time, `all` takes the lengthscale, or the key that stands for one. */
static tvbo_status expand_all(const tvbo_time *time, unsigned *set, tvbo_error *err)
{
    static const size_t scales[] = {TVBO_LEARNS_TIME_LENGTHSCALE, TVBO_LEARNS_TIME_EPSILON,
                                    TVBO_LEARNS_TIME_BANDWIDTH, TVBO_LEARNS_TIME_RATE};
    *set |= 1U << TVBO_LEARNS_VARIANCE | 1U << TVBO_LEARNS_NOISE | 1U << SPACE;
    const tvbo_option *kernel = &time->kernel->option;
    for (size_t i = 0; i < TVBO_COUNT_OF(scales); i++)
        if (key_named(kernel, scales[i]) != SIZE_MAX) {
            *set |= 1U << scales[i];
            return TVBO_OK;
        }
    if (kernel->keys)
        return tvbo_refuse(err, tvbo_key_learn.name,
                           "`all` includes the time kernel's lengthscale, and %s has none of its "
                           "own; list the others, as in `variance, noise, space`",
                           kernel->name);
    return TVBO_OK;
}

static tvbo_status find_in_kernel(const tvbo_option *kernel, size_t word, size_t *key,
                                  tvbo_error *err)
{
    *key = key_named(kernel, word);
    if (*key == SIZE_MAX)
        return tvbo_refuse(err, tvbo_key_learn.name, "the model's kernel, %s, has no key for %s",
                           kernel->name, words[word]->name);
    return TVBO_OK;
}

static tvbo_status place_in_space(const tvbo_settings *space, unsigned set, size_t word,
                                  tvbo_learning *learning, tvbo_error *err)
{
    const tvbo_domain *domain = tvbo_domain_of(space);
    const bool on_cube = domain == &tvbo_domain_cube,
               per_axis = word == TVBO_LEARNS_SPACE_LENGTHSCALES;
    const bool on_vertices = domain->reads == TVBO_READS_GRAPH || domain->reads == TVBO_READS_MESH;
    if (!on_cube && (per_axis || !on_vertices))
        return tvbo_refuse(err, tvbo_key_learn.name,
                           "%s can be learnt on %s, but not with domain = %s; the variance, the "
                           "noise, the mean and the keys of time can be on any",
                           words[word]->name, per_axis ? "the cube" : "the cube, graphs and meshes",
                           domain->option.name);
    if (!on_cube)
        learning->models.family = &tvbo_family_modes;
    if (word >= TVBO_LEARNS_SPACE_NU) {
        learning->words[word] = (tvbo_places){TVBO_AT_SHAPE, 1};
        return find_in_kernel(tvbo_settings_option(space, &tvbo_key_space_kernel), word,
                              &(size_t){0}, err);
    }
    if (!per_axis && (has(set, TVBO_LEARNS_SPACE_LENGTHSCALES) ||
                      tvbo_settings_find(space, &tvbo_key_lengthscales)))
        return tvbo_refuse(err, tvbo_key_learn.name,
                           "the model has a lengthscale for each axis; expected "
                           "space.lengthscales, and not space.lengthscale");
    learning->words[word] = (tvbo_places){TVBO_AT_LENGTHSCALES, learning->models.lengthscales};
    return TVBO_OK;
}

static tvbo_status place_word(const tvbo_settings *space, unsigned set, size_t word,
                              tvbo_learning *learning, tvbo_error *err)
{
    static const size_t fixed[] = {[TVBO_LEARNS_VARIANCE] = TVBO_AT_VARIANCE,
                                   [TVBO_LEARNS_NOISE] = TVBO_AT_NOISE,
                                   [TVBO_LEARNS_MEAN] = TVBO_AT_MEAN};
    if (word <= TVBO_LEARNS_MEAN) {
        learning->words[word] = (tvbo_places){fixed[word], 1};
        return TVBO_OK;
    }
    size_t key = 0;
    if (word < TVBO_LEARNS_TIME_LENGTHSCALE) {
        TVBO_TRY(place_in_space(space, set, word, learning, err));
    } else {
        TVBO_TRY(find_in_kernel(&learning->models.time->kernel->option, word, &key, err));
        learning->words[word] = (tvbo_places){TVBO_AT_TIME + key, 1};
    }
    const double start = learning->start[learning->words[word].first];
    if (start > 0 && start < (word == TVBO_LEARNS_TIME_EPSILON ? 1 : INFINITY))
        return TVBO_OK;
    return tvbo_refuse(err, tvbo_key_learn.name,
                       "%s cannot be learnt from %g, the end of its range; start it further in",
                       words[word]->name, start);
}

static const double *read_start(tvbo_arena *arena, const tvbo_settings *space, double noise,
                                const tvbo_models *models)
{
    double *start = tvbo_doubles(arena, tvbo_value_count(models));
    if (!start)
        return NULL;
    start[TVBO_AT_VARIANCE] = 1;
    start[TVBO_AT_NOISE] = fmax(noise, TVBO_LEAST_NOISE);
    memcpy(start + TVBO_AT_TIME, models->time->hyperparameters,
           sizeof models->time->hyperparameters);
    const tvbo_value *kernel = tvbo_settings_find(space, &tvbo_key_space_kernel),
                     *one = tvbo_settings_find(space, &tvbo_key_lengthscale),
                     *each = tvbo_settings_find(space, &tvbo_key_lengthscales);
    if (kernel && kernel->option->keys)
        start[TVBO_AT_SHAPE] = tvbo_settings_number(space, kernel->option->keys[0]);
    for (size_t axis = 0; (one || each) && axis < models->lengthscales; axis++)
        start[TVBO_AT_LENGTHSCALES + axis] = each ? each->list[axis] : one->number;
    return start;
}

tvbo_status tvbo_learning_of(tvbo_arena *arena, const tvbo_settings *policy,
                             const tvbo_settings *space, const tvbo_time *time, double noise,
                             tvbo_learning *learning, tvbo_error *err)
{
    unsigned set = words_of(policy);
    if (has(set, ALL))
        TVBO_TRY(expand_all(time, &set, err));
    if (has(set, SPACE))
        expand_space(space, &set);
    const bool on_cube = tvbo_domain_of(space) == &tvbo_domain_cube;
    const bool per_axis = on_cube && (has(set, TVBO_LEARNS_SPACE_LENGTHSCALES) ||
                                      tvbo_settings_find(space, &tvbo_key_lengthscales));
    const tvbo_models models = {.time = time,
                                .family = on_cube ? &tvbo_family_cube : &tvbo_family_fixed,
                                .lengthscales =
                                    per_axis ? tvbo_settings_size(space, &tvbo_key_dimension) : 1};
    const tvbo_value *initial = tvbo_settings_find(policy, &tvbo_key_initial_points);
    size_t *unknowns = TVBO_NEW(arena, size_t, tvbo_value_count(&models));
    *learning = (tvbo_learning){.models = models,
                                .start = read_start(arena, space, noise, &models),
                                .unknowns = unknowns,
                                .refit_every = set ? tvbo_settings_size(policy, &refit_key) : 0,
                                .initial_points = initial ? (size_t)initial->number : 0};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t word = 0; word < TVBO_LEARNABLES; word++) {
        if (has(set, word))
            TVBO_TRY(place_word(space, set, word, learning, err));
        for (size_t i = 0; i < learning->words[word].count; i++)
            unknowns[learning->count++] = learning->words[word].first + i;
    }
    return TVBO_OK;
}
