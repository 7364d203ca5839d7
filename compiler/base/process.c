#include "compiler/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/base/file.h"
#include "compiler/base/leftovers.h"

const char *memory_file(Arena *arena, Bytes contents) {
    int fd = memfd_create("pyk2cubin", MFD_CLOEXEC);
    if (fd < 0) return NULL;
    const char *path = arena_printf(arena, "/proc/%ld/fd/%d", (long)getpid(), fd);
    if (file_write(path, contents) == 0) return path;
    close(fd);
    return NULL;
}

static int descriptor_of(const char *memory_path) {
    return (int)strtol(path_name(memory_path), NULL, 10);
}

void memory_file_close(const char *path) {
    if (path) close(descriptor_of(path));
}

/* The loader exits with 126 or 127 for a program that cannot run here. */
static bool is_own_ending(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status) != 126 && WEXITSTATUS(status) != 127;
    int cause = WTERMSIG(status);
    return cause == SIGSEGV || cause == SIGABRT || cause == SIGFPE;
}

/* Returns NULL on success, else how the program failed. */
static const char *spawn_and_wait(Arena *arena, char *const *argv, const char *const streams[3],
                                  bool *ran_its_course) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, descriptor_of(streams[fd]), fd);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) return arena_printf(arena, "could not be started (%s)", strerror(error));

    int status;
    pid_t waited;
    leftover_child(child);
    do waited = waitpid(child, &status, 0);
    while (waited < 0 && errno == EINTR);
    leftover_dismiss_child(child);
    if (waited < 0) return "could not be waited for";
    *ran_its_course = is_own_ending(status);
    if (WIFSIGNALED(status))
        return arena_printf(arena, "was killed by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status))
        return arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
    return NULL;
}

void process_prefer_huge_pages(void) {
    setenv("GLIBC_TUNABLES",
           "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x400000:"
           "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000",
           false);
}

static bool shows_commands;

void process_show_commands(void) {
    shows_commands = true;
}

static void show_command(Arena *arena, Strings command) {
    Text line = {.arena = arena};
    VEC_EACH (word, command) text_addf(&line, " %s", *word);
    fprintf(stderr, "#$%s\n", text_string(&line));
}

ProcessResult process_run(Arena *arena, Strings command, Bytes input) {
    if (shows_commands) show_command(arena, command);
    char **argv = ARENA_ARRAY(arena, char *, command.count + 1);
    for (size_t i = 0; i < command.count; i++) argv[i] = (char *)command.items[i];
    Bytes empty = bytes_of("");
    const char *streams[3] = {memory_file(arena, input), memory_file(arena, empty),
                              memory_file(arena, empty)};
    ProcessResult result = {.output = empty, .errors = empty};
    if (streams[0] && streams[1] && streams[2]) {
        result.failure = spawn_and_wait(arena, argv, streams, &result.ran_its_course);
        file_read(arena, streams[1], SIZE_MAX, &result.output);
        file_read(arena, streams[2], SIZE_MAX, &result.errors);
    } else {
        result.failure = "could not be started (no room for its output, or no /proc)";
    }
    for (int fd = 0; fd < 3; fd++) memory_file_close(streams[fd]);
    result.succeeded = !result.failure;
    return result;
}

Strings split_list(Arena *arena, const char *list, char separator) {
    Strings items = {0};
    while (list && *list) {
        const char *end = strchrnul(list, separator);
        if (end != list) VEC_PUSH(arena, items, arena_string(arena, list, (size_t)(end - list)));
        list = *end ? end + 1 : end;
    }
    return items;
}

const char *find_on_path(Arena *arena, const char *name) {
    Strings folders = split_list(arena, getenv("PATH"), ':');
    VEC_EACH (folder, folders) {
        const char *path = arena_printf(arena, "%s/%s", *folder, name);
        if (is_file(path) && access(path, X_OK) == 0) return path;
    }
    return NULL;
}
