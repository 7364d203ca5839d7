# Rules that compile Python kernels, for GNU Make 4.2 or newer. Set these before including it:
#
#   PYK_SOURCES     the .py files
#   PYKFLAGS        options for all of them, and PYKFLAGS_stem for one
#   PYK_TARGET      cuda (the default) or cpu
#   PYK_DIR         where the outputs go (default: build)
#
# It gives PYK_HEADERS and PYK_CPPFLAGS to compile with, PYK_OBJECTS and PYK_LDLIBS to link with,
# and PYK_BINARIES, the cubins.

pyk_here := $(dir $(lastword $(MAKEFILE_LIST)))
pyk_goal := $(.DEFAULT_GOAL)

# $1 as one word for the shell, and as a prerequisite.
pyk_quoted = '$(subst ','\'',$1)'
pyk_space := $(subst ,, )
pyk_escaped = $(subst $(pyk_space),\ ,$(subst :,\:,$(subst ;,\;,$(subst |,\|,$1))))

pyk_beside := $(firstword $(wildcard $(pyk_here)../../../bin/pyk2cubin $(pyk_here)../../build/pyk2cubin))
PYK2CUBIN ?= $(call pyk_quoted,$(abspath $(pyk_beside)))
PYK_TARGET ?= cuda
PYK_DIR ?= build

pyk_stems := $(basename $(notdir $(PYK_SOURCES)))
pyk_extension := $(if $(filter cpu,$(PYK_TARGET)),o,cubin)
pyk_compiler := $(shell command -v $(PYK2CUBIN))

ifneq ($(words $(pyk_stems)),$(words $(sort $(pyk_stems))))
$(error two of PYK_SOURCES have the same name)
endif

# These would be misread in the targets of the rules below and of the depfiles.
pyk_awkward := = ; | & : % * ? [ ( ) < > ' " ` \ $$
ifneq ($(strip $(foreach c,$(pyk_awkward),$(findstring $c,$(PYK_DIR) $(pyk_stems)))),)
$(error PYK_DIR and the file names in PYK_SOURCES may have none of $(pyk_awkward))
endif

PYK_HEADERS := $(pyk_stems:%=$(PYK_DIR)/%.h)
PYK_BINARIES := $(pyk_stems:%=$(PYK_DIR)/%.$(pyk_extension))
PYK_OBJECTS := $(pyk_stems:%=$(PYK_DIR)/%.stub.o) $(filter %.o,$(PYK_BINARIES))
PYK_CPPFLAGS := -I$(PYK_DIR)

# CC may be a cross compiler.
pyk_system := $(shell $(CC) -dumpmachine 2>/dev/null)
pyk_machine := $(if $(filter cpu,$(PYK_TARGET)),$(filter x86_64 aarch64,$(subst -, ,$(pyk_system))))
PYK_LDLIBS := $(if $(findstring mingw,$(pyk_system))$(findstring windows,$(pyk_system)),,-pthread -ldl -lm)

pyk_outputs = $(addprefix $(PYK_DIR)/$1.,$(pyk_extension) c h hpp)

# $1 is a stem. Its arguments are kept in a file, so that changing them rebuilds. Paths are expanded
# only after `eval` has read each line, so that none can change what kind of line it is.
define pyk_source
pyk_source_$1 := $$(source:~/%=$$(HOME)/%)
pyk_arguments_$1 := $$(call pyk_quoted,$$(pyk_source_$1)) --target $$(PYK_TARGET) $$(pyk_machine:%=--machine=%) $$(PYKFLAGS) $$(PYKFLAGS_$1)
$(call pyk_outputs,$1): $$(call pyk_escaped,$$(pyk_source_$1)) $$(call pyk_escaped,$$(pyk_compiler)) $(PYK_DIR)/$1.arguments
ifneq ($$(strip $$(pyk_arguments_$1)),$$(strip $$(file <$(PYK_DIR)/$1.arguments)))
.PHONY: $(PYK_DIR)/$1.arguments
endif
endef
$(foreach source,$(PYK_SOURCES),$(eval $(call pyk_source,$(basename $(notdir $(source))))))

$(pyk_stems:%=$(PYK_DIR)/%.arguments): $(PYK_DIR)/%.arguments:
	@mkdir -p $(@D)
	@printf '%s\n' $(call pyk_quoted,$(pyk_arguments_$*)) >$@

# A pattern rule makes all its targets at once, which is what keeps this safe under -j.
$(call pyk_outputs,%): $(PYK_DIR)/%.arguments
	$(PYK2CUBIN) $(pyk_arguments_$*) -o $(PYK_DIR)/$*.$(pyk_extension) --cpp $(PYK_DIR)/$*.hpp -MD -MP -MT '$(call pyk_outputs,$*)'

$(pyk_stems:%=$(PYK_DIR)/%.stub.o): %.stub.o: %.c
	$(CC) $(CPPFLAGS) -O2 -fPIC $(CFLAGS) -c $< -o $@

-include $(wildcard $(PYK_BINARIES:=.d))

.DEFAULT_GOAL := $(pyk_goal)
