#include "compiler/base/leftovers.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/base/fatal.h"

/* The list only grows, so a signal handler can walk it whatever the other threads are doing. */
typedef struct Leftover {
    struct Leftover *older;
    atomic_bool is_dismissed;
    pid_t child; /* or 0 */
    char path[];
} Leftover;

static Leftover *_Atomic newest;
static atomic_bool is_ending;

static void remove_all(void) {
    for (const Leftover *each = newest; each; each = each->older) {
        if (each->is_dismissed) continue;
        if (each->child)
            kill(each->child, SIGKILL);
        else if (unlink(each->path) != 0)
            rmdir(each->path); /* its files are newer, and so already gone */
    }
}

static void wait_if_ending(void) {
    if (!is_ending) return;
    remove_all();
    for (;;) pause();
}

static void add(pid_t child, const char *path) {
    size_t size = strlen(path) + 1;
    Leftover *leftover = calloc(1, sizeof *leftover + size);
    if (!leftover) out_of_memory();
    leftover->child = child;
    memcpy(leftover->path, path, size);
    leftover->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &leftover->older, leftover)) continue;
    wait_if_ending();
}

static void dismiss(pid_t child, const char *path) {
    wait_if_ending();
    Leftover *each = newest;
    while (each && (each->child != child || !string_equal(each->path, path))) each = each->older;
    if (each) each->is_dismissed = true;
}

void leftover_path(const char *path) {
    add(0, path);
}

void leftover_dismiss(const char *path) {
    dismiss(0, path);
}

void leftover_child(pid_t child) {
    add(child, "");
}

void leftover_dismiss_child(pid_t child) {
    dismiss(child, "");
}

void leftovers_remove(void) {
    is_ending = true;
    remove_all();
}
