#include "compiler/passes/arrays/sites.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"
#include "compiler/passes/arrays/updates.h"

enum { MOST_SITES = 64, MOST_INPUTS = 32, DEEPEST_COMPARISON = 12 };

typedef struct {
    Arena *arena;
    Aliases *aliases;
    const IrNode *loop;
    Accesses accesses;
    Map written, shared; /* roots */
    Map parents;         /* each operation in the loop to the structure that it stands in */
    OrderedUpdates found;
} Search;

static bool has(const Map *set, const void *member) {
    return map_get(set, member) != NULL;
}

static void add(Arena *arena, Map *set, const void *member) {
    map_put(arena, set, member, member);
}

static void note_children(void *context, IrNode *node) {
    Search *s = context;
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        VEC_EACH (child, node->blocks[side]->nodes) map_put(s->arena, &s->parents, *child, node);
}

/* What is late. */

typedef struct {
    const Search *s;
    Group group;
    bool is_stuck;
} Closure;

static bool is_late_value(const Group *group, const IrNode *value) {
    return has(&group->late,
               ir_is_operation(value) || ir_is_constant(value) ? value : value->as.place.owner);
}

/* Late code runs after the whole loop, so it must be alone with any array that changes. */
static void make_late(void *context, IrNode *node) {
    Closure *c = context;
    add(c->s->arena, &c->group.late, node);
    if (node->op != IR_LOAD && node->op != IR_STORE) {
        c->is_stuck |= (ir_effects(node) & ~(unsigned)EFFECT_RAISES) || node->op == IR_ALLOCATE;
        return;
    }
    IrNode *root = root_of(node->args.items[0]);
    c->is_stuck |= !ir_precedes(root, c->s->loop);
    if (has(&c->s->written, root)) add(c->s->arena, &c->group.arrays, root);
}

/* With all that it holds, and any structure that it can end. */
static void make_wholly_late(Closure *c, const IrNode *node) {
    const IrNode *exit = jump_out_of(IR_LIST((IrNode *)node), NULL);
    if (!exit)
        ir_walk(IR_BLOCK_OF(node), make_late, c);
    else if (exit->op == IR_JUMP && ir_precedes(c->s->loop, exit->as.target))
        make_wholly_late(c, exit->as.target);
    else
        c->is_stuck = true;
}

/* A site stands in one block, so a structure that uses a late value from outside is late. */
static void spread(void *context, IrNode *node) {
    Closure *c = context;
    const Map *parents = &c->s->parents;
    if (c->is_stuck) return;
    if (ir_effects(node) && node->args.count && has(&c->group.arrays, root_of(node->args.items[0])))
        make_late(c, node);
    VEC_EACH (arg, node->args) {
        if ((*arg)->op == IR_PARAMETER || !is_late_value(&c->group, *arg)) continue;
        const IrNode *user = node, *parent = map_get(parents, ir_definer(*arg));
        while (map_get(parents, user) != parent) user = map_get(parents, user);
        if (!has(&c->group.late, user)) make_wholly_late(c, user);
    }
}

static bool close_group(Closure *c) {
    for (size_t size = 0; size != c->group.late.entries.count + c->group.arrays.entries.count;) {
        size = c->group.late.entries.count + c->group.arrays.entries.count;
        ir_walk(c->s->loop->blocks[0], spread, c);
    }
    return !c->is_stuck;
}

static bool share_code(const Group *a, const Group *b) {
    MAP_EACH (node, a->late)
        if (has(&b->late, (*node)->key)) return true;
    return false;
}

static bool add_group_of(Search *s, const IrNode *root) {
    Closure c = {.s = s};
    add(s->arena, &c.group.arrays, root);
    for (size_t i = 0; close_group(&c) && i < s->found.groups.count;) {
        Group *other = &s->found.groups.items[i++];
        if (!share_code(&c.group, other)) continue;
        MAP_EACH (array, other->arrays) add(s->arena, &c.group.arrays, (*array)->key);
        *other = VEC_LAST(s->found.groups);
        s->found.groups.count--;
        i = 0;
    }
    VEC_PUSH(s->arena, s->found.groups, c.group);
    return !c.is_stuck;
}

