/* `pyk2cubin --list`: what files offer to compile, for people or as JSON. */
#include "cmd/commands.h"
#include "cmd/pipeline.h"
#include "cmd/report.h"

enum { JSON_VERSION = 1 };

/* An entry point as it is shown. Signatures are the text of a `--sig`. */
typedef struct {
    const char *name, *kind;
    Span span;
    Strings signatures;
    SuggestedSignature suggested; /* where it has none */
} Listed;
typedef VEC(Listed) Listing;

static Listed describe(const EntrySearch *search, const Entry *entry) {
    Arena *arena = search->c->arena;
    Span span = entry->is_constructor ? entry->class->as.class->tree->span
                                      : entry->jit->function->tree->span;
    Listed listed = {entry->name, entry_kind_name(entry->kind), .span = span};
    VEC_EACH (overload, entry->overloads) {
        Signature written = overload->signature;
        if (entry->class) written.parameters.items++, written.parameters.count--; /* no `self` */
        VEC_PUSH(arena, listed.signatures, signature_text(search, entry->name, &written));
    }
    if (!listed.signatures.count) listed.suggested = suggested_signature(search, entry);
    return listed;
}

static ExitStatus find_candidates(Compilation *k, void *context) {
    (void)context;
    EntrySearch search = entry_search(k);
    k->entries =
        k->requests.count ? requested_entries(&search, k->requests) : candidate_entries(&search);
    if (!k->requests.count && !k->entries.count) k->entries = plain_entries(&search);
    Entries hosts = k->requests.count ? (Entries){0} : host_entries(&search);
    VEC_EACH (entry, hosts) VEC_PUSH(k->c->arena, k->entries, *entry);
    add_launch_types(&search, k->entries);
    return EXIT_OK;
}

static void add_json_entry(Json *entry, const Listed *listed) {
    json_add_string(entry, "name", listed->name);
    json_add_string(entry, "kind", listed->kind);
    json_add_string(entry, "file", listed->span.source->path);
    Position at = span_position(listed->span);
    if (at.cell) json_add_number(entry, "cell", at.cell);
    json_add_number(entry, "line", at.line);
    Json *signatures = json_add(entry, "signatures", JSON_ARRAY);
    VEC_EACH (signature, listed->signatures) json_add_string(signatures, NULL, *signature);
    if (!listed->suggested.text) return;
    json_add_string(entry, "suggested", listed->suggested.text);
    Json *guessed = json_add(entry, "guessed", JSON_ARRAY);
    VEC_EACH (name, listed->suggested.guessed) json_add_string(guessed, NULL, *name);
}

static void print_json(Text *out, Listing listing) {
    Json *all = json_new(out->arena, JSON_OBJECT);
    json_add_number(all, "version", JSON_VERSION);
    Json *entries = json_add(all, "entry_points", JSON_ARRAY);
    VEC_EACH (listed, listing) add_json_entry(json_add(entries, NULL, JSON_OBJECT), listed);
    json_print(out, all);
}

static void print_lines(Text *out, Listing listing) {
    VEC_EACH (listed, listing) {
        const char *start =
            arena_printf(out->arena, "%s:%u: %s", span_file(out->arena, listed->span),
                         span_position(listed->span).line, listed->kind);
        VEC_EACH (signature, listed->signatures) text_addf(out, "%s %s\n", start, *signature);
        if (!listed->suggested.text) continue;
        Symbols guessed = listed->suggested.guessed;
        text_addf(out, "%s %s has no types; try --sig '%s'", start, listed->name,
                  listed->suggested.text);
        VEC_EACH (name, guessed)
            text_addf(out, "%s%s", name == guessed.items ? " (guessed: " : ", ", *name);
        text_add(out, guessed.count ? ")\n" : "\n");
    }
}

ExitStatus command_list(Arena *arena, const Options *options) {
    ExitStatus worst = EXIT_OK;
    Listing listing = {0};
    VEC_EACH (input, options->operands) {
        Compilation k = compilation_new(arena, options);
        ExitStatus status = read_source(&k, *input);
        if (!status) status = analyse_source(&k, find_candidates, NULL);
        EntrySearch search = entry_search(&k);
        VEC_EACH (entry, k.entries) VEC_PUSH(arena, listing, describe(&search, entry));
        print_diags(&k.c->diags);
        if (status > worst) worst = status;
    }
    Text text = {.arena = arena};
    Diags diags = {.arena = arena};
    (options->json ? print_json : print_lines)(&text, listing);
    ExitStatus status = print_output(&diags, text_bytes(&text));
    print_diags(&diags);
    return status ? status : worst;
}
