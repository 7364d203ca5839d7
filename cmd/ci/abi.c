/* --check-abi: the hash decides, and the declarations explain. */
#include "cmd/ci/review.h"

enum { MOST_NOTES = 8 };

static const Json *find_file(const Json *baseline, const Json *report, const char *key) {
    VEC_EACH (file, json_get(baseline, "files")->members)
        if (string_equal(json_get(*file, key)->text, json_get(report, key)->text)) return *file;
    return NULL;
}

static void note_changes(Diag *diag, const Json *before, const Json *now) {
    VEC_EACH (old, before->members) {
        if (!(*old)->key || diag->notes.count >= MOST_NOTES) continue;
        const char *declaration = json_get(now, (*old)->key)->text;
        if (string_equal(declaration, (*old)->text)) continue;
        diag_note(diag, (Span){0}, "%s: %s", *declaration ? "was" : "removed", (*old)->text);
        if (*declaration) diag_note(diag, (Span){0}, "now: %s", declaration);
    }
    VEC_EACH (new, now->members)
        if (!*json_get(before, (*new)->key)->text && diag->notes.count < MOST_NOTES)
            diag_note(diag, (Span){0}, "added: %s", (*new)->text);
    if (!diag->notes.count)
        diag_note(diag, (Span){0},
                  "the members of a struct, or the order of the functions, changed");
}

void check_abi(Compilation *k, const Json *report, const Json *baseline) {
    const Json *old = find_file(baseline, report, "file");
    if (!old) old = find_file(baseline, report, "prefix");
    if (old && string_equal(json_get(old, "abi")->text, json_get(report, "abi")->text)) return;
    const char *path = k->options->ci.abi_baseline;
    Diag *diag = diag_error(
        &k->c->diags, (Span){k->source, 0, 0},
        old ? "the C interface differs from the one in %s" : "%s has no record of this file", path);
    if (old) note_changes(diag, json_get(old, "functions"), json_get(report, "functions"));
    diag_help(diag, "if that is meant, renew the baseline with --report in place of --check-abi");
}