static bool is_alone_with_its_arrays(const Search *s, const Group *group) {
    VEC_EACH (own, s->accesses) {
        if (!has(&group->late, own->node)) continue;
        VEC_EACH (other, s->accesses) {
            bool is_known =
                has(&group->late, other->node) && root_of(own->address) == root_of(other->address);
            if (!is_known && (own->writes || other->writes) &&
                may_overlap(s->aliases, own->address, other->address))
                return false;
        }
    }
    return true;
}

/* Sites. */

static bool is_used_later(const Search *s, const Group *group, IrNodes site, IrNodes later) {
    Map own = {0};
    VEC_EACH (node, site) add(s->arena, &own, *node);
    VEC_EACH (node, later) {
        if (!has(&group->late, *node)) continue;
        IrNodes used = free_values_of(s->arena, IR_LIST(*node), *node);
        VEC_EACH (value, used)
            if (has(&own, ir_definer(*value))) return true;
    }
    return false;
}

static Site new_site(const Search *s, IrNodes nodes, const IrNode *anchor) {
    Site site = {nodes, .anchor = anchor};
    Accesses all = find_accesses(s->arena, nodes);
    VEC_EACH (access, all)
        if (has(&s->shared, root_of(access->address))) VEC_PUSH(s->arena, site.accesses, *access);
    return site;
}

/* False if a site would be cut short, or have another in its midst. */
static bool find_sites(const Search *s, Group *group, IrNodes nodes) {
    IrNodes open = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        IrNode *node = nodes.items[i];
        size_t known = group->sites.count;
        if (has(&group->late, node)) {
            VEC_PUSH(s->arena, open, node);
            if (is_used_later(s, group, open, ir_slice(nodes, i + 1))) continue;
            VEC_PUSH(s->arena, group->sites, new_site(s, open, node));
            open = (IrNodes){0};
            continue;
        }
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            if (!find_sites(s, group, node->blocks[side]->nodes)) return false;
        if (open.count && (group->sites.count > known || jump_out_of(IR_LIST(node), NULL)))
            return false;
    }
    return true;
}

static bool is_in_inner_loop(const Search *s, const IrNode *node) {
    while ((node = map_get(&s->parents, node)) != s->loop)
        if (ir_repeats(node)) return true;
    return false;
}

/* An array that is not shared tells iterations apart, but not the runs within one. */
static bool keeps_order_of_other_arrays(const Search *s, const Group *group) {
    Map users = {0};
    VEC_EACH (site, group->sites) {
        Accesses all = find_accesses(s->arena, site->nodes);
        VEC_EACH (access, all) {
            const IrNode *root = root_of(access->address);
            if (!has(&group->arrays, root) || has(&s->shared, root)) continue;
            if (!has(&users, root)) map_put(s->arena, &users, root, site);
            if (map_get(&users, root) != site || is_in_inner_loop(s, site->anchor)) return false;
        }
    }
    return true;
}

/* Cells. */

/* Within one run of a site, where the same text may have loaded an index twice. */
static bool is_same_value(const Search *s, const IrNode *a, const IrNode *b, unsigned depth) {
    if (ir_same(a, b)) return true;
    bool is_alike = a->op == b->op && a->type == b->type && a->args.count == b->args.count &&
                    depth < DEEPEST_COMPARISON;
    if (a->op == IR_LOAD)
        is_alike &= ir_precedes(s->loop, a) && ir_precedes(s->loop, b) &&
                    !has(&s->written, root_of(a->args.items[0]));
    else
        is_alike &= ir_is_arithmetic(a) || (a->op == IR_ELEMENT && a->as.scale == b->as.scale);
    for (size_t i = 0; is_alike && i < a->args.count; i++)
        is_alike = is_same_value(s, a->args.items[i], b->args.items[i], depth + 1);
    return is_alike;
}

