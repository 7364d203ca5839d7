/* NVIDIA's libraries, which are loaded at first use, and the handles and plans that they make. */
#pragma once

#include "runtime/stub/call.h"
#include "runtime/stub/cuda.h"

#define PYK_HAS_LIBRARIES

/* `files` and `imports` end in NULL. It stays loaded, since it has threads and handlers of its own.
 */
PYK_COLD pyk_status pyk_load_library(const char *title, const char *const *files,
                                     const pyk_import *imports) {
    void *library = NULL;
    for (const char *const *file = files; *file && !library; file++)
        library = pyk_open_library(*file);
    if (!library)
        return pyk_fail(PYK_E_LIBRARY, "this needs %s: install it, and put %s on the library path",
                        title, files[0]);
    for (; imports->name; imports++) {
        void *address = pyk_symbol(library, imports->name);
        if (!address) return pyk_fail(PYK_E_LIBRARY, "%s lacks %s", title, imports->name);
        memcpy(imports->function, &address, sizeof address);
    }
    return 0;
}

PYK_HELPER pyk_status pyk_library_status(int result, const char *title, const pyk_call *call) {
    return result
               ? pyk_fail(PYK_E_LIBRARY, "%s: %s failed with status %d", call->entry, title, result)
               : 0;
}

enum { PYK_MOST_KEPT = 32, PYK_KEY_WORDS = 6 };

/* A handle or a plan. Each belongs to one stream, since it has memory that its work uses. */
typedef struct pyk_kept {
    void *context;
    pyk_stream stream;
    int64_t key[PYK_KEY_WORDS];
    void (*destroy)(const struct pyk_kept *kept); /* NULL until it has been made */
    void *handle;
    int plan;
    size_t work_bytes;
    uint64_t last_use;
} pyk_kept;

static pyk_kept pyk_all_kept[PYK_MOST_KEPT];
static pyk_mutex pyk_library_lock = PYK_UNLOCKED;

PYK_HELPER void pyk_forget(pyk_kept *kept) {
    void *context = NULL;
    if (kept->destroy && !pyk_driver.cuCtxPushCurrent(kept->context)) {
        kept->destroy(kept);
        pyk_driver.cuCtxPopCurrent(&context);
    }
    memset(kept, 0, sizeof *kept);
}

/* Under the lock. A new one takes the place of that which has gone unused for longest. */
PYK_HELPER pyk_kept *pyk_find_kept(pyk_stream stream, const int64_t *key) {
    static uint64_t uses;
    void *context = NULL;
    pyk_kept *oldest = pyk_all_kept;
    pyk_driver.cuCtxGetCurrent(&context);
    for (pyk_kept *kept = pyk_all_kept; kept < pyk_all_kept + PYK_MOST_KEPT; kept++) {
        if (kept->context == context && kept->stream == stream &&
            !memcmp(kept->key, key, sizeof kept->key))
            return kept->last_use = ++uses, kept;
        if (kept->last_use < oldest->last_use) oldest = kept;
    }
    pyk_forget(oldest);
    oldest->context = context;
    oldest->stream = stream;
    oldest->last_use = ++uses;
    memcpy(oldest->key, key, sizeof oldest->key);
    return oldest;
}

PYK_HELPER void pyk_drop_kept(void) {
    pyk_acquire(&pyk_library_lock);
    for (int i = 0; i < PYK_MOST_KEPT; i++) pyk_forget(&pyk_all_kept[i]);
    pyk_release_lock(&pyk_library_lock);
}

typedef pyk_status pyk_library_work(pyk_call *call, const void *problem);

/* In the stream's context, and under the lock. */
PYK_HELPER int64_t pyk_use_library(pyk_call *call, pyk_library_work *work, const void *problem) {
    pyk_visit visit;
    if (call->is_dry_run) return 0;
    pyk_status status = pyk_enter(call->stream, &visit);
    pyk_acquire(&pyk_library_lock);
    if (!status) status = work(call, problem);
    pyk_release_lock(&pyk_library_lock);
    call->status = pyk_leave(&visit, status);
    return 0;
}
