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

PYK2CUBIN ?= $(abspath $(firstword $(wildcard $(pyk_here)../../../bin/pyk2cubin $(pyk_here)../../build/pyk2cubin)))
PYK_TARGET ?= cuda
PYK_DIR ?= build

pyk_stems := $(basename $(notdir $(PYK_SOURCES)))
pyk_extension := $(if $(filter cpu,$(PYK_TARGET)),o,cubin)
pyk_compiler := $(shell command -v $(PYK2CUBIN))

ifneq ($(words $(pyk_stems)),$(words $(sort $(pyk_stems))))
$(error two of PYK_SOURCES have the same name)
endif

PYK_HEADERS := $(pyk_stems:%=$(PYK_DIR)/%.h)
PYK_BINARIES := $(pyk_stems:%=$(PYK_DIR)/%.$(pyk_extension))
PYK_OBJECTS := $(pyk_stems:%=$(PYK_DIR)/%.stub.o) $(filter %.o,$(PYK_BINARIES))
PYK_CPPFLAGS := -I$(PYK_DIR)
PYK_LDLIBS := -pthread -ldl -lm

pyk_outputs = $(addprefix $(PYK_DIR)/$1.,$(pyk_extension) c h)

# $1 is a source and $2 its stem. Its arguments are kept in a file, so that changing them rebuilds.
define pyk_source
pyk_arguments_$2 := $1 --target $$(PYK_TARGET) $$(PYKFLAGS) $$(PYKFLAGS_$2)
$(call pyk_outputs,$2): $1 $(pyk_compiler) $(PYK_DIR)/$2.arguments
ifneq ($$(strip $$(pyk_arguments_$2)),$$(strip $$(file <$(PYK_DIR)/$2.arguments)))
.PHONY: $(PYK_DIR)/$2.arguments
endif
endef
$(foreach source,$(PYK_SOURCES),$(eval $(call pyk_source,$(source),$(basename $(notdir $(source))))))

$(pyk_stems:%=$(PYK_DIR)/%.arguments): $(PYK_DIR)/%.arguments:
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(pyk_arguments_$*))' >$@

# A pattern rule makes all its targets at once, which is what keeps this safe under -j.
$(call pyk_outputs,%): $(PYK_DIR)/%.arguments
	$(PYK2CUBIN) $(pyk_arguments_$*) -o $(PYK_DIR)/$*.$(pyk_extension) -MD -MP -MT '$(call pyk_outputs,$*)'

$(pyk_stems:%=$(PYK_DIR)/%.stub.o): %.stub.o: %.c
	$(CC) $(CPPFLAGS) -O2 -fPIC $(CFLAGS) -c $< -o $@

-include $(wildcard $(PYK_BINARIES:=.d))

.DEFAULT_GOAL := $(pyk_goal)