static bool have_same_terms(const Search *s, const Place *a, const Place *b) {
    bool same = a->root == b->root && a->terms.count == b->terms.count;
    for (size_t i = 0; same && i < a->terms.count; i++) {
        Term x = a->terms.items[i], y = b->terms.items[i];
        same = x.scale == y.scale && is_same_value(s, x.index, y.index, 0) &&
               is_same_value(s, x.stride, y.stride, 0);
    }
    return same;
}

static bool is_in_element(Place place, size_t size) {
    return place.terms.count && place.offset >= 0 &&
           place.offset + (Wide)size <= (Wide)VEC_LAST(place.terms).scale;
}

/* Whether it touches just one element, of the array that `model` does, and does so in every run. */
static bool find_element_cell(const Search *s, const Group *group, Site *site, Access model) {
    Access first = site->accesses.items[0];
    Place place = locate(s->arena, first.address), modelled = locate(s->arena, model.address);
    size_t size = accessed_type(model.node)->size;
    bool is = place.root == modelled.root && !is_late_value(group, first.address) &&
              *holder_of(site->nodes, first.node) == first.node;
    VEC_EACH (access, site->accesses) {
        Place other = locate(s->arena, access->address);
        is &= have_same_terms(s, &place, &other) && accessed_type(access->node)->size == size &&
              (other.offset == modelled.offset ||
               (is_in_element(other, size) && is_in_element(modelled, size)));
    }
    VEC_EACH (term, place.terms) VEC_PUSH(s->arena, site->cell, *term);
    return is;
}

static Place scattered_terms(const Search *s, IrNode *address) {
    Place all = locate(s->arena, address), chosen = {.root = all.root};
    VEC_EACH (term, all.terms) {
        if (!is_scattered_index(s->arena, s->loop, term->index)) continue;
        VEC_EACH (other, all.terms)
            if (other != term && shares_an_axis(term->stride, other->stride)) return (Place){0};
        VEC_PUSH(s->arena, chosen.terms, *term);
    }
    return chosen;
}

/* Negative indices into two arrays agree only if their extents do. */
static bool is_same_subscript(Search *s, const IrNode *a, const IrNode *b) {
    if (is_same_value(s, a, b, 0)) return true;
    if (a->op != IR_WRAP || b->op != IR_WRAP || a->type != b->type ||
        !ir_precedes(a->args.items[1], s->loop) || !ir_precedes(b->args.items[1], s->loop))
        return false;
    VEC_PUSH(s->arena, s->found.equal_extents, a->args.items[1]);
    VEC_PUSH(s->arena, s->found.equal_extents, b->args.items[1]);
    return is_same_value(s, a->args.items[0], b->args.items[0], 0);
}

/* `models` has the first address that was seen in each array. */
static bool uses_the_usual_axes(const Search *s, Map *models, IrNode *address, Place own) {
    if (!has(models, own.root)) map_put(s->arena, models, own.root, address);
    IrNode *model = map_get(models, own.root);
    Place usual = scattered_terms(s, model);
    bool does = usual.terms.count == own.terms.count &&
                have_common_axes(locate(s->arena, model), locate(s->arena, address));
    for (size_t i = 0; does && i < own.terms.count; i++)
        does = ir_precedes(own.terms.items[i].stride, s->loop) &&
               ir_same(own.terms.items[i].stride, usual.terms.items[i].stride);
    return does;
}

/* Every site measures its cell by the strides of one array, which are those of `measure`. */
static bool find_subscript_cell(Search *s, const Group *group, Site *site, Map *models,
                                Place measure) {
    Place key = scattered_terms(s, site->accesses.items[0].address);
    size_t rank = measure.terms.count;
    VEC_EACH (access, site->accesses) {
        Place own = scattered_terms(s, access->address);
        if (!rank || own.terms.count != rank ||
            !uses_the_usual_axes(s, models, access->address, own))
            return false;
        for (size_t i = 0; i < rank; i++)
            if (!is_same_subscript(s, key.terms.items[i].index, own.terms.items[i].index))
                return false;
    }
    site->cell.count = 0;
    for (size_t i = 0; i < rank; i++) {
        Term term = measure.terms.items[i];
        term.index = key.terms.items[i].index;
        if (is_late_value(group, term.index)) return false;
        VEC_PUSH(s->arena, site->cell, term);
    }
    return true;
}

