/* For the GPU this is LLVM's -O3 in the same order, less what our own passes have done or a kernel
 * never needs: most module passes, vectorisers, coroutines, and four of the eight runs of
 * InstCombine. The benchmarks' kernels come out the same in a fifth less time. The vector combiner
 * must stay out: it would split the load of a packet, which nothing then joins across a branch. */
#include "codegen/llvm/pipeline.h"

/* GVN's search for redundant loads is quadratic, and takes seconds past this many operations. */
enum { LONGEST_SEARCHED = 4000 };

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "simplifycfg<switch-range-to-icmp>"
#define THREAD "jump-threading,correlated-propagation"

static const char preparing[] = "nvvm-reflect,function(nvvm-intr-range,lower-expect,simplifycfg,"
                                "sroa,early-cse),ipsccp,always-inline";
static const char scalars[] =
    "sroa,early-cse<memssa>,speculative-execution<only-if-divergent-target>," THREAD "," TIDY
    "," COMBINE ",aggressive-instcombine,tailcallelim," TIDY ",reassociate,constraint-elimination";
static const char loops[] =
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch<nontrivial>)," TIDY
    "," COMBINE ",loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,mldst-motion";
static const char clearing[] =
    "sccp,bdce," COMBINE "," THREAD ",adce,memcpyopt,dse,loop-mssa(licm),"
    "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>";
static const char finishing[] = "float2int,loop(loop-rotate,loop-deletion)," TIDY
                                ",loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment," COMBINE
                                ",loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg<switch-"
                                "range-to-icmp;speculate-unpredictables>";

static bool has_long_kernel(const Program *program, const Image *image) {
    VEC_EACH (index, image->kernels)
        if (ir_block_size(program->kernels.items[*index].fn->body) > LONGEST_SEARCHED) return true;
    return false;
}

const char *llvm_pipeline(Arena *arena, const Program *program, const Image *image,
                          const Settings *settings) {
    if (settings->target == TARGET_CPU || !settings->optimization)
        return arena_printf(arena, "default<O%u>", settings->optimization);
    const char *numbering =
        has_long_kernel(program, image) ? "early-cse<memssa>,gvn<no-memdep;no-load-pre>" : "gvn";
    return arena_printf(
        arena, "%s,cgscc(inline,function-attrs,function(%s,%s,%s,%s)),globaldce,function(%s)",
        preparing, scalars, loops, numbering, clearing, finishing);
}
