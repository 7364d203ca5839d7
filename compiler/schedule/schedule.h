/* compiler/schedule/schedule.h: puts parallel operations on the threads of a GPU.
 * Every source of parallel work arrives here as a *stage*. Each kind of schedule looks at it and
 * may propose a Schedule, which is plain data; the emitter builds a kernel for each, and a launch
 * plan that takes the first that pays for the arguments at hand. No schedule changes a result,
 * other than by the order of atomic additions of floats. */
#pragma once

#include "compiler/analysis/index.h"
#include "compiler/analysis/segments.h"
#include "compiler/passes/tuner.h"
#include "compiler/program.h"

/* For a reduce whose layout is known only when it runs. All are values of the plan. */
typedef struct {
    IrNode *outputs;        /* in the whole call, if this launch has only some */
    IrNode *adjacent;       /* how many outputs have their terms side by side, in C order */
    IrNode *outputs_closer; /* whether neighbouring outputs lie closer than neighbouring terms */
} TermLayout;

/* All that one iteration touches of an array: so many bytes from `array + i * step`. */
typedef struct {
    IrNode *bytes;    /* in the plan; NULL for any other parameter */
    const Type *unit; /* in which they can be copied */
} DeclaredRow;

typedef enum {
    STAGE_OF_FUNCTION,
    STAGE_OF_LOOP,   /* serial code with steps in it, which all goes to a crew (crews/launch.h) */
    STAGE_OF_KERNEL, /* which also has its own launch, so only schedules that may pay are built */
    STAGE_OF_UFUNC_ITEMS,
    STAGE_OF_UFUNC_ROWS, /* like a kernel's: another view of items that have a stage too */
} StageSource;

typedef struct {
    /* Takes scalars and addresses. It may load and may return, and then has one map or scatter that
     * is flattened (compiler/analysis/segments.h), whose extents follow from the parameters.
     * Without that, it is for one thread. */
    IrFunc *fn;
    StageSource source;
    const char *symbol;       /* of its general kernel, and the stem of the others' */
    const TermLayout *layout; /* or NULL */
    const DeclaredRow *rows;  /* by parameter; or NULL */
} Stage;

typedef struct {
    Compiler *c;
    const Tuner *tuner;
    Program *program;
    const EntryPoint *entry;
    bool has_failed; /* after reporting */
    bool is_rare;    /* it is planning for arguments that overlap, where little code is best */
} Scheduler;

/* A stage with what is known of it. */
typedef struct {
    Scheduler *scheduler;
    Stage stage;
    Segments segments; /* its `map` is NULL for one thread */
    Indexing x;
    IrNodes axes; /* the map's indices, ending with the one along which accesses are adjacent */
} Work;

typedef struct ScheduleKind ScheduleKind;

typedef struct {
    const ScheduleKind *kind;
    unsigned packet;          /* adjacent elements or terms that a thread takes at once */
    bool shares_loads;        /* among those, instead of loading them as one */
    unsigned packets;         /* that it has in flight */
    bool lanes_along_terms;   /* neighbouring threads take neighbouring terms, and not outputs */
    unsigned least_rows;      /* that a block must stage for that to pay */
    bool replaces_coarsening; /* it, or one before it, runs wherever that would pay */
    const void *detail;       /* what its kind has found out about the stage */
} Schedule;
typedef VEC(Schedule) Schedules;

/* In a launch plan: where a stage's launches go. */
typedef struct {
    IrBuilder *b;
    IrNodes arguments; /* for the stage's parameters */
    IrNode *done;      /* a scope around this place, which is left once the stage has run */
    IrBlock *outer;
} Launcher;

struct ScheduleKind {
    TuningKind tuning; /* the switch that forbids or forces it */
    bool is_complete;  /* it runs for any arguments, so it comes last and cannot be forbidden */
    bool (*propose)(const Work *work, Schedule *schedule);
    const char *(*describe)(const Work *work, const Schedule *schedule); /* for --explain */
    void (*emit)(const Work *work, const Schedule *schedule, Launcher *launcher);
};

extern const ScheduleKind crews_schedule, tiles_schedule, atomics_schedule, channels_schedule,
    row_tiles_schedule, rows_schedule, structs_schedule, packets_schedule, short_segments_schedule,
    tree_schedule, scan_schedule, points_schedule, one_thread_schedule;
extern const ScheduleKind chains_schedule, phases_schedule;

Work *study_stage(Arena *arena, Scheduler *scheduler, Stage stage);

/* In order of preference. */
Schedules choose_schedules(const Work *work);
bool replace_coarsening(Schedules schedules);
void explain_schedules(const Work *work, Schedules schedules, Span span);
void emit_schedules(const Work *work, Schedules schedules, Launcher *launcher);

/* All four of those. */
void schedule_stage(Scheduler *scheduler, Stage stage, Launcher *launcher);

/* Opens the scope that a Launcher needs, and closes it. */
Launcher begin_launches(IrBuilder *plan, IrNodes arguments);
void end_launches(Launcher *launcher);

/* In a plan: memory that lasts until a `hold` leaves it out (runtime/stub/call.h). */
IrNode *emit_scratch(IrBuilder *plan, IrNode *bytes);
