#include "codegen/llvm/lines.h"

#include "compiler/base/file.h"

/* Missing from the C API's enum. The other kinds make ptxas compile for debugging. */
enum { DEBUG_DIRECTIVES_ONLY = 3 };

static LLVMMetadataRef file_at(Emitter *e, const char *path) {
    path = path_mapped(e->arena, e->options->prefix_maps, path);
    return LLVMDIBuilderCreateFile(e->debug, path, bytes_of(path).size, "", 0);
}

LLVMMetadataRef file_of(Emitter *e, Span span) {
    LLVMMetadataRef file = map_get(&e->described, span.source);
    if (!file) map_put(e->arena, &e->described, span.source, file = file_at(e, span.source->path));
    return file;
}

unsigned line_of(Span span) {
    return source_line_at(span.source, span.begin);
}

void begin_line_info(Emitter *e) {
    static const char version_key[] = "Debug Info Version", producer[] = "pyk2cubin";
    e->debug = LLVMCreateDIBuilder(e->module);
    LLVMAddModuleFlag(e->module, LLVMModuleFlagBehaviorWarning, version_key, sizeof version_key - 1,
                      LLVMValueAsMetadata(const_i32(e, LLVMDebugMetadataVersion())));
    LLVMDWARFEmissionKind kind =
        is_gpu(e) ? (LLVMDWARFEmissionKind)DEBUG_DIRECTIVES_ONLY : LLVMDWARFEmissionFull;
    LLVMDIBuilderCreateCompileUnit(e->debug, LLVMDWARFSourceLanguageC99,
                                   file_at(e, e->program->source_name), producer,
                                   sizeof producer - 1, e->options->settings.optimization > 0, "",
                                   0, 0, "", 0, kind, 0, false, false, "", 0, "", 0);
}

void finish_line_info(Emitter *e) {
    if (!e->debug) return;
    LLVMDIBuilderFinalize(e->debug);
    LLVMDisposeDIBuilder(e->debug);
}

static Activation *new_activation(Emitter *e, const char *name, Span definition) {
    LLVMMetadataRef file = file_of(e, definition);
    unsigned line = line_of(definition);
    Activation *activation = ARENA_NEW(e->arena, Activation);
    activation->definition = definition;
    activation->subprogram = LLVMDIBuilderCreateFunction(
        e->debug, file, name, bytes_of(name).size, "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(e->debug, file, NULL, 0, LLVMDIFlagZero), false, true,
        line, LLVMDIFlagZero, e->options->settings.optimization > 0);
    return activation;
}

LLVMMetadataRef innermost_scope(const Emitter *e, const Activation *activation) {
    for (const Slot *slot = e->frame.redeclared; slot; slot = slot->outer)
        if (slot->activation == activation) return slot->scope;
    return activation->subprogram;
}

static LLVMMetadataRef location_of(Emitter *e, Span span, const Activation *activation) {
    LLVMMetadataRef scope = innermost_scope(e, activation);
    if (span.source != activation->definition.source)
        scope = LLVMDIBuilderCreateLexicalBlockFile(e->debug, scope, file_of(e, span), 0);
    return LLVMDIBuilderCreateDebugLocation(e->context, line_of(span), 0, scope,
                                            activation->inlined_at);
}

Activation *activation_of(Emitter *e, const IrInlining *inlined) {
    Activation *activation = inlined ? map_get(&e->frame.inlined, inlined) : e->frame.activation;
    if (activation) return activation;
    Activation *caller = activation_of(e, inlined->outer);
    if (span_equal(inlined->call, inlined->definition) &&
        span_equal(inlined->call, caller->definition)) {
        activation = caller; /* which is only our wrapper around it */
    } else {
        activation = new_activation(e, inlined->name, inlined->definition);
        activation->inlined_at = location_of(
            e, span_is_users(inlined->call) ? inlined->call : caller->definition, caller);
    }
    map_put(e->arena, &e->frame.inlined, inlined, activation);
    return activation;
}

void describe_function(Emitter *e, const char *name) {
    LLVMSetCurrentDebugLocation2(e->builder, NULL);
    if (!e->debug || !e->kernel->fn->options.line_info) return;
    Span span = span_is_users(e->frame.fn->span) ? e->frame.fn->span : e->kernel->entry->span;
    e->frame.activation = new_activation(e, name, span);
    LLVMMetadataRef subprogram = e->frame.activation->subprogram;
    LLVMSetSubprogram(e->frame.function, subprogram);
    e->frame.is_stepped = ir_block_has(e->frame.fn->body, IR_VARIABLE);
    unsigned line = e->frame.is_stepped ? 0 : line_of(span); /* a debugger stops after line 0 */
    LLVMSetCurrentDebugLocation2(
        e->builder, LLVMDIBuilderCreateDebugLocation(e->context, line, 0, subprogram, NULL));
}

void set_line(Emitter *e, const IrNode *node) {
    if (!e->frame.activation || !span_is_users(node->span)) return;
    const Activation *activation = activation_of(e, node->inlined);
    bool is_starting =
        e->frame.is_stepped && !LLVMDILocationGetLine(LLVMGetCurrentDebugLocation2(e->builder));
    if (is_starting && span_equal(node->span, activation->definition)) return;
    LLVMSetCurrentDebugLocation2(e->builder, location_of(e, node->span, activation));
    if (is_starting) start_stepping(e);
}
