#include "base/version.h"
#include "cli/options.h"
#include "numerics/libraries.h"
#include "parallel/world.h"

enum { EXIT_COMPLETE = 0, EXIT_FAILED = 1, EXIT_BAD_REQUEST = 2 };

static int report(const tvbo_error *err)
{
    fprintf(stderr, "tvbo_mc: %s\n", err->message);
    return err->status == TVBO_REFUSED ? EXIT_BAD_REQUEST : EXIT_FAILED;
}

static int lead(const tvbo_request *request)
{
    tvbo_error err = {0};
    size_t failures = 0;
    if (tvbo_study_lead(request, &failures, &err) != TVBO_OK) {
        const int status = report(&err);
        if (status == EXIT_FAILED && tvbo_world_size() > 1)
            tvbo_world_abort(status);
        return status;
    }
    if (fflush(stdout) != 0) {
        perror("tvbo_mc: cannot print the summary");
        return EXIT_FAILED;
    }
    if (failures > 0)
        fprintf(stderr, "tvbo_mc: %zu failed and left out; the result file has each reason\n",
                failures);
    return failures > 0 ? EXIT_FAILED : EXIT_COMPLETE;
}

static int serve(void)
{
    tvbo_error err = {0};
    if (tvbo_study_serve(&err) != TVBO_OK)
        tvbo_world_abort(report(&err));
    return EXIT_COMPLETE;
}

/* Rank 0 alone speaks, and its exit status is the launcher's. */
static int run(int argc, char **argv)
{
    const bool leads = tvbo_world_rank() == 0;
    TVBO_SCOPED_ARENA(arena);
    tvbo_action action = TVBO_RUN;
    tvbo_request request;
    tvbo_error err = {0};
    if (tvbo_parse_options(&arena, argc, argv, &action, &request, &err) != TVBO_OK)
        return leads ? report(&err) : EXIT_COMPLETE;
    if (action == TVBO_RUN)
        return leads ? lead(&request) : serve();
    if (leads)
        fputs(action == TVBO_SHOW_HELP ? tvbo_help : "tvbo_mc " TVBO_VERSION "\n", stdout);
    return EXIT_COMPLETE;
}

int main(int argc, char **argv)
{
    tvbo_numerics_start();
    tvbo_world_start(&argc, &argv);
    const int status = run(argc, argv);
    tvbo_world_finish();
    return status;
}