/* A sweep over a whole array is no scatter, and would be far slower as one. */
static bool find_cells(Search *s, Group *group) {
    VEC_EACH (site, group->sites)
        if (!site->accesses.count) return false;
    Access model = group->sites.items[0].accesses.items[0];
    group->has_element_cells = true;
    VEC_EACH (site, group->sites)
        group->has_element_cells &=
            find_element_cell(s, group, site, model) &&
            (is_scattered(s->arena, s->loop, site->accesses.items[0].address) ||
             !is_in_inner_loop(s, site->anchor));
    Map models = {0};
    VEC_EACH (site, group->sites)
        if (!group->has_element_cells &&
            !find_subscript_cell(s, group, site, &models, scattered_terms(s, model.address)))
            return false;
    return true;
}

/* Rows. */

IrNodes bounds_of(const IrNode *loop) {
    return loop->op == IR_PARALLEL ? ir_extents(loop) : (IrNodes){loop->args.items, 3, 0};
}

static bool has_invariant_bounds(const Search *s, const IrNode *loop) {
    if (loop->op == IR_LOOP) return false;
    VEC_EACH (bound, bounds_of(loop))
        if (!ir_precedes(*bound, s->loop)) return false;
    return true;
}

static bool can_be_row(const Search *s, const IrNode *node) {
    bool counts_up = node->op == IR_FOR && !node->results.count &&
                     ir_is_integer(node->args.items[0], 0) && ir_is_integer(node->args.items[2], 1);
    return node != s->loop && (counts_up || ir_is_pointwise(node)) && has_invariant_bounds(s, node);
}

/* Moves to the columns each term that is one of the row's indices, along an axis of its own. */
static bool split_off_columns(const Search *s, Group *wide, const Site *narrow) {
    Site *site = wide->sites.items;
    Map seen = {0};
    VEC_EACH (term, narrow->cell) {
        if (ir_precedes(term->index, wide->row) && ir_precedes(term->stride, wide->row)) {
            VEC_PUSH(s->arena, site->cell, *term);
            continue;
        }
        IrNode *index = term->index->op == IR_WRAP ? term->index->args.items[0] : term->index;
        if (index->op != IR_PARAMETER || index->as.place.owner != wide->row ||
            !ir_precedes(term->stride, s->loop))
            return false;
        VEC_EACH (other, narrow->cell)
            if (other != term && shares_an_axis(term->stride, other->stride)) return false;
        add(s->arena, &seen, index);
        VEC_PUSH(s->arena, wide->columns, (Term){index, term->stride, term->scale});
    }
    return seen.entries.count == wide->row->blocks[0]->parameters.count;
}

/* Then there is one record for a row, instead of one for each of its elements. */
static void widen_to_row(const Search *s, Group *group) {
    const Site *narrow = group->sites.items;
    const IrNode *row = map_get(&s->parents, narrow->anchor);
    IrNode *address = narrow->accesses.items[0].address;
    if (group->sites.count > 1 || !group->has_element_cells || !can_be_row(s, row) ||
        jump_out_of(IR_LIST((IrNode *)row), NULL) || row->jumps.count != 1 ||
        row->jumps.items[0] != VEC_LAST(row->blocks[0]->nodes) ||
        !have_common_axes(locate(s->arena, address), locate(s->arena, address)))
        return;
    Closure c = {s, .group = {.has_element_cells = true, .row = row}};
    make_wholly_late(&c, row);
    if (c.is_stuck || c.group.arrays.entries.count > 1) return;
    VEC_PUSH(s->arena, c.group.sites, new_site(s, ir_parallel_body(row), row));
    if (split_off_columns(s, &c.group, narrow)) *group = c.group;
}

/* Inputs. */

typedef struct {
    const Search *s;
    const Group *group;
    Site *site;
    Map seen;
    bool is_stuck;
} Inputs;

