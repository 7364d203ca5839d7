/* A gufunc's layout declares its windows. Elsewhere one loop must surely walk the row, which shows
 * that all of it is there to be copied, and every other index must be proved to stay within that:
 *
 *     for k in range(m): total += a[i, k]
 *     for k in range(m): out[i, k] = a[i, m - 1 - k] / total */
#include "compiler/schedule/windows.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/ir/origins.h"
#include "compiler/schedule/emitter.h"

size_t find_own_index(const Work *work, const IrNode *element) {
    Affine own = affine_of(&work->x, work->axes.items[0]);
    for (size_t i = 1; i < element->args.count; i += 2) {
        Affine index = affine_of(&work->x, element->args.items[i]);
        if (affine_equal(&index, &own) && is_known_in_plan(element->args.items[i + 1])) return i;
    }
    return 0;
}

typedef struct {
    const Work *work;
    Window window;
    IrNodes elements; /* that start from the array */
    bool is_unfit;
} Search;

static bool steps_equal(Step a, Step b) {
    return a.bytes == b.bytes && a.stride == b.stride;
}

static Step step_of_term(const IrNode *element, size_t index) {
    IrNode *stride = element->args.items[index + 1];
    Wide scale = (Wide)element->as.scale;
    return ir_is_constant(stride) ? (Step){true, scale * stride->as.integer, NULL}
                                  : (Step){true, scale, stride};
}

static void note_use(void *context, IrNode *node) {
    Search *s = context;
    VEC_EACH (arg, node->args) {
        if (*arg != s->window.array) continue;
        size_t own = node->op == IR_ELEMENT ? find_own_index(s->work, node) : 0;
        s->is_unfit |= !own;
        if (!own) return;
        s->is_unfit |= s->elements.count && !steps_equal(s->window.step, step_of_term(node, own));
        s->window.step = step_of_term(node, own);
        VEC_PUSH(s->work->x.arena, s->elements, node);
    }
}

/* The place of the index along the row; 0 unless the element has just that and the map's own. */
static size_t find_column(const Work *work, const IrNode *element) {
    return element->args.count != 5 ? 0 : find_own_index(work, element) == 1 ? 3 : 1;
}

/* The loop whose every iteration makes `access`, at the column that is its counter; or NULL. */
static const IrNode *loop_walking(const Work *work, Access access) {
    IrNodes body = work->segments.prologue;
    IrNode **loop = holder_of(body, access.node);
    size_t column = find_column(work, access.address);
    AxisBounds bounds;
    if ((*loop)->op != IR_FOR || !column ||
        *holder_of((*loop)->blocks[0]->nodes, access.node) != access.node ||
        escapes((IrNodes){body.items, (size_t)(loop - body.items) + 1, 0}, NULL) ||
        (*loop)->jumps.count != 1 || !find_axis_bounds(ir_counter(*loop), &bounds))
        return NULL;
    Affine index = affine_of(&work->x, access.address->args.items[column]),
           counter = affine_of(&work->x, ir_counter(*loop));
    bool walks = affine_equal(&index, &counter) && bounds.step == 1 &&
                 ir_is_constant(bounds.start) && bounds.start->as.integer >= 0 &&
                 is_known_in_plan(bounds.stop);
    return walks ? *loop : NULL;
}

static bool stays_inside(const Work *work, const Window *window, Access access) {
    const IrNode *node = access.node;
    if ((node->op != IR_LOAD && node->op != IR_STORE) ||
        access.address->args.items[0] != window->array ||
        accessed_type(node) != window->unit ||
        access.address->as.scale != window->unit->size)
        return false;
    size_t column = find_column(work, access.address);
    if (!column) return access.address->args.count == 3;
    Affine index = affine_of(&work->x, access.address->args.items[column]),
           end = affine_of(&work->x, window->loop->args.items[1]);
    return steps_equal(step_of_term(access.address, column), window->inner_step) &&
           is_at_most(&work->x, &(Affine){0}, 0, &index) && is_at_most(&work->x, &index, 1, &end);
}

static bool is_apart(const Window *window, Access own, Accesses all) {
    if (own.node->proved & PROVED_READ_ONLY) return true;
    VEC_EACH (other, all)
        if (other->node->alias_class == own.node->alias_class &&
            (!other->address || root_of(other->address) != window->array))
            return false;
    return own.node->alias_class;
}

static void note_address_passed_on(void *context, IrNode *node) {
    Search *s = context;
    for (size_t i = node->op == IR_LOAD || node->op == IR_STORE; i < node->args.count; i++)
        s->is_unfit |= node->args.items[i]->op == IR_ELEMENT &&
                       root_of(node->args.items[i]) == s->window.array;
}

static bool infer_extent(Search *s, Accesses all) {
    Window *window = &s->window;
    Accesses own = {0};
    ir_walk(s->work->segments.map->blocks[0], note_address_passed_on, s);
    VEC_EACH (access, all)
        if (access->address && root_of(access->address) == window->array)
            VEC_PUSH(s->work->x.arena, own, *access);
    VEC_EACH (access, own) {
        if (s->is_unfit || window->loop || !(window->loop = loop_walking(s->work, *access)))
            continue;
        window->inner_step = step_of_term(access->address, find_column(s->work, access->address));
        window->unit = accessed_type(access->node);
    }
    Step inner = window->inner_step;
    if (!window->loop || inner.bytes != (Wide)window->unit->size ||
        (inner.stride && !is_known_in_plan(inner.stride)))
        return false;
    VEC_EACH (access, own)
        if (!stays_inside(s->work, window, *access) || !is_apart(window, *access, all))
            return false;
    return true;
}

Windows find_windows(const Work *work) {
    Arena *arena = work->x.arena;
    const DeclaredRow *declared = work->stage.rows;
    Regions regions = find_regions(arena, work->stage.fn);
    Accesses all = find_accesses(arena, work->segments.prologue);
    Windows windows = {0};
    VEC_EACH (parameter, work->stage.fn->body->parameters) {
        const DeclaredRow *row = declared ? &declared[(*parameter)->as.place.index] : NULL;
        if ((*parameter)->type != type_address || (row && !row->bytes)) continue;
        Search s = {work,
                    {*parameter, .is_written = region_uses(&regions, *parameter) & USE_WRITTEN},
                    .is_unfit = false};
        ir_walk(work->stage.fn->body, note_use, &s);
        if (row) s.window.unit = row->unit;
        if (s.elements.count && !s.is_unfit && (row || infer_extent(&s, all)))
            VEC_PUSH(arena, windows, s.window);
    }
    return windows;
}
