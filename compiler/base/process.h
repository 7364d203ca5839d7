/* compiler/base/process.h: runs other programs, never through a shell. Safe on any thread. */
#pragma once

#include "compiler/base/text.h"
#include "compiler/base/vec.h"

typedef struct {
    bool succeeded;
    const char *failure; /* otherwise how it ended, as in "exited with status 1" */
    bool ran_its_course; /* it exited or crashed: the system neither refused it nor stopped it */
    Bytes output, errors;
} ProcessResult;

/* Runs `command`, looking its first word up on PATH, with `input` as its standard input. */
ProcessResult process_run(Arena *arena, Strings command, Bytes input);

/* Has glibc give the programs that we start their heap in huge pages, unless the user has tuned it.
 * ptxas otherwise spends a quarter of a short run on page faults. Call before any thread starts. */
void process_prefer_huge_pages(void);

/* From now on, each command is shown on standard error before it runs. */
void process_show_commands(void);

/* A file that exists only in memory, for programs that want a path. It disappears with this
 * process however that ends, so nothing is left to clean up. Returns NULL if none can be made. */
const char *memory_file(Arena *arena, Bytes contents);
void memory_file_close(const char *path);

/* The first executable called `name` on PATH, or NULL. */
const char *find_on_path(Arena *arena, const char *name);

/* Splits a list such as PATH at `separator`, dropping empty items. NULL is an empty list. */
Strings split_list(Arena *arena, const char *list, char separator);
