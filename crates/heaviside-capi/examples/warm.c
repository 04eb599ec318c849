// Imports an emulator's shaders into a cache, and translates them for this frontend:  warm INPUT CACHE
//
// It saves its settings there, so after an update `heaviside warm --cache CACHE --host saved` can do the
// same without it.

#include <heaviside.h>
#include <stdio.h>
#include <stdlib.h>

static bool succeeded(HeavisideStatus status) {
    if (status != HEAVISIDE_STATUS_OK) fprintf(stderr, "error: %s\n", heaviside_last_error());
    return status == HEAVISIDE_STATUS_OK;
}

// This frontend scales its targets, leaves no gaps between bindings, and has a coarse alignment.
static bool make_translator(HeavisideTranslator **translator) {
    HeavisideProfile profile = {.size = sizeof profile};
    HeavisideOptions options = {.size = sizeof options};
    if (!succeeded(heaviside_profile_desktop(&profile)) ||
        !succeeded(heaviside_options_init(&options))) {
        return false;
    }
    profile.storage_alignment = 64;
    options.resolution_scaling = true;
    options.stage_stride = 0;
    return succeeded(heaviside_translator_new(&profile, &options, translator));
}

// An emulator would make its VkPipeline here, from the modules and the state in the key, and keep both.
static bool build(void *user, const HeavisideKey *key, HeavisidePipeline *pipeline) {
    (void)user;
    (void)key;
    heaviside_pipeline_free(pipeline);
    return true;
}

// The pool has one thread here, so the count needs no lock.
static void report(void *user, HeavisideMessage kind, const char *text) {
    enum { MAX_ERRORS_SHOWN = 10 };
    size_t *errors = user;
    if (kind == HEAVISIDE_MESSAGE_ASSUMED || kind == HEAVISIDE_MESSAGE_WARNING) {
        fprintf(stderr, "%s: %s\n", kind == HEAVISIDE_MESSAGE_ASSUMED ? "note" : "warning", text);
    } else if (++*errors <= MAX_ERRORS_SHOWN) {
        fprintf(stderr, "error: %s\n", text);
    }
}

static bool wait_and_show(const HeavisidePool *pool, HeavisideProgress *progress) {
    for (bool is_done = false; !is_done;) {
        if (!succeeded(heaviside_pool_wait(pool, 1000, &is_done)) ||
            !succeeded(heaviside_pool_progress(pool, progress))) {
            return false;
        }
        printf("%zu translated, %zu cached, %zu failed\n", progress->translated, progress->cached,
               progress->failed);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: warm INPUT CACHE\n", stderr);
        return 2;
    }
    HeavisideTranslator *translator = NULL;
    HeavisideCache *cache = NULL;
    HeavisidePool *pool = NULL;
    HeavisideProgress progress = {.size = sizeof progress};
    size_t errors = 0;
    bool done = make_translator(&translator) && succeeded(heaviside_cache_open(argv[2], &cache)) &&
                succeeded(heaviside_cache_save_settings(cache, translator)) &&
                succeeded(heaviside_pool_new(cache, translator, 1, build, NULL, &pool)) &&
                succeeded(heaviside_pool_import(pool, argv[1], NULL, report, &errors)) &&
                wait_and_show(pool, &progress);
    heaviside_pool_free(pool);
    heaviside_cache_free(cache);
    heaviside_translator_free(translator);
    if (done && errors == 0 && progress.translated + progress.cached == 0) {
        fputs("error: the input holds no shaders\n", stderr);
        done = false;
    }
    return done && errors == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
