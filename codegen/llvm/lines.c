/* Line information, for profilers and debuggers. It does not change the code. */
#include <llvm-c/DebugInfo.h>

#include "codegen/llvm/emitter.h"
#include "compiler/base/file.h"

/* Missing from the C API's enum. The other kinds make ptxas compile for debugging. */
enum { DEBUG_DIRECTIVES_ONLY = 3 };

static LLVMMetadataRef file_of(Emitter *e, const char *path) {
    path = path_mapped(e->arena, e->options->prefix_maps, path);
    return LLVMDIBuilderCreateFile(e->debug, path, bytes_of(path).size, "", 0);
}

void begin_line_info(Emitter *e) {
    static const char version_key[] = "Debug Info Version", producer[] = "pyk2cubin";
    e->debug = LLVMCreateDIBuilder(e->module);
    LLVMAddModuleFlag(e->module, LLVMModuleFlagBehaviorWarning, version_key, sizeof version_key - 1,
                      LLVMValueAsMetadata(const_i32(e, LLVMDebugMetadataVersion())));
    LLVMDWARFEmissionKind kind =
        is_gpu(e) ? (LLVMDWARFEmissionKind)DEBUG_DIRECTIVES_ONLY : LLVMDWARFEmissionFull;
    LLVMDIBuilderCreateCompileUnit(e->debug, LLVMDWARFSourceLanguageC99,
                                   file_of(e, e->program->source_name), producer,
                                   sizeof producer - 1, e->options->settings.optimization > 0, "",
                                   0, 0, "", 0, kind, 0, false, false, "", 0, "", 0);
}

void describe_function(Emitter *e) {
    LLVMSetCurrentDebugLocation2(e->builder, NULL);
    if (!e->debug || !e->kernel->fn->options.line_info) return;
    const IrFunc *fn = e->frame.fn;
    Span span = span_is_users(fn->span) ? fn->span : e->kernel->entry->span;
    LLVMMetadataRef file = file_of(e, span.source->path);
    unsigned line = source_line_at(span.source, span.begin);
    e->frame.scope = LLVMDIBuilderCreateFunction(
        e->debug, file, fn->name, bytes_of(fn->name).size, "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(e->debug, file, NULL, 0, LLVMDIFlagZero), false, true,
        line, LLVMDIFlagZero, e->options->settings.optimization > 0);
    LLVMSetSubprogram(e->frame.function, e->frame.scope);
    set_line(e, span);
}

void set_line(Emitter *e, Span span) {
    if (!e->frame.scope || !span_is_users(span)) return;
    LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(e->debug, e->frame.scope,
                                                                file_of(e, span.source->path), 0);
    LLVMSetCurrentDebugLocation2(
        e->builder, LLVMDIBuilderCreateDebugLocation(
                        e->context, source_line_at(span.source, span.begin), 0, scope, NULL));
}

void finish_line_info(Emitter *e) {
    if (!e->debug) return;
    LLVMDIBuilderFinalize(e->debug);
    LLVMDisposeDIBuilder(e->debug);
}