/* The stub must know which arrays a step uses, so an address is never kept in memory. */
static void need(Inputs *in, IrNode *value) {
    Arena *arena = in->s->arena;
    if (ir_precedes(value, in->s->loop) || is_late_value(in->group, value) || has(&in->seen, value))
        return;
    add(arena, &in->seen, value);
    if (value->type != type_address) {
        VEC_PUSH(arena, in->site->inputs, value);
        return;
    }
    in->is_stuck |= value->op != IR_ELEMENT;
    VEC_EACH (arg, value->args) need(in, *arg);
    VEC_PUSH(arena, in->site->addresses, value);
}

static void note_inputs(void *context, IrNode *node) {
    Inputs *in = context;
    bool is_at_cell = in->group->has_element_cells && (ir_is_load(node) || ir_is_store(node)) &&
                      has(&in->s->shared, root_of(node->args.items[0]));
    VEC_EACH (arg, ir_slice(node->args, is_at_cell)) need(in, *arg);
}

static bool find_inputs(const Search *s, const Group *group, Site *site) {
    Inputs in = {s, group, .site = site};
    ir_walk(&(IrBlock){.nodes = site->nodes}, note_inputs, &in);
    return !in.is_stuck && site->inputs.count <= MOST_INPUTS;
}

static bool runs_unevenly(const Search *s, const IrNode *node) {
    while ((node = map_get(&s->parents, node)) != s->loop)
        if (ir_repeats(node) && !has_invariant_bounds(s, node)) return true;
    return false;
}

static bool study_group(Search *s, Group *group) {
    if (!find_sites(s, group, s->loop->blocks[0]->nodes) || group->sites.count > MOST_SITES ||
        !keeps_order_of_other_arrays(s, group) || !find_cells(s, group))
        return false;
    widen_to_row(s, group);
    VEC_EACH (site, group->sites) {
        if (!find_inputs(s, group, site)) return false;
        s->found.is_ragged |= runs_unevenly(s, site->anchor);
    }
    return is_alone_with_its_arrays(s, group);
}

static bool can_run_early_code_twice(const Search *s, const Map *atomics) {
    VEC_EACH (read, s->accesses) {
        if (read->writes || is_late(&s->found, read->node) || has(atomics, read->node)) continue;
        VEC_EACH (write, s->accesses)
            if (write->writes && !is_own_array(s->loop, write->address) &&
                may_overlap(s->aliases, read->address, write->address))
                return false;
    }
    return true;
}

OrderedUpdates *find_ordered_updates(const Indexing *x, Aliases *aliases, const IrNode *loop,
                                     IrNodes shared, const Map *atomics) {
    Arena *arena = x->arena;
    Search s = {arena, aliases, loop, find_accesses(arena, loop->blocks[0]->nodes),
                .found.loop = loop};
    ir_walk(IR_BLOCK_OF(loop), note_children, &s);
    VEC_EACH (access, s.accesses) {
        if (!access->address) return NULL;
        if (access->writes) add(arena, &s.written, root_of(access->address));
        if (has(atomics, access->node)) add(arena, &s.shared, root_of(access->address));
    }
    VEC_EACH (root, shared) add(arena, &s.shared, *root);
    VEC_EACH (root, shared)
        if (!add_group_of(&s, *root)) return NULL;
    VEC_EACH (group, s.found.groups)
        if (!study_group(&s, group)) return NULL;
    if (s.found.is_ragged && !can_run_early_code_twice(&s, atomics)) return NULL;
    return arena_copy(arena, &s.found, sizeof s.found);
}

bool is_late(const OrderedUpdates *updates, const IrNode *node) {
    VEC_EACH (group, updates->groups)
        if (has(&group->late, node)) return true;
    return false;
}

bool holds_a_site(const Group *group, const IrNode *node) {
    VEC_EACH (site, group->sites)
        if (is_within(site->anchor, node)) return true;
    return false;
}

bool is_own_array(const IrNode *loop, const IrNode *address) {
    const IrNode *root = root_of(address);
    return ir_precedes(loop, root) && allocation_of(root);
}
